"""The logic of any controller that can say where it is while it moves."""

import threading
from abc import abstractmethod
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from drivers.clock import Clock
from drivers.errors import InputError, StageError
from drivers.geometry import Vector
from drivers.stage import Stage
from drivers.stages.common.move_trace import MoveTrace
from drivers.stages.common.ramp import Ramp
from drivers.stages.settings import StageSettings

FRESH_S = 0.5
SPARE_S = 2
LONGEST_HOMING_S = 300
OVERSHOOT_UM = 40  # a move that replaces another may have to turn round first
TIMING_SLACK_S = 0.05
LONGEST_STRAIGHT_S = 0.05  # between reports that a straight line may join


class Report(NamedTuple):
    time_s: float  # when the controller looked
    position_um: Vector
    is_moving: bool


class PolledStage(Stage):
    """Subclasses work in the controller's own coordinates. This class adds the origin, and trusts no
    surprising report until a second one agrees, since noise can turn one digit into another.
    """

    poll_s: float
    tolerance_um: float  # how near its target a move must end
    jitter_um = 0.0  # how far reports stray at rest

    def __init__(self, settings: StageSettings, clock: Clock) -> None:
        super().__init__(settings.range_um)
        self._settings = settings
        self._clock = clock
        self._speed_um_per_s = settings.speed_um_per_s
        self._acceleration_um_per_s2 = settings.acceleration_um_per_s2
        self._origin_um = Vector()
        self._last: Report | None = None
        self._goal_um: Vector | None = None  # of a move that may be running
        self._trace: MoveTrace | None = None

    @abstractmethod
    def _connect(self) -> None: ...

    @abstractmethod
    def _disconnect(self) -> None: ...

    @abstractmethod
    def _report(self) -> Report: ...

    @abstractmethod
    def _start_move(self, start_um: Vector, goal_um: Vector) -> tuple[Ramp, Ramp] | None:
        """Returns the ramps that the axes follow, if reports are too few to join with straight lines."""

    @abstractmethod
    def _halt(self) -> None:
        """Ask for a stop that loses no steps. Need not wait for it."""

    @abstractmethod
    def _find_origin(self, position_um: Vector) -> Vector | None:
        """The origin that an earlier home() set, if the controller cannot have lost it since."""

    @abstractmethod
    def _set_origin(self, here: bool, cancel: threading.Event) -> Vector:
        """Go to the switches unless `here`, and leave the origin where _find_origin() will find it."""

    def _check_for_restart(self, position_um: Vector) -> None:
        """Called when a stage with an origin rests where it should not."""

    def open(self) -> None:
        self.has_origin = False
        self._last = self._goal_um = self._trace = None
        try:
            self._connect()
            # An earlier program's move is left to end at its target.
            report = self._await_rest(self._report, self.move_timing_s(self.range_um.longest_side)[1])
            origin_um = self._find_origin(report.position_um)
            self._origin_um, self.has_origin = origin_um or Vector(), origin_um is not None
            self.read_position_um()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        try:
            with suppress(StageError):
                self.halt()
        finally:
            self._last = None if self._goal_um else self._last
            self._goal_um = None
            self._disconnect()

    @property
    def is_gliding(self) -> bool:
        return self._goal_um is not None

    def halt(self) -> None:
        if self._goal_um:
            self._halt()
            if self._trace:
                self._trace = None
                self.on_position(self._clock.now(), None)
            self._await_rest(self._poll, self._speed_um_per_s / self._acceleration_um_per_s2)

    def read_position_um(self) -> Vector:
        report = self._poll() if self._goal_um else self._await_rest(self._poll, 0)
        return report.position_um - self._origin_um

    def home(self, *, here: bool = False, cancel: threading.Event | None = None) -> None:
        self.halt()
        self.forget_origin()
        self._last = None
        self._origin_um = self._set_origin(here, cancel or threading.Event())
        self.has_origin = True
        self.read_position_um()

    def _move_to(self, target_um: Vector, cancel: threading.Event) -> Vector:
        if cancel.is_set():
            self.halt()
            return self.read_position_um()
        goal_um = target_um + self._origin_um
        start_um = self._prepare_move(goal_um)
        if ramps := self._start_move(start_um, goal_um):
            self._trace = MoveTrace(start_um - self._origin_um, ramps, self.on_position)
        self._clock.wait(cancel, self._pause_s())
        report = self._await_rest(self._poll, self.move_timing_s(abs(goal_um - start_um))[1], cancel)
        if report.is_moving:
            self.halt()
            return self.read_position_um()
        if abs(goal_um - report.position_um) > self.tolerance_um:
            raise self._explain_shortfall(report.position_um, goal_um)
        return report.position_um - self._origin_um

    def _prepare_move(self, goal_um: Vector) -> Vector:
        """Returns where the move starts."""
        if self._last is None or self._clock.now() - self._last.time_s > FRESH_S:
            self.read_position_um()
        assert self._last
        if not self._goal_um:
            self.on_position(self._clock.now(), self._last.position_um - self._origin_um)
        self._goal_um = goal_um
        return self._last.position_um

    def _seek_switches(self, start: Callable[[], object], cancel: threading.Event) -> None:
        try:
            start()
            self._clock.sleep(self.poll_s)
            if self._await_rest(self._report, LONGEST_HOMING_S / 2, cancel).is_moving:
                raise InputError("Homing was stopped, so the stage has no origin.")
        except BaseException:
            with suppress(StageError):
                self._halt()
            raise

    def _await_rest(
        self, ask: Callable[[], Report], expected_s: float, cancel: threading.Event | None = None
    ) -> Report:
        """The report is of a moving stage only if the wait was cancelled."""
        allowed_s = 2 * expected_s + SPARE_S
        deadline_s = self._clock.now() + allowed_s
        while True:
            is_overdue = self._clock.now() > deadline_s
            if not (report := ask()).is_moving:
                return report
            if is_overdue:
                raise StageError(
                    f"{self._settings.name} is still moving after {allowed_s:.0f} s. "
                    "Check speed_um_per_s in the rig file, and that nothing else is moving it."
                )
            if self._clock.wait(cancel or threading.Event(), self._pause_s()):
                return report

    def _pause_s(self) -> float:
        left_s = self._trace.end_s - self._clock.now() if self._trace else self.poll_s
        return self.poll_s if left_s > 1.5 * self.poll_s else left_s

    def _poll(self) -> Report:
        return self._take_in(self._report())

    def _take_in(self, report: Report) -> Report:
        last = self._last
        if report.is_moving:
            self._tell(report, is_joined=self._is_on_course(report))
            return report
        if not self._goal_um and last and abs(report.position_um - last.position_um) <= self.jitter_um:
            report, is_joined = report._replace(position_um=last.position_um), not last.is_moving
        elif self._goal_um and abs(report.position_um - self._goal_um) <= self.tolerance_um:
            is_joined = True
        else:
            again = self._report()
            if again.is_moving or abs(again.position_um - report.position_um) > self.jitter_um:
                self.on_position(again.time_s, None)
                return again._replace(is_moving=True)
            if self.has_origin and last:
                self._check_for_restart(report.position_um)
            is_joined = self._trace is None and self._is_on_course(report)
        self._tell(report, is_joined)
        self._goal_um = self._trace = None
        return report

    def _is_on_course(self, report: Report) -> bool:
        if self._trace:
            return abs(self._lead_um(self._trace, report)) <= self._speed_um_per_s * TIMING_SLACK_S
        if not self._goal_um or not self._last or self.poll_s > LONGEST_STRAIGHT_S:
            return False
        start_um, at_um, goal_um = self._last.position_um, report.position_um, self._goal_um
        return max(abs(at_um - start_um), abs(goal_um - at_um)) <= abs(goal_um - start_um) + OVERSHOOT_UM

    def _tell(self, report: Report, is_joined: bool) -> None:
        if not is_joined:
            self._trace = None
            self.on_position(report.time_s, None)
        elif self._trace:
            self._trace.confirm(report.time_s, self._lead_um(self._trace, report))
        if is_joined or not report.is_moving:
            self._last = report
            self.on_position(report.time_s, report.position_um - self._origin_um)

    def _lead_um(self, trace: MoveTrace, report: Report) -> Vector:
        return report.position_um - self._origin_um - trace.planned_um(report.time_s)

    def _explain_shortfall(self, position_um: Vector, goal_um: Vector) -> StageError:
        return StageError(
            f"{self._settings.name} ended at {self._shown(position_um)}, not where it was sent. "
            "Check its cable, and that nothing else is moving it."
        )

    def _restarted(self) -> StageError:
        self.has_origin, self._last = False, None
        return StageError(f"{self._settings.name} has restarted and lost its origin. Run `wormtrack home`.")

    def _shown(self, position_um: Vector) -> str:
        return "{:.0f}, {:.0f} µm".format(*(position_um - self._origin_um))

    def _directions(self, way_um: Vector) -> Vector:
        return Vector(*((um > self.tolerance_um) - (um < -self.tolerance_um) for um in way_um))

    def _duration_s(self, distance_um: float) -> float:
        return Ramp(distance_um, self._speed_um_per_s, self._acceleration_um_per_s2).end_s
