"""The mechanics of one axis: a stepper motor that drives a table through a screw with some play."""

import math
from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

from hardware_sim.faults import FaultKind, Faults

REMEMBERED_MOVES = 1024  # frames show the past, by the camera's delay and buffer
STRAY_SWITCH_SHARE = 0.004  # of the travel: how far ahead the limit-switch fault puts its switches


class Phase(NamedTuple):
    """A stretch of constant acceleration, in steps and seconds."""

    start_s: float
    duration_s: float
    position: float
    speed: float
    acceleration: float

    def position_at(self, time_s: float) -> float:
        elapsed_s = min(time_s - self.start_s, self.duration_s)
        return self.position + (self.speed + self.acceleration * elapsed_s / 2) * elapsed_s


@dataclass(slots=True)
class Move:
    start_s: float
    end_s: float
    phases: list[Phase]  # positions count from the start of the move, in its direction
    direction: int
    screw: float  # where the screw and the table were at the start
    table: float
    stalled: bool  # the pulses go out, and the motor does not follow
    meets_switch: bool = False

    def steps_at(self, time_s: float) -> float:
        time_s = min(time_s, self.end_s)
        phase = self._phase_at(time_s)
        return self.direction * phase.position_at(time_s) if phase else 0

    def speed_at(self, time_s: float) -> float:
        phase = self._phase_at(time_s)
        return phase.speed + phase.acceleration * (time_s - phase.start_s) if phase else 0

    def _phase_at(self, time_s: float) -> Phase | None:
        for phase in reversed(self.phases):
            if phase.start_s <= time_s:
                return phase
        return None


class Axis:
    """All positions are in steps from where the table stood when the simulator was made."""

    def __init__(self, backlash_steps: float, travel_steps: float, faults: Faults) -> None:
        self.limit_switches = (-travel_steps, travel_steps)
        self.home_switch: float | None = 0
        self._faults = faults
        self._stray_steps = STRAY_SWITCH_SHARE * travel_steps
        self._stray_switches: tuple[float, float] | None = None
        self._play = backlash_steps / 2
        self._moves = deque([Move(-math.inf, -math.inf, [], 1, 0, 0, False)], maxlen=REMEMBERED_MOVES)

    @property
    def move(self) -> Move:
        """The present move, or the last one."""
        return self._moves[-1]

    def start(
        self, time_s: float, steps: float, speed: float, acceleration: float, first_speed: float = 0
    ) -> None:
        """Takes over from any running move. With a first speed, there must be room to stop."""
        peak = min(speed, math.sqrt(abs(steps) * acceleration + first_speed**2 / 2))
        rise_s, fall_s = abs(peak - first_speed) / acceleration, peak / acceleration
        rise_steps, fall_steps = (first_speed + peak) / 2 * rise_s, peak / 2 * fall_s
        cruise_s = max(abs(steps) - rise_steps - fall_steps, 0) / speed
        phases = [
            Phase(time_s, rise_s, 0, first_speed, math.copysign(acceleration, peak - first_speed)),
            Phase(time_s + rise_s, cruise_s, rise_steps, peak, 0),
            Phase(time_s + rise_s + cruise_s, fall_s, abs(steps) - fall_steps, peak, -acceleration),
        ]
        end_s, direction = phases[-1].start_s + fall_s, 1 if steps >= 0 else -1
        (low, high), (screw, table) = self.switches(time_s), self._screw_and_table(time_s)
        stalled = self._faults.active(FaultKind.STALL, time_s)
        self._moves.append(Move(time_s, end_s, phases, direction, screw, table, stalled))
        if abs(steps) > (room := max(high - screw if steps > 0 else screw - low, 0)):
            self.stop_after(room)
            self.move.meets_switch = True

    def switches(self, time_s: float) -> tuple[float, float]:
        if not self._faults.active(FaultKind.LIMIT_SWITCH, time_s):
            self._stray_switches = None
        elif self._stray_switches is None:
            screw = self.screw_at(time_s)
            self._stray_switches = screw - self._stray_steps, screw + self._stray_steps
        return self._stray_switches or self.limit_switches

    def brake(self, time_s: float, acceleration: float) -> None:
        """Ramp down from now on; an infinite rate stops dead."""
        move = self.move
        if time_s >= move.end_s:
            return
        speed, travelled = move.speed_at(time_s), abs(move.steps_at(time_s))
        if (end_s := time_s + speed / acceleration) >= move.end_s:
            return
        move.phases = [phase for phase in move.phases if phase.start_s <= time_s]
        move.end_s, move.meets_switch = end_s, False
        if math.isfinite(acceleration):
            move.phases.append(Phase(time_s, speed / acceleration, travelled, speed, -acceleration))

    def stop_after(self, steps: float) -> None:
        """End the present move dead, this far along."""
        early_s, late_s = self.move.start_s, self.move.end_s
        for _ in range(50):
            middle_s = (early_s + late_s) / 2
            early_s, late_s = (
                (middle_s, late_s) if abs(self.move.steps_at(middle_s)) < steps else (early_s, middle_s)
            )
        self.move.end_s = late_s

    def table_at(self, time_s: float) -> float:
        return self._screw_and_table(time_s)[1]

    def screw_at(self, time_s: float) -> float:
        return self._screw_and_table(time_s)[0]

    def _screw_and_table(self, time_s: float) -> tuple[float, float]:
        for move in reversed(self._moves):
            if move.start_s <= time_s:
                break
        screw = move.screw + (0 if move.stalled else move.steps_at(time_s))
        return screw, min(max(move.table, screw - self._play), screw + self._play)
