"""All of the doctor's checks, in order. One that fails does not stop the rest."""

from collections.abc import Iterator
from pathlib import Path

from drivers.cameras.listing import installed_sources
from drivers.cameras.settings import CameraSettings
from drivers.clock import SystemClock
from drivers.errors import WormtrackError
from drivers.stages.settings import StageSettings
from tracker.devices import rig_devices, rig_stage
from tracker.doctor import computer
from tracker.doctor.advice import usual_causes
from tracker.doctor.camera import examine_camera
from tracker.doctor.exchange import start_exchange_file, watched_port
from tracker.doctor.result import Outcome, Result
from tracker.doctor.stage import examine_stage, examine_x_reports
from tracker.recording.disk import RealDisk
from tracker.settings.rig import Rig


def checkup(rig: Rig | None = None, folder: Path = Path(), exchange: Path | None = None) -> Iterator[Result]:
    """Without a rig it looks for cameras everywhere, which broadcasts; with one, only where the rig does."""
    versions = list(computer.versions())
    if exchange:
        start_exchange_file(exchange, rig.stage if rig else None, f"wormtrack {versions[0].text}")
    yield from versions
    yield from computer.ports()
    if rig is None:
        yield from computer.cameras(installed_sources())
    elif rig.camera and rig.camera.driver in ("pylon", "gentl"):
        yield from computer.cameras([rig.camera])
    yield computer.disk_speed(folder.absolute(), RealDisk())
    if rig and rig.camera:
        yield from _explained("Rig camera", rig.camera.driver, _camera_results(rig, rig.camera))
    if rig and rig.stage and rig.stage.driver != "none":
        yield from _explained("Rig stage", rig.stage.driver, _stage_results(rig, rig.stage, exchange))
        if rig.camera and rig.has_hardware and not (rig.calibration and rig.calibration.can_steer):
            yield Result("Calibration", "There is none. Run `wormtrack calibrate`.", Outcome.NOTE)


def _camera_results(rig: Rig, settings: CameraSettings) -> Iterator[Result]:
    devices = rig_devices(Rig(camera=settings, stage=StageSettings(driver="none"), simulator=rig.simulator))
    yield from examine_camera(devices.camera, settings.driver, settings.frame_rate_hz)


def _stage_results(rig: Rig, settings: StageSettings, exchange: Path | None) -> Iterator[Result]:
    clock = SystemClock()
    with watched_port(settings, clock, exchange) as port:
        yield from examine_stage(rig_stage(rig, clock, port), settings, clock)
        if port and settings.driver == "smc1n":
            yield examine_x_reports(port, settings, clock)


def _explained(subject: str, driver: str, results: Iterator[Result]) -> Iterator[Result]:
    try:
        yield from results
    except WormtrackError as error:
        yield Result(subject, str(error), Outcome.FAILED, usual_causes(driver, str(error)))
