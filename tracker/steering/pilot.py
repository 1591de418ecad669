"""The thread that owns the stage, so that a slow or dead serial line never holds up a frame."""

import math
import threading
from collections import deque
from contextlib import suppress
from typing import NamedTuple

from drivers.camera import CameraInfo
from drivers.clock import Clock, Worker
from drivers.errors import InputError, StageBlockedError, StageError
from drivers.geometry import Rectangle, Vector
from drivers.stage import Stage
from tracker.finding.found import Found
from tracker.settings.calibration import Calibration
from tracker.settings.rig import SearchSettings
from tracker.steering.move_check import Look, MoveCheck, Verdict
from tracker.steering.navigator import Navigator, Step, Tell
from tracker.steering.stage_path import StagePath

REPORT_S = 0.2  # a frame is saved only once a later report has confirmed its position
RECONNECT_S = 0.3
KEPT_SIGHTINGS = 256

ADVICE = {
    Verdict.STALLED: (
        "stall",
        "The picture stays still when the stage is told to move, so steering has stopped. "
        "Free the stage, then run `wormtrack home`.",
    ),
    Verdict.PUSHED_AWAY: (
        "wrong calibration",
        "Moves push the worm away from the middle, so steering has stopped. "
        "Was the camera turned, or the zoom changed? Run `wormtrack calibrate`.",
    ),
    Verdict.SCALE_IS_OFF: (
        "wrong calibration",
        "The picture does not move as far, or the way, that the calibration says, so the worm's place on "
        "the plate is left empty from here on. Was the zoom changed? Run `wormtrack calibrate`.",
    ),
}


class Sighting(NamedTuple):
    time_s: float  # the middle of the exposure
    found: Found | None


class Pilot:
    def __init__(
        self,
        stage: Stage,
        path: StagePath,
        clock: Clock,
        camera: CameraInfo,
        calibration: Calibration,
        search: SearchSettings,
        tell: Tell,
    ) -> None:
        self.path = path
        self.is_steering = True
        self.calibration_holds = True
        field_um = min(camera.width_px, camera.height_px) * calibration.um_per_px
        self.navigator = Navigator(stage, field_um, 1 / camera.frame_rate_hz, search, tell)
        self._stage = stage
        self._clock = clock
        self._camera = camera
        self._calibration = calibration
        self._tell = tell
        self._check = MoveCheck(calibration.um_per_px)
        self._sightings: deque[Sighting] = deque(maxlen=KEPT_SIGHTINGS)
        self._wake, self._cancel, self._quit = threading.Event(), threading.Event(), threading.Event()
        self._at_rest_since_s = self._asked_s = clock.now()
        self._position_holds = True
        stage.on_position = self._log_position
        self._position_um = stage.read_position_um()
        self.worker = Worker(clock, "pilot", self._run)

    def see(self, sighting: Sighting) -> None:
        if self.is_steering:
            self._sightings.append(sighting)
            self._wake.set()

    def brake(self) -> None:
        """Stop the present move. Another follows only from a new sighting."""
        self._sightings.clear()
        self._cancel.set()

    def quit(self) -> None:
        self._quit.set()
        self._cancel.set()
        self._wake.set()

    def _run(self) -> None:
        while not self._quit.is_set():
            try:
                self._step()
            except StageError as error:
                self._reconnect(error)
        with suppress(StageError):
            self._stage.read_position_um()  # for the last frames

    def _step(self) -> None:
        self._wake.clear()
        was_braked = self._cancel.is_set()
        self._cancel.clear()
        while self._sightings:
            with suppress(IndexError):
                self._take_in(self._sightings.popleft())
        now_s, step = self._clock.now(), Step()
        if self.is_steering and not was_braked and not self._quit.is_set():
            step = self.navigator.next_step(now_s, self._position_um, self._at_rest_since_s)
        if step.target_um:
            self._move_to(step.target_um)
        elif now_s >= self._asked_s + REPORT_S:
            self._position_um = self._stage.read_position_um()
            self._asked_s = now_s
        elif not self._quit.is_set():
            self._clock.wait(self._wake, max(min(step.ask_again_s, self._asked_s + REPORT_S) - now_s, 0.001))

    def _take_in(self, sighting: Sighting) -> None:
        time_s, found = sighting
        if found is None:
            self.navigator.see(time_s, None)
        elif place := self.path.at(time_s, at_rest_since=True):
            shape_px = self._camera.height_px, self._camera.width_px
            from_middle_um = self._calibration.from_middle_um(found.centroid_px, shape_px)
            self.navigator.see(time_s, place.table_um + from_middle_um)
            if place.speed_um_per_s == 0 and self.is_steering:
                is_whole = not found.touches_edge and not found.touches_other
                self._act_on(
                    self._check.see(Look(time_s, place.table_um, from_middle_um, found.area_px, is_whole))
                )

    def _act_on(self, verdict: Verdict | None) -> None:
        if verdict is None or (verdict is Verdict.SCALE_IS_OFF and not self.calibration_holds):
            return
        self._tell(*ADVICE[verdict], True)
        self.calibration_holds = False
        self.is_steering = verdict is Verdict.SCALE_IS_OFF
        if verdict is Verdict.STALLED:
            self._lose_position()
            self._stage.forget_origin()

    def _move_to(self, target_um: Vector) -> None:
        try:
            self._position_um = self._stage.move_to(target_um, self._cancel)
        except StageBlockedError as error:
            self._tell("stage blocked", str(error), True)
            start_um, self._position_um = self._position_um, self._stage.read_position_um()
            self.navigator.bounds_um = _fenced(
                self.navigator.bounds_um, start_um, self._position_um, target_um
            )
            if not self._stage.has_origin:
                self._lose_position()
        self._at_rest_since_s = self.path.known_until_s
        self._asked_s = self._clock.now()

    def _reconnect(self, error: StageError) -> None:
        self._tell("stage lost", str(error), True)
        while True:
            self._stage.close()
            self.path.add(self._clock.now(), None)
            if self._quit.is_set():
                return
            with suppress(StageError, InputError):
                self._stage.open()
                self._position_um = self._stage.read_position_um()
                break
            self._clock.wait(self._quit, RECONNECT_S)
        if self._stage.has_origin or not self._position_holds:
            self._tell("stage back", "The stage answers again.", False)
        else:
            self._lose_position()
            message = "The controller has restarted, so its position is unknown and steering has stopped."
            self._tell("origin lost", f"{message} Run `wormtrack home`.", True)

    def _lose_position(self) -> None:
        self.is_steering = self._position_holds = False
        self.path.add(self._clock.now(), None)

    def _log_position(self, time_s: float, position_um: Vector | None) -> None:
        self.path.add(time_s, position_um if self._position_holds and self._stage.has_origin else None)


def _fenced(bounds_um: Rectangle, start_um: Vector, reached_um: Vector, target_um: Vector) -> Rectangle:
    """The bounds, drawn in to where each blocked axis stopped."""
    sides = []
    for (low, high), start, reached, target in zip(
        (bounds_um.x, bounds_um.y), start_um, reached_um, target_um, strict=True
    ):
        fell_short = not math.isclose(reached, target, abs_tol=0.02 * abs(target - start) + 0.5)
        sides.append(
            (
                reached if fell_short and target < reached else low,
                reached if fell_short and target > reached else high,
            )
        )
    return Rectangle(*sides)
