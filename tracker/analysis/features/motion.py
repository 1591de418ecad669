"""How a body moved between two moments."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tracker.analysis.features.shape import ARM, Shape, centred, dot, spread
from tracker.analysis.track import POINTS, Points, Reals

FAINTEST_WAVE_RAD = 0.03  # the bends of a straighter body are noise, and show no wave


@dataclass(frozen=True)
class Motion:
    """Shapes run from the head."""

    before: Shape
    after: Shape
    shift_um: Points  # of the midline's centre; NaN where its place is unknown
    span_s: float

    @cached_property
    def _own_um_per_s(self) -> Points:
        return (self.after.points_um - self.before.points_um) / self.span_s

    def own_speed_um_per_s(self, part: slice) -> Reals:
        """Relative to the centre of the body."""
        speed: Reals = np.abs(self._own_um_per_s[:, part].mean(axis=1))
        return speed

    def speed_um_per_s(self, part: slice) -> Reals:
        speed: Reals = np.abs(self._own_um_per_s[:, part].mean(axis=1) + self.shift_um / self.span_s)
        return speed

    def signed_speed_um_per_s(self, part: slice) -> Reals:
        return np.copysign(self.speed_um_per_s(part), self.slide_lengths_per_s)

    @cached_property
    def _along_body_um_per_s(self) -> Points:
        """The velocity of each point: towards the head in the real part, sideways in the imaginary."""
        headward = -(self.before.arms_um + self.after.arms_um)
        velocity = self._own_um_per_s[:, ARM // 2 : -ARM // 2] + self.shift_um[:, None] / self.span_s
        along: Points = velocity * headward.conj() * (1 / np.maximum(np.abs(headward), 1e-9))
        return along

    @cached_property
    def slide_lengths_per_s(self) -> Reals:
        slide: Reals = self._along_body_um_per_s.real.mean(axis=1) / self.before.length_um
        return slide

    @property
    def slip_um_per_s(self) -> Reals:
        slip: Reals = np.abs(self._along_body_um_per_s.imag).mean(axis=1)
        return slip

    def bending_deg_per_s(self, part: slice) -> Reals:
        change_rad = self.after.bends_rad[:, part] - self.before.bends_rad[:, part]
        rate: Reals = np.degrees(np.abs(change_rad).mean(axis=1)) / self.span_s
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
    def crawl_lengths_per_s(self) -> Reals:
        """Forward along the body's own line; from the wave where the place is unknown."""
        return np.where(np.isfinite(self.shift_um), self.slide_lengths_per_s, self.wave_lengths_per_s)
