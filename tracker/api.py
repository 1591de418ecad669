"""What scripts call. The command line is a thin layer over these."""

import os
import threading
from collections.abc import Callable, Sequence
from pathlib import Path

from drivers.clock import SystemClock
from drivers.errors import InputError
from drivers.geometry import Vector
from drivers.stages.common.port import Port
from drivers.stages.settings import StageSettings
from tracker.calibrating.procedure import Watch, measure_calibration
from tracker.capture.recorder import Recorder
from tracker.capture.session import Session
from tracker.capture.shot import Snapshot
from tracker.devices import (
    Devices,
    footage_devices,
    rig_devices,
    rig_stage,
    with_animal_of,
    with_simulator_calibrated,
)
from tracker.finding.finder import Method, WormFinder
from tracker.recording.reader import Summary
from tracker.recording.schema import Event
from tracker.settings.calibration import Calibration
from tracker.settings.checking import changed
from tracker.settings.plan import Experiment, Plan
from tracker.settings.rig import SIMULATED_RIG, Rig
from tracker.settings.rig_file import load_rig, save_calibration


def record(
    *,
    rig: str | Path | Rig | None = None,
    sim: bool = False,
    video: str | Path | None = None,
    out: str | Path | None = None,
    duration: float | None = None,
    rate: float | None = None,
    method: Method = "auto",
    start_px: tuple[float, float] | None = None,
    strain: str | None = None,
    worm: str | None = None,
    age: str | None = None,
    food: str | None = None,
    ventral_side: str | None = None,
    operator: str | None = None,
    notes: str | None = None,
    home_here: bool = False,
    seed: int | None = None,
    fast: bool = False,
    faults: Sequence[str] = (),
    fps: float | None = None,
    um_per_px: float | None = None,
    on_frame: Callable[[Snapshot], object] | None = None,
    on_event: Callable[[Event], object] | None = None,
    stop: threading.Event | None = None,
) -> Summary:
    """Record one worm from a rig, the simulator or footage. Takes the options of `wormtrack record`.

    `duration` is in seconds and `rate` in frames per second. The callbacks run on the calling thread,
    and never hold up steering or saving. Setting `stop` ends the recording early. A device fault that
    the recording survived is in the summary; one that ended it is raised, with the file closed.
    """
    details = {"age": age, "food": food, "ventral_side": ventral_side, "operator": operator, "notes": notes}
    experiment = changed(Experiment(), strain=strain, worm_id=None if worm == "" else worm, **details)
    plan = Plan() if video is None else Plan(rate_hz=None, duration_s=None)
    plan = changed(plan, rate_hz=rate, duration_s=duration, experiment=experiment)
    finder = WormFinder(method, start_px)
    path = Path(experiment.file_name() if out is None else out)
    if os.path.lexists(path):
        raise InputError(f"{path} exists already, and is never overwritten. Choose another name with --out.")
    if (rig is not None) + sim + (video is not None) != 1:
        raise InputError("Give exactly one of --rig, --sim and --video.")
    if video is not None:
        _refuse_only_for("the simulator", seed=seed, fault=faults or None)
        devices = footage_devices(Path(video), fps, um_per_px)
    else:
        _refuse_only_for("--video", um_per_px=um_per_px)
        devices = _live_devices(_loaded(SIMULATED_RIG if rig is None else rig), plan, seed, faults, fps, fast)
    devices.homes_here = home_here
    session = Session(devices, finder)
    if home_here:
        session.rehearse(path, plan)
    return Recorder(session, on_frame, on_event, stop).record(path, plan)


def home(rig: str | Path | Rig, *, here: bool = False) -> None:
    """Set the origin that positions and ranges refer to: at the home switches, or where the stage is."""
    with rig_stage(_loaded(rig), SystemClock()) as stage:
        stage.home(here=here)


def move(rig: str | Path | Rig, x_um: float, y_um: float, *, relative: bool = False) -> tuple[float, float]:
    """Move to a position, or jog by a step, and return the position read back."""
    with rig_stage(_loaded(rig), SystemClock()) as stage:
        position_um = (stage.jog if relative else stage.move_to)(Vector(x_um, y_um))
    return position_um.x, position_um.y


def calibrate(
    rig: str | Path | Rig,
    watch: Watch | None = None,
    *,
    port_for: Callable[[StageSettings | None], Port | None] | None = None,
) -> Calibration:
    """Measure the rig from test moves. Given a rig file, also write the result into it.

    `port_for` lends the stage a port that is already open.
    """
    settings = _loaded(rig)
    port = port_for(settings.stage) if port_for else None
    devices = rig_devices(settings, fast=not settings.has_hardware, port=port)
    with devices.stage, devices.camera:
        calibration = measure_calibration(devices.camera, devices.stage, devices.clock, watch)
    calibration = changed(calibration, binning=settings.camera and settings.camera.binning)
    if not isinstance(rig, Rig):
        save_calibration(Path(rig), calibration)
    return calibration


def _loaded(rig: str | Path | Rig) -> Rig:
    return rig if isinstance(rig, Rig) else load_rig(rig)


def _live_devices(
    rig: Rig, plan: Plan, seed: int | None, faults: Sequence[str], fps: float | None, fast: bool
) -> Devices:
    if not rig.uses_simulator:
        _refuse_only_for("the simulator", seed=seed, fault=faults or None)
    if camera := rig.camera:
        is_too_slow = (
            "frame_rate_hz" not in camera.model_fields_set and (plan.rate_hz or 0) > camera.frame_rate_hz
        )
        rig = changed(
            rig, camera=changed(camera, frame_rate_hz=plan.rate_hz if fps is None and is_too_slow else fps)
        )
    all_faults = (*rig.simulator.faults, *([faults] if isinstance(faults, str) else faults))
    rig = changed(rig, simulator=changed(rig.simulator, seed=seed, faults=all_faults))
    if rig.uses_simulator:
        rig = changed(rig, simulator=with_animal_of(plan.experiment, rig.simulator))
    return rig_devices(with_simulator_calibrated(rig), fast=fast)


def _refuse_only_for(what: str, **options: object) -> None:
    for name, value in options.items():
        if value is not None:
            raise InputError(f"--{name.replace('_', '-')} is only for {what}. Leave it out.")
