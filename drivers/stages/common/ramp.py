"""Where a stepper is during a move that speeds up, cruises and slows down."""

import math


class Ramp:
    def __init__(self, distance: float, speed: float, acceleration: float, start_s: float = 0) -> None:
        self._distance = distance
        self._acceleration = acceleration
        self._peak_speed = min(speed, math.sqrt(abs(distance) * acceleration))
        self._ramp_s = self._peak_speed / acceleration
        self.start_s = start_s
        self.end_s = start_s + (abs(distance) / self._peak_speed + self._ramp_s if distance else 0)

    def travelled(self, time_s: float) -> float:
        elapsed_s, remaining_s = time_s - self.start_s, self.end_s - time_s
        if elapsed_s <= 0:
            return 0
        if remaining_s <= 0:
            return self._distance
        if elapsed_s < self._ramp_s:
            length = self._acceleration * elapsed_s**2 / 2
        elif remaining_s < self._ramp_s:
            length = abs(self._distance) - self._acceleration * remaining_s**2 / 2
        else:
            length = self._peak_speed * (elapsed_s - self._ramp_s / 2)
        return math.copysign(length, self._distance)
