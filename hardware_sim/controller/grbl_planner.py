"""The motion of the simulated GRBL: straight lines, one after another, each from rest to rest."""

import math
from collections import deque

from hardware_sim.controller.axis import Axis


class Planner:
    def __init__(self, axes: list[Axis], settings: dict[int, float]) -> None:
        self._axes = axes
        self._settings = settings
        self._queue: deque[tuple[list[float], float]] = deque()
        self._accelerations: list[float] = []  # of the present move; empty at rest
        self._was_cut_short = False
        self.set_position([0, 0])

    @property
    def end_s(self) -> float:
        """When the present move ends, which is at once for both axes where one meets a switch."""
        if not self._accelerations:
            return math.inf
        moves = [axis.move for axis in self._axes]
        return min((move.end_s for move in moves if move.meets_switch), default=max(m.end_s for m in moves))

    def position_mm(self, time_s: float) -> list[float]:
        return [steps / self._settings[100 + index] for index, steps in enumerate(self._steps_at(time_s))]

    def set_position(self, steps: list[int]) -> None:
        self._steps = steps
        self._accelerations = []
        self.planned_mm = self.position_mm(0)  # keeps fractions of a step, so tiny jogs add up

    def add(self, time_s: float, target_mm: list[float], mm_per_min: float) -> None:
        self.planned_mm = target_mm
        self._queue.append((target_mm, mm_per_min))
        if not self._accelerations:
            self._start_next(time_s)

    def seek_switches(self, time_s: float) -> None:
        """Goes straight there, leaving out the slow second approach."""
        switches = [
            axis.limit_switches[1] + 1 if axis.home_switch is None else axis.home_switch
            for axis in self._axes
        ]
        self._start(
            time_s,
            [to - axis.screw_at(time_s) for to, axis in zip(switches, self._axes, strict=True)],
            math.inf,
        )

    def cancel(self, time_s: float) -> None:
        self._queue.clear()
        self._was_cut_short = True
        for axis, acceleration in zip(self._axes, self._accelerations, strict=True):
            axis.brake(time_s, acceleration)

    def halt(self, time_s: float) -> None:
        self._queue.clear()
        for axis in self._axes:
            axis.brake(time_s, math.inf)
        self.set_position(self._steps_at(time_s))

    def finish_move(self) -> bool:
        """Tells whether a limit switch ended it."""
        time_s, planned_mm = self.end_s, self.planned_mm
        if any(axis.move.meets_switch for axis in self._axes):
            self.halt(time_s)
            return True
        self.set_position(self._steps_at(time_s))
        if self._queue or not self._was_cut_short:
            self.planned_mm = planned_mm
        if self._queue:
            self._start_next(time_s)
        return False

    def _start_next(self, time_s: float) -> None:
        target_mm, mm_per_min = self._queue.popleft()
        goal = [round(round(mm * self._settings[100 + index], 6)) for index, mm in enumerate(target_mm)]
        self._start(time_s, [to - at for to, at in zip(goal, self._steps, strict=True)], mm_per_min)

    def _start(self, time_s: float, steps: list[float], mm_per_min: float) -> None:
        """The axis that is nearest its own limits sets the pace of both."""
        settings = self._settings
        lengths_mm = [abs(count) / settings[100 + index] for index, count in enumerate(steps)]
        cruise_s = 60 * max(
            math.hypot(*lengths_mm) / mm_per_min, *(mm / settings[110 + i] for i, mm in enumerate(lengths_mm))
        )
        ramp_s2 = max(mm / settings[120 + index] for index, mm in enumerate(lengths_mm))
        self._accelerations = [abs(count) / ramp_s2 if count else 1 for count in steps]
        self._was_cut_short = False
        for axis, count, acceleration in zip(self._axes, steps, self._accelerations, strict=True):
            axis.start(time_s, count, abs(count) / cruise_s if count else 1, acceleration)

    def _steps_at(self, time_s: float) -> list[int]:
        moved = [axis.move.steps_at(time_s) if self._accelerations else 0 for axis in self._axes]
        return [steps + round(more) for steps, more in zip(self._steps, moved, strict=True)]
