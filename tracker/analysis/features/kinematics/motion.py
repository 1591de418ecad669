"""How a body moved between two moments."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tracker.analysis.features.kinematics.shape import ARM, Shape, centred, dot, mean, spread
from tracker.analysis.track import POINTS, Points, Reals

FAINTEST_WAVE_RAD = 0.03  # the bends of a straighter body are noise, and show no wave
CLEAR_WAVE_LENGTHS_PER_S = 0.05
LEAST_CLEAR_STEPS = 10
LEAST_CLEAR_SHARE = 0.1  # fewer might all be faulty midlines
LEAST_TRACTION = 0.3  # with less, the worm is slipping, or a stage followed it and left no record


def gets_nowhere(traction: float) -> bool:
    """Well below 0 it does travel, and its wave, being too quick for the frames, seems to run backward."""
    return abs(traction) < LEAST_TRACTION


@dataclass(frozen=True)
class Motion:
    """Shapes run from the head."""

    before: Shape
    after: Shape
    shift_um: Points  # of the midline's centre; NaN where its place is unknown
    span_s: float

    @cached_property
    def _own_um_per_s(self) -> Points:
        return (self.after.points_um - self.before.points_um) * (1 / self.span_s)

    def own_speed_um_per_s(self, part: slice) -> Reals:
        """Relative to the centre of the body."""
        speed: Reals = np.abs(mean(self._own_um_per_s[:, part]))
        return speed

    def speed_um_per_s(self, part: slice) -> Reals:
        speed: Reals = np.abs(mean(self._own_um_per_s[:, part]) + self.shift_um / self.span_s)
        return speed

    def signed_speed_um_per_s(self, part: slice) -> Reals:
        return np.copysign(self.speed_um_per_s(part), self.slide_lengths_per_s)

    @cached_property
    def slide_lengths_per_s(self) -> Reals:
        """The mean speed of the points along the body's own line, towards the head."""
        headward = -(self.before.arms_um[:, ::ARM] + self.after.arms_um[:, ::ARM])
        velocity = self._own_um_per_s[:, ARM // 2 :: ARM] + self.shift_um[:, None] / self.span_s
        slide: Reals = mean((velocity * headward.conj()).real / np.maximum(np.abs(headward), 1e-9))
        return slide / self.before.length_um

    @property
    def turn_deg(self) -> Reals:
        """Of the line from tail to head. Shapes that come with no place may come with no direction either."""
        turn_deg = np.abs(np.angle(self.after.chord_um * self.before.chord_um.conj(), deg=True))
        return np.where(np.isfinite(self.shift_um), turn_deg, np.nan)

    def bending_deg_per_s(self, part: slice) -> Reals:
        change_rad = self.after.bends_rad[:, part] - self.before.bends_rad[:, part]
        rate: Reals = np.degrees(mean(np.abs(change_rad))) / self.span_s
        return rate

    @property
    def posture_change_deg(self) -> Reals:
        return np.degrees(spread(self.after.posture_rad - self.before.posture_rad))

    @cached_property
    def _wave_cycles(self) -> Reals:
        """A wave that moves by a phase φ changes by 2 tan(φ/2) times its mean shape's slope per radian."""
        change = (self.before.posture_rad - self.after.posture_rad)[:, ARM // 2 : -ARM // 2]
        slope = centred(self.before.bends_rad + self.after.bends_rad) / 2
        moved_arms = dot(change, slope) / (dot(slope, slope) + slope.shape[1] * FAINTEST_WAVE_RAD**2)
        cycles: Reals = np.arctan(np.pi * moved_arms * ARM / (POINTS - 1) / self.before.wavelength_lengths)
        return cycles / np.pi

    @property
    def wave_lengths_per_s(self) -> Reals:
        """Positive as it runs towards the tail, which drives the worm forward."""
        return self._wave_cycles * self.before.wavelength_lengths / self.span_s

    @property
    def wave_hz(self) -> Reals:
        return np.abs(self._wave_cycles) / self.span_s

    @cached_property
    def traction(self) -> float:
        """How much of the wave's travel becomes the body's, over all the steps with a clear wave."""
        wave = self.wave_lengths_per_s
        is_clear = np.isfinite(self.shift_um) & (np.abs(wave) > CLEAR_WAVE_LENGTHS_PER_S)
        if is_clear.sum() < max(LEAST_CLEAR_STEPS, LEAST_CLEAR_SHARE * np.isfinite(wave).sum()):
            return np.nan
        # Sliding along its own line takes a piece from one end and adds it to the other.
        due_um = (wave * self.span_s * (self.before.chord_um + self.after.chord_um) / 2)[is_clear]
        return float(np.vdot(due_um, self.shift_um[is_clear]).real / np.vdot(due_um, due_um).real)

    @cached_property
    def crawl_lengths_per_s(self) -> Reals:
        """Forward along the body's own line; from the wave where the place is unknown or lags it."""
        follows = np.isfinite(self.shift_um) & (not gets_nowhere(self.traction))
        return np.where(follows, self.slide_lengths_per_s, self.wave_lengths_per_s)
