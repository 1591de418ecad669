"""For set-up: finds this computer's cameras and ports, and tests a device without moving it."""

import time
from collections.abc import Iterable
from typing import NamedTuple

from natsort import natsorted
from serial.tools.list_ports import comports

from drivers.camera import CameraInfo, Image
from drivers.cameras.listing import ListedCamera, list_cameras
from drivers.cameras.settings import CameraSettings
from drivers.clock import SystemClock
from drivers.errors import WormtrackError
from drivers.geometry import Vector
from drivers.stages.settings import StageSettings
from tracker.bench.kept_port import KeptPort
from tracker.devices import rig_devices, rig_stage
from tracker.settings.rig import Rig

TESTED_FRAMES = 3


class Port(NamedTuple):
    name: str
    description: str


class CameraTest(NamedTuple):
    info: CameraInfo
    image: Image


class StageTest(NamedTuple):
    position_um: Vector
    has_origin: bool
    reply_s: float


def list_ports() -> list[Port]:
    return natsorted(Port(port.device, port.description) for port in comports())


def find_cameras(sources: Iterable[CameraSettings]) -> tuple[list[ListedCamera], list[str]]:
    """The cameras, and why any source failed: one broken driver must not hide the others' cameras."""
    cameras, problems = [], []
    for source in sources:
        try:
            cameras += list_cameras(source)
        except WormtrackError as error:
            problems.append(str(error))
    return cameras, problems


def check_camera(settings: CameraSettings) -> CameraTest:
    with rig_devices(Rig(camera=settings, stage=StageSettings(driver="none"))).camera as camera:
        frames = [camera.await_frame() for _ in range(TESTED_FRAMES)]
        return CameraTest(camera.info, frames[-1].image)


def check_stage(settings: StageSettings, port: KeptPort) -> StageTest:
    with rig_stage(Rig(stage=settings), SystemClock(), port.lend(settings)) as stage:
        asked_s = time.perf_counter()
        position_um = stage.read_position_um()
        return StageTest(position_um, stage.has_origin, time.perf_counter() - asked_s)
