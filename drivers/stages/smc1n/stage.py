"""An XY stage on two Parker Compumotor indexers that speak the X language.

No manual of the SMC-1N is public, and this driver has not met a physical one.
"""

import threading
from contextlib import suppress

from drivers.clock import Clock
from drivers.errors import InputError, StageBlockedError, StageError
from drivers.geometry import Vector
from drivers.stage import Stage
from drivers.stages.common.move_trace import MoveTrace
from drivers.stages.common.port import Port, SerialPort
from drivers.stages.common.ramp import Ramp
from drivers.stages.settings import StageSettings
from drivers.stages.smc1n import protocol as x
from drivers.stages.smc1n.link import NoReplyError, XLink
from drivers.stages.smc1n.setup import XSetup

RESTART_SILENCE_S = 0.9  # a restarting indexer is deaf for a second
POLL_S = 0.1  # the manual warns against polling fast
WATCHED_S = 1.5 * POLL_S  # shorter moves are over before they could be asked about
TIMING_SLACK_S = 0.05
EXCHANGE_BYTES = 28  # of asking both units for W3

type Steps = tuple[int, ...]


class _StillMovingError(StageError):
    """A move has outlasted the time allowed for it."""


class Smc1nStage(Stage):
    def __init__(self, settings: StageSettings, clock: Clock, port: Port | None = None) -> None:
        super().__init__(settings.range_um)
        self._settings = settings
        self._clock = clock
        self._units = settings.addresses
        self._link = XLink(port or SerialPort(settings.port, settings.baud), settings, clock)
        self._setup = XSetup(self._link, settings)
        # Of the commands that start a move, all but the distances.
        self._start_bytes = sum(len(x.command(unit, "") + x.command(unit, "G")) for unit in self._units)
        self._steps: Steps = ()  # as last reported; empty when not known
        self._may_be_moving = False

    def open(self) -> None:
        self._link.open()
        try:
            for unit in self._units:
                self._link.send(unit, "E")
            # An earlier program may have left moves queued.
            self._await_rest(self._ramp(self.range_um.longest_side, 0).end_s)
            self._may_be_moving = False
            self._setup.apply()
            self.has_origin = self._setup.is_marked
            self._steps = ()
            self.read_position_um()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        with suppress(StageError):
            if self._may_be_moving:
                self._stop()
        self._link.close()

    def read_position_um(self) -> Vector:
        steps = self._read_steps(expected=self._steps)
        if steps != self._steps:
            self.on_position(self._clock.now(), None)
        return self._rest_at(steps)

    def home(self, *, here: bool = False, cancel: threading.Event | None = None) -> None:
        self.forget_origin()
        if not here:
            self._seek_switches(cancel or threading.Event())
        self._link.send_checked([(unit, "PZ") for unit in self._units])
        self._steps = ()
        if abs(self.read_position_um()):
            raise StageError(f"{self._link.name} did not zero its position. Run `wormtrack home` again.")
        self._setup.set_mark()
        self.has_origin = True

    def forget_origin(self) -> None:
        self.has_origin = False
        self._setup.clear_mark()

    def move_timing_s(self, distance_um: float) -> tuple[float, float]:
        distance = f"D{-round(distance_um / self._settings.um_per_step)}"
        sending_s = (self._start_bytes + 2 * len(distance)) * self._link.byte_s
        # A move along one axis needs only half of those bytes.
        return sending_s / 2, sending_s + self._ramp(distance_um, 0).end_s

    def _move_to(self, target_um: Vector, cancel: threading.Event) -> Vector:
        if not self._steps or self._clock.now() - self._link.heard_s > RESTART_SILENCE_S / 2:
            self.read_position_um()
        start, goal = self._steps, tuple(round(um / self._settings.um_per_step) for um in target_um)
        if goal == start or cancel.is_set():
            return self.read_position_um()
        distances = [to - since for since, to in zip(start, goal, strict=True)]
        ramps = self._start_move(distances)
        trace = MoveTrace(self._to_um(start), ramps, self.on_position)
        went_as_planned = self._watch_move(ramps, trace, cancel)
        if not went_as_planned:
            self._stop()
        steps = self._read_steps(expected=goal)
        self._may_be_moving = False
        if went_as_planned and steps == goal:
            trace.confirm(trace.end_s, Vector())
        else:
            self.on_position(self._clock.now(), None)
        position_um = self._rest_at(steps)
        if trace.end_s - ramps[0].start_s > WATCHED_S:
            self._setup.clear_distances()
        if steps != goal and not cancel.is_set():
            raise self._explain_shortfall(steps, goal)
        return position_um

    def _start_move(self, distances: list[int]) -> tuple[Ramp, Ramp]:
        """Only ever one move per unit, since a second would queue behind it."""
        axes = list(zip(self._units, distances, strict=True))
        self._link.send_checked([(unit, f"D{steps}") for unit, steps in axes if steps])
        self._may_be_moving = True
        self._steps = ()
        ramps = []
        for unit, steps in axes:
            if steps:
                self._link.send(unit, "G")
            ramps.append(self._ramp(steps * self._settings.um_per_step, self._link.sent_s))
        return ramps[0], ramps[1]

    def _watch_move(self, ramps: tuple[Ramp, Ramp], trace: MoveTrace, cancel: threading.Event) -> bool:
        """Wait for the planned end, and tell whether the move kept to the plan that far."""
        while trace.end_s - self._clock.now() > WATCHED_S:
            if self._clock.wait(cancel, POLL_S):
                return False
            asked_s = self._clock.now()
            lead_um = Vector(*map(self._read_lead_um, self._units, ramps, strict=False))
            # A busy computer may have sent a request late, but not later than its answer came.
            late_s = self._clock.now() - asked_s - EXCHANGE_BYTES * self._link.byte_s
            if abs(lead_um) > self._setup.speed_um_per_s * (TIMING_SLACK_S + max(late_s, 0)):
                return False
            trace.confirm(asked_s, lead_um)
        return not self._clock.wait(cancel, trace.end_s - self._clock.now())

    def _read_lead_um(self, unit: int, ramp: Ramp) -> float:
        if ramp.end_s == ramp.start_s:
            return 0  # W3 would tell of this unit's previous move
        travelled_um = self._link.ask(unit, x.STEPS_INTO_MOVE) * self._settings.um_per_step
        return travelled_um - ramp.travelled(self._link.sent_s)

    def _read_steps(self, expected: Steps) -> Steps:
        try:
            steps = tuple(self._link.ask(unit, x.POSITION) for unit in self._units)
        except NoReplyError:  # a limit or a stop empties the buffer, and the request with it
            if self._may_be_moving:
                self._stop()  # in case the move is outlasting its plan
            self._await_rest(0)
            steps = ()
        surprised = not steps or steps != expected
        if surprised:
            steps = tuple(self._link.ask_twice(unit, x.POSITION) for unit in self._units)
        if (surprised and expected) or self._link.longest_silence_s > RESTART_SILENCE_S:
            self._check_for_restart()
        return steps

    def _check_for_restart(self) -> None:
        had_origin, is_marked = self.has_origin, False
        try:
            self._setup.apply()
            is_marked = self._setup.is_marked
        finally:  # not before: this follows every stopped move, and other threads would see the origin go
            self.has_origin = is_marked
        if had_origin and not self.has_origin:
            self._steps = ()
            raise StageError(f"{self._link.name} has restarted and lost its origin. Run `wormtrack home`.")

    def _rest_at(self, steps: Steps) -> Vector:
        self._steps = steps
        position_um = self._to_um(steps)
        self.on_position(self._link.sent_s, position_um)
        return position_um

    def _seek_switches(self, cancel: threading.Event) -> None:
        self._may_be_moving = True
        self._steps = ()
        go_home = f"GH{self._settings.home_direction}{self._setup.speed_rev_per_s}"
        self._link.send_checked([(unit, go_home) for unit in self._units])
        there_and_back_s = 2 * self._ramp(self._settings.travel_um, 0).end_s
        with suppress(_StillMovingError):
            self._await_rest(there_and_back_s, cancel)
        self._stop()
        if cancel.is_set():
            raise InputError("Homing was stopped, so the stage has no origin.")
        for axis, unit in zip("XY", self._units, strict=True):
            # Reaching the switch zeroes the position.
            if self._link.ask_twice(unit, x.TROUBLE) or self._link.ask_twice(unit, x.POSITION):
                raise StageBlockedError(
                    f"{self._link.name} did not reach the {axis} home switch. "
                    "Check travel_um in the rig file. "
                    "With no switch, jog to a mark and run `wormtrack home --here`."
                )

    def _stop(self) -> None:
        for unit in self._units:
            self._link.send(unit, "S")  # ramps down; K would cut the pulses and could lose steps
        self._await_rest(self._setup.speed_um_per_s / self._setup.acceleration_um_per_s2)
        self._may_be_moving = False

    def _await_rest(self, expected_s: float, cancel: threading.Event | None = None) -> None:
        allowed_s = max(expected_s, 0) + 2
        deadline_s = self._clock.now() + allowed_s
        for unit in self._units:
            while self._link.ask(unit, x.IS_BUSY):
                if self._clock.now() > deadline_s:
                    self._may_be_moving = True
                    raise _StillMovingError(
                        f"{self._link.name} is still moving after {allowed_s:.0f} s. "
                        "Check um_per_step and steps_per_rev in the rig file."
                    )
                if self._clock.wait(cancel or threading.Event(), POLL_S):
                    return

    def _explain_shortfall(self, steps: Steps, goal: Steps) -> StageError:
        directions = Vector(*((to > at) - (to < at) for at, to in zip(steps, goal, strict=True)))
        index = 0 if directions.x else 1
        limits = self._link.ask(self._units[index], x.LIMITS)
        name, where = self._link.name, f"at {'XY'[index]} = {steps[index] * self._settings.um_per_step:g} µm"
        if x.Limits.ON_POSITIVE | x.Limits.ON_NEGATIVE in limits:
            message = f"{name} sees both limit switches {where}. Check their wiring."
        elif limits:
            message = f"{name} hit a limit switch {where}. Narrow the range in the rig file."
        elif x.Trouble.STALLED in self._link.ask(self._units[index], x.TROUBLE):
            self.forget_origin()
            message = f"{name} stalled {where}. Clear its way, then run `wormtrack home`."
        else:
            return StageError(f"{name} ended {where}, not where it was sent. Check its cable.")
        return StageBlockedError(message, directions)

    def _ramp(self, distance_um: float, start_s: float) -> Ramp:
        return Ramp(distance_um, self._setup.speed_um_per_s, self._setup.acceleration_um_per_s2, start_s)

    def _to_um(self, steps: Steps) -> Vector:
        return Vector(steps[0], steps[1]) * self._settings.um_per_step
