"""The mechanics of one axis: a stepper motor that drives a table through a screw with some play."""

import math
from collections import deque
from dataclasses import dataclass

REMEMBERED_MOVES = 256  # frames show the past, by the camera's delay and buffer


@dataclass(frozen=True, slots=True)
class Phase:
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

    def steps_at(self, time_s: float) -> float:
        time_s = min(time_s, self.end_s)
        begun = [phase for phase in self.phases if phase.start_s <= time_s]
        return self.direction * begun[-1].position_at(time_s) if begun else 0

    def speed_at(self, time_s: float) -> float:
        phase = [phase for phase in self.phases if phase.start_s <= time_s][-1]
        return phase.speed + phase.acceleration * (time_s - phase.start_s)


class Axis:
    """All positions are in steps from where the table stood when the simulator was made."""

    def __init__(self, backlash_steps: float) -> None:
        self._play = backlash_steps / 2
        self._moves = deque([Move(-math.inf, -math.inf, [], 1, 0, 0, False)], maxlen=REMEMBERED_MOVES)

    @property
    def move(self) -> Move:
        """The present move, or the last one."""
        return self._moves[-1]

    def start(self, time_s: float, steps: float, speed: float, acceleration: float, stalled: bool) -> None:
        peak = min(speed, math.sqrt(abs(steps) * acceleration))
        ramp_s, ramp_steps = peak / acceleration, peak**2 / acceleration / 2
        cruise_s = (abs(steps) - 2 * ramp_steps) / speed
        phases = [
            Phase(time_s, ramp_s, 0, 0, acceleration),
            Phase(time_s + ramp_s, cruise_s, ramp_steps, peak, 0),
            Phase(time_s + ramp_s + cruise_s, ramp_s, abs(steps) - ramp_steps, peak, -acceleration),
        ]
        end_s, direction = time_s + 2 * ramp_s + cruise_s, 1 if steps >= 0 else -1
        self._moves.append(Move(time_s, end_s, phases, direction, *self._screw_and_table(time_s), stalled))

    def brake(self, time_s: float, acceleration: float) -> None:
        """Ramp down from now on; an infinite rate stops dead."""
        move = self.move
        if time_s >= move.end_s:
            return
        speed, travelled = move.speed_at(time_s), abs(move.steps_at(time_s))
        move.phases = [phase for phase in move.phases if phase.start_s <= time_s]
        move.end_s = min(move.end_s, time_s + speed / acceleration)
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
        move = next((move for move in reversed(self._moves) if move.start_s <= time_s), self._moves[0])
        screw = move.screw + (0 if move.stalled else move.steps_at(time_s))
        return screw, min(max(move.table, screw - self._play), screw + self._play)
