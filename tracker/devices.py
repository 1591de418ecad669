"""From a rig or a piece of footage to the camera, stage, clock and disk that the loop is given."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from drivers.camera import Camera
from drivers.cameras.footage.camera import FootageCamera
from drivers.cameras.gentl import GentlCamera
from drivers.cameras.pylon import PylonCamera
from drivers.cameras.settings import CameraSettings
from drivers.clock import Clock, SystemClock, VirtualClock
from drivers.errors import InputError
from drivers.geometry import Vector
from drivers.stage import Stage
from drivers.stages.common.origin_note import OriginNote
from drivers.stages.common.port import Port
from drivers.stages.fixed import FixedStage
from drivers.stages.grbl.stage import GrblStage
from drivers.stages.settings import StageSettings
from drivers.stages.smc1n.stage import Smc1nStage
from drivers.stages.zaber.stage import ZaberStage
from hardware_sim.animal.strains import strain_named
from hardware_sim.computer.disk import SimulatedDisk
from hardware_sim.settings import OLDEST_DAYS, SimSettings
from tracker.calibrating.procedure import CalibrationError, measure_calibration
from tracker.recording.disk import Disk, RealDisk
from tracker.settings.age import days_of
from tracker.settings.calibration import Calibration
from tracker.settings.checking import changed, checked
from tracker.settings.plan import Experiment
from tracker.settings.rig import Rig

if TYPE_CHECKING:
    from drivers.micromanager import Configuration
    from hardware_sim.microscope import SimulatedMicroscope


@dataclass
class Devices:
    """Not yet opened."""

    camera: Camera
    stage: Stage
    clock: Clock
    rig: Rig
    disk: Disk = field(default_factory=RealDisk)
    is_live: bool = True  # footage cannot drop a frame or be reconnected
    homes_here: bool = False  # the user has asked for the origin to be set on connecting
    true_centroid_um: Callable[[], Vector] | None = None  # of the last frame, for the file alone


def rig_devices(rig: Rig, *, fast: bool = False, port: Port | None = None) -> Devices:
    if fast and rig.has_hardware:
        raise InputError("--fast is for the simulator only: real devices keep real time.")
    clock = VirtualClock() if fast else SystemClock()
    settings = _camera_table(rig)
    if settings.driver != "sim":
        return Devices(_real_camera(settings, clock), rig_stage(rig, clock, port), clock, rig)
    microscope = _simulated(rig, clock)
    stage = microscope.stage if _stage_table(rig).driver == "sim" else rig_stage(rig, clock, port)
    disk = SimulatedDisk(RealDisk(), clock, microscope.faults)
    seen = microscope.camera
    return Devices(seen, stage, clock, rig, disk, true_centroid_um=lambda: seen.truth.centroid_um)


def rig_stage(rig: Rig, clock: Clock, port: Port | None = None) -> Stage:
    """`port` replaces the one that an smc1n or grbl stage would open."""
    settings = _stage_table(rig)
    match settings.driver:
        case "smc1n":
            return Smc1nStage(settings, clock, port)
        case "grbl":
            return GrblStage(settings, clock, port)
        case "zaber":
            from drivers.stages.zaber.link import LibraryLine

            return ZaberStage(settings, clock, LibraryLine(settings), OriginNote.of(settings))
        case "micromanager":
            from drivers.stages.micromanager import MicroManagerStage

            assert settings.config
            return MicroManagerStage(
                settings, clock, _configuration(settings.config.resolve()), OriginNote.of(settings)
            )
        case "sim":
            return _simulated(rig, clock).stage
        case "none":
            return FixedStage(clock)


def footage_devices(path: Path, fps: float | None, um_per_px: float | None) -> Devices:
    clock = VirtualClock()
    calibration = None if um_per_px is None else checked(Calibration, {"um_per_px": um_per_px})
    rig = Rig(calibration=calibration)
    return Devices(FootageCamera(path, clock, fps), FixedStage(clock), clock, rig, is_live=False)


def with_animal_of(experiment: Experiment, world: SimSettings) -> SimSettings:
    """The simulator plays the strain and age that were typed, where it can and its own are not set."""
    days = days_of(experiment.age)
    typed = {"strain": strain_named(experiment.strain), "age_days": days and min(days, OLDEST_DAYS)}
    return changed(world, **{key: value for key, value in typed.items() if key not in world.model_fields_set})


def with_simulator_calibrated(rig: Rig) -> Rig:
    """Measure a simulated rig as a real one is measured: beforehand, from test moves on another plate."""
    if rig.calibration or rig.has_hardware or _stage_table(rig).driver != "sim":
        return rig
    plate = {"seed", "faults", "texture", "noise", "worm", "strain", "age_days", "replay", "replay_rate_hz"}
    twin = SimSettings(**rig.simulator.model_dump(exclude=plate))
    return changed(rig, calibration=_calibrate_twin(twin, _stage_table(rig)))


@lru_cache(maxsize=8)
def _calibrate_twin(world: SimSettings, stage: StageSettings) -> Calibration:
    camera = CameraSettings(driver="sim", frame_rate_hz=10)
    twin = rig_devices(Rig(camera=camera, stage=stage, simulator=world), fast=True)
    try:
        with twin.stage, twin.camera:
            return measure_calibration(twin.camera, twin.stage, twin.clock)
    except CalibrationError as error:
        raise InputError(
            "Test moves cannot calibrate this simulated rig. Bring px_per_mm, backlash_um and the frame's "
            "size under [simulator] nearer to their defaults, or type a [calibration] table."
        ) from error


def _real_camera(settings: CameraSettings, clock: Clock) -> Camera:
    if settings.driver != "micromanager":
        return {"pylon": PylonCamera, "gentl": GentlCamera}[settings.driver](settings, clock)
    from drivers.cameras.micromanager import MicroManagerCamera

    assert settings.config
    return MicroManagerCamera(settings, clock, _configuration(settings.config.resolve()))


@cache
def _configuration(path: Path) -> Configuration:
    """One for each file, because its devices can be loaded only once."""
    from drivers.micromanager import Configuration

    return Configuration(path)


def _simulated(rig: Rig, clock: Clock) -> SimulatedMicroscope:
    from hardware_sim.microscope import SimulatedMicroscope  # loads numba, which real rigs do not need

    camera = rig.camera if rig.camera and rig.camera.driver == "sim" else None
    return SimulatedMicroscope(clock, rig.simulator, camera, rig.stage)


def _camera_table(rig: Rig) -> CameraSettings:
    if rig.camera is None:
        raise InputError("The rig file has no [camera] table. Add one, with a driver.")
    return rig.camera


def _stage_table(rig: Rig) -> StageSettings:
    if rig.stage is None:
        raise InputError('The rig file has no [stage] table. Add one; for a fixed camera, driver = "none".')
    return rig.stage
