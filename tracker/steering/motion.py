"""Where the worm is heading."""

import math

from drivers.geometry import Vector

SWAY_UM = 8  # how far the centroid strays from the worm's course as the body bends
AGILITY_UM_PER_S = 250  # how much its velocity may change within a second
FASTEST_UM_PER_S = 1000
LONGEST_GUESS_S = 1


class WormMotion:
    """A constant-velocity Kalman filter. Both axes are alike, so they share one covariance."""

    def __init__(self) -> None:
        self.time_s = -math.inf
        self._position_um = self._velocity_um_per_s = Vector()
        self._variances = 0.0, 0.0, 0.0  # position, position with velocity, velocity

    def see(self, time_s: float, position_um: Vector) -> None:
        step_s = time_s - self.time_s
        surprise_um = position_um - self.predict_um(time_s)
        self.time_s = time_s
        if step_s > LONGEST_GUESS_S or abs(surprise_um) > 2 * FASTEST_UM_PER_S * step_s + 5 * SWAY_UM:
            self._position_um, self._velocity_um_per_s = position_um, Vector()
            self._variances = SWAY_UM**2, 0, AGILITY_UM_PER_S**2
            return
        position, both, velocity = self._variances
        drift = AGILITY_UM_PER_S**2 * step_s
        position += step_s * (2 * both + step_s * (velocity + drift / 3))
        both += step_s * (velocity + drift / 2)
        velocity += drift
        position_gain, velocity_gain = position / (position + SWAY_UM**2), both / (position + SWAY_UM**2)
        self._position_um = position_um - surprise_um * (1 - position_gain)
        self._velocity_um_per_s += surprise_um * velocity_gain
        self._velocity_um_per_s = self._velocity_um_per_s.no_longer_than(FASTEST_UM_PER_S)
        self._variances = (
            position * (1 - position_gain),
            both * (1 - position_gain),
            velocity - both * velocity_gain,
        )

    def predict_um(self, time_s: float) -> Vector:
        return self._position_um + self._velocity_um_per_s * min(time_s - self.time_s, LONGEST_GUESS_S)
