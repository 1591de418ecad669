"""An open microscope, with the actions of someone who records one worm after another."""

from collections import deque
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

from drivers.errors import InputError
from drivers.geometry import Vector
from drivers.stages.common.port import Port
from hardware_sim.settings import SimSettings
from tracker.bench.daybook import day_folder, disk_time_left_s
from tracker.bench.run import Phase, Run
from tracker.capture.session import Session
from tracker.capture.status import State
from tracker.devices import rig_devices, with_animal_of, with_simulator_calibrated
from tracker.finding.finder import WormFinder
from tracker.finding.found import Box, Found, Point
from tracker.recording.schema import Event
from tracker.recording.writer import usual_stored_bytes
from tracker.settings.checking import changed
from tracker.settings.plan import Experiment, Plan
from tracker.settings.rig import Rig

KEPT_EVENTS = 100
LONGEST_QUEUED_STEP_UM = 500  # longer ones would carry the stage far on after a held key is let go
TRUSTED_SIZE_AFTER_S = 30  # until then, the first whole frame outweighs the crops
STEERING = (State.FOLLOWING, State.NO_WORM, State.SEARCHING)
IN_DOUBT = (State.NO_ORIGIN, State.NOT_CALIBRATED)  # after one slip or a small error, steering goes on


class Bench:
    """Opening moves nothing. Only open(), close(), next_worm() and a change of simulated strain wait."""

    session: Session  # set by open()

    def __init__(self, rig: Rig, port: Port | None = None) -> None:
        self.rig = rig
        self._port = port  # in place of the one that the stage would open
        self.run: Run | None = None
        self._given_world = rig.simulator  # with no strain or age that was typed since
        self.events: deque[Event] = deque(maxlen=KEPT_EVENTS)
        self._opened = ExitStack()
        self._is_changing_plate = False
        self._is_stopped = False
        self._step: Future[None] | None = None

    def open(self) -> None:
        self.rig = with_simulator_calibrated(self.rig)
        devices = rig_devices(self.rig, port=self._port)
        session = Session(devices, WormFinder(), follow=False, on_event=self.events.append)
        self.session = self._opened.enter_context(session)

    def close(self) -> None:
        """Ends any recording, and keeps it."""
        with self._opened:
            if self.run:
                self.run.end()
                self.run.wait()

    def __enter__(self) -> Self:
        self.open()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def is_busy(self) -> bool:
        """From the start of the countdown until the file is closed."""
        return self.run is not None and self.run.phase is not Phase.OVER

    @property
    def has_failed(self) -> bool:
        """The loop has died; the last event tells why. Close and open again."""
        return self.session.has_ended and not self._is_changing_plate

    @property
    def can_move(self) -> bool:
        return self.session.devices.stage.can_move

    def stop(self) -> None:
        """Halt the stage, and leave it free to be moved by hand. A recording goes on."""
        self.session.stop_stage()
        self._is_stopped = True

    def find_worm(self) -> Future[None]:
        """Follow the worm that is outlined, or else search for one."""
        shot = self.session.status().shot
        return self._follow(keeps_animal=bool(shot and shot.found and self.can_move))

    def point_at(self, point_px: Point) -> Future[None]:
        """Follow the worm at this pixel or, if there is none, bring the pixel to the middle."""
        shot = self.session.status().shot
        if shot and _is_at(shot.found, point_px) and self.can_move:
            return self._follow(keeps_animal=True)
        if not self.can_move or (
            shot and _is_at(WormFinder("auto", point_px).find(shot.frame.image), point_px)
        ):
            return self._follow(point_px)
        self._check_free_to_move()
        return self.session.centre_on(point_px)

    def nudge(self, direction: Vector, step_um: float) -> Future[None]:
        """Move the view to the right (x) or down (y) in the picture; if uncalibrated, along the axes."""
        self._check_free_to_move()
        if step_um > LONGEST_QUEUED_STEP_UM and self._step and not self._step.done():
            return self._step
        if (calibration := self.rig.calibration) and calibration.can_steer:
            direction = calibration.to_um(direction)
        self._step = self.session.jog(direction * (step_um / abs(direction)))
        return self._step

    def go_to_origin(self) -> Future[None]:
        self._check_free_to_move()
        return self.session.move_to(self.session.devices.stage.range_um.nearest(Vector()))

    def set_origin(self, *, here: bool) -> Future[None]:
        self._check_idle()
        return self.session.home(here=here)

    def record(self, folder: Path, plan: Plan, settle_s: float = 0) -> Run:
        """Follow the worm, let it settle, and record it into the day's folder within `folder`."""
        self._check_idle()
        state = self.session.status().state
        if state in (State.CAMERA_LOST, State.STAGE_LOST):
            raise InputError(f"Cannot record with the {state}. Check its cable and power.")
        if self._is_simulated and self._mount_simulated(plan.experiment):
            state = self.session.status().state
        if state not in STEERING:
            self.find_worm()
        try:
            self.run = Run(self.session, day_folder(folder, self.rig), plan, settle_s)
        except InputError:
            if state not in STEERING:
                self.session.stop_stage()
            raise
        return self.run

    def next_worm(self) -> None:
        """Return to the origin for the next plate, unless stopped on the way."""
        self._check_idle()
        if self.can_move:
            with suppress(CancelledError):
                self.go_to_origin().result()
        if self._is_simulated and self._is_at_origin():
            self._change_simulated_plate(changed(self.rig.simulator, seed=self.rig.simulator.seed + 1))

    def disk_time_left_s(self, folder: Path, rate_hz: float) -> float:
        devices, run = self.session.devices, self.run
        bytes_per_s = usual_stored_bytes(devices.camera.info) * rate_hz
        if run and run.phase is Phase.RECORDING and run.elapsed_s > TRUSTED_SIZE_AFTER_S:
            bytes_per_s = run.path.stat().st_size / run.elapsed_s
        return disk_time_left_s(devices.disk, folder, bytes_per_s)

    def _follow(self, point_px: Point | None = None, *, keeps_animal: bool = False) -> Future[None]:
        order = self.session.resume() if keeps_animal else self.session.follow(point_px)
        self._is_stopped = False
        return order

    def _check_idle(self) -> None:
        if self.is_busy:
            raise InputError("A recording is under way. End it first.")

    def _check_free_to_move(self) -> None:
        """A stray click or key must not spoil a recording."""
        state = self.session.status().state
        if self.is_busy and (state is State.FOLLOWING or (state in IN_DOUBT and not self._is_stopped)):
            raise InputError("The stage is in use for a recording. Press Stop to move by hand.")

    def _is_at_origin(self) -> bool:
        return abs(self.session.status().stage_um) < 1

    @property
    def _is_simulated(self) -> bool:
        return self.rig.uses_simulator and not self.rig.has_hardware

    def _mount_simulated(self, experiment: Experiment) -> bool:
        """Tells whether it took another plate to have a worm of this strain and age."""
        world = with_animal_of(experiment, changed(self._given_world, seed=self.rig.simulator.seed))
        if is_other := world.animal() != self.rig.simulator.animal():
            self._change_simulated_plate(world)
        return is_other

    def _change_simulated_plate(self, world: SimSettings) -> None:
        seen = self.session.devices.camera.info
        camera = self.rig.camera and changed(
            self.rig.camera, exposure_ms=1000 * seen.exposure_s, gain=seen.gain
        )
        self.rig = changed(self.rig, simulator=world, camera=camera)
        self._is_changing_plate = True
        try:
            self._opened.close()
            self.open()
        finally:
            self._is_changing_plate = False


def _is_at(found: Found | None, point_px: Point) -> bool:
    return found is not None and found.box.holds(Box(round(point_px[0]), round(point_px[1]), 1, 1))
