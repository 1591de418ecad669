"""The geometry of midlines. Each result has a row for each midline, and is NaN where that is."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracker.analysis.track import POINTS, Points, Reals

ARM = POINTS // 12  # a bend is the angle between two arms of this many segments
HEAD, MIDBODY, TAIL = slice(0, 8), slice(16, 33), slice(41, 49)  # points
# Of the 41 bends, from the head.
BEND_PARTS = {
    "head": slice(0, 8),
    "neck": slice(8, 16),
    "midbody": slice(16, 25),
    "hips": slice(25, 33),
    "tail": slice(33, 41),
}
LEAST_BEND_RAD = np.radians(10)
LONGEST_WAVE = 2.0  # in body lengths; a longer one cannot be told from a curl


def mean(rows: NDArray[Any]) -> NDArray[Any]:
    """Of each row; for short rows, several times quicker than NumPy's."""
    means: NDArray[Any] = np.einsum("ij->i", rows) / rows.shape[1]
    return means


def centred(rows: NDArray[Any]) -> NDArray[Any]:
    result: NDArray[Any] = rows - mean(rows)[:, None]
    return result


def dot(rows: Reals, others: Reals) -> Reals:
    products: Reals = np.einsum("ij,ij->i", rows, others)
    return products


def spread(rows: Reals) -> Reals:
    """The standard deviation of rows whose mean is 0."""
    deviation: Reals = np.sqrt(dot(rows, rows) / rows.shape[1])
    return deviation


def _without_slope(rows: Reals) -> Reals:
    ramp = np.linspace(-1, 1, rows.shape[1])
    level: Reals = centred(rows) - np.outer(rows @ ramp / (ramp @ ramp), ramp)
    return level


def length_um(midline_um: Points) -> Reals:
    length: Reals = np.abs(np.diff(midline_um)).sum(axis=1)
    return length


def directions_rad(arrows: Points) -> Reals:
    """Of arrows laid along a body, with no leap at ±180° and with their mean taken off."""
    turns_rad = np.zeros(arrows.shape)
    turns_rad[:, 1:] = np.angle(arrows[:, 1:] * arrows[:, :-1].conj())
    return centred(turns_rad.cumsum(axis=1))


def tangent_angles_rad(midline_um: Points) -> Reals:
    return directions_rad(np.diff(midline_um))


class Shape:
    def __init__(self, midline_um: Points) -> None:
        self.points_um: Points = centred(midline_um)

    @cached_property
    def length_um(self) -> Reals:
        return length_um(self.points_um)

    @cached_property
    def arms_um(self) -> Points:
        return self.points_um[:, ARM:] - self.points_um[:, :-ARM]

    @cached_property
    def posture_rad(self) -> Reals:
        """The directions of the arms, which pixel noise disturbs far less than those of single segments."""
        return directions_rad(self.arms_um)

    @cached_property
    def bends_rad(self) -> Reals:
        return self.posture_rad[:, ARM:] - self.posture_rad[:, :-ARM]

    @cached_property
    def bend_sizes_deg(self) -> Reals:
        return np.degrees(np.abs(self.bends_rad))

    @property
    def curvature_per_mm(self) -> Reals:
        curvature: Reals = self.bends_rad / (self.length_um[:, None] / 1000 * ARM / (POINTS - 1))
        return curvature

    @property
    def bend_count(self) -> Reals:
        side = np.sign(self.bends_rad) * (np.abs(self.bends_rad) > LEAST_BEND_RAD)
        # A slight stretch takes the side of the bend before it, so that a wobble splits no bend in two.
        latest = np.maximum.accumulate(np.where(side, np.arange(side.shape[1]), 0), axis=1)
        count: Reals = 1.0 * (np.diff(np.take_along_axis(side, latest, axis=1), prepend=0) != 0).sum(axis=1)
        return count

    @cached_property
    def wavelength_lengths(self) -> Reals:
        """In a sine wave, the points a phase φ to each side of a point add up to 2 cos φ times its value."""
        posture, reach = self.posture_rad, 2 * ARM
        middle = _without_slope(posture[:, reach:-reach])  # a slope is a curl, and no part of the wave
        sides = posture[:, : -2 * reach] + posture[:, 2 * reach :]
        cosine = dot(sides, middle) / (2 * dot(middle, middle) + 1e-12)
        wavelength = 2 * np.pi * reach / (POINTS - 1) / np.arccos(np.clip(cosine, -1, 0.999))
        return np.where(dot(middle, middle) < 1e-6, LONGEST_WAVE, np.minimum(wavelength, LONGEST_WAVE))

    @cached_property
    def _elongation(self) -> Points:
        """Its size is the difference of the two principal variances; its angle, twice the long axis's."""
        return mean(self.points_um * self.points_um)

    @cached_property
    def eccentricity(self) -> Reals:
        difference, total = np.abs(self._elongation), mean(np.abs(self.points_um) ** 2)
        eccentricity: Reals = np.sqrt(2 * difference / (total + difference))
        return eccentricity

    @cached_property
    def rectangle_um(self) -> tuple[Reals, Reals]:
        """Its sides along and across the long axis."""
        turned = self.points_um * np.exp(-0.5j * np.angle(self._elongation))[:, None]
        return np.ptp(turned.real, axis=1), np.ptp(turned.imag, axis=1)

    @cached_property
    def chord_um(self) -> Points:
        """From the last point to the first."""
        return self.points_um[:, 0] - self.points_um[:, -1]

    @cached_property
    def _sides_um(self) -> Reals:
        """The greatest distances from the line through the ends, on its two sides."""
        along = np.exp(-1j * np.angle(self.chord_um))[:, None]
        across = ((self.points_um - self.points_um[:, -1:]) * along).imag
        return np.stack([across.max(axis=1), -across.min(axis=1)])

    @cached_property
    def amplitude_um(self) -> Reals:
        amplitude: Reals = self._sides_um.sum(axis=0)
        return amplitude

    @property
    def amplitude_ratio(self) -> Reals:
        greater_um = np.maximum(self._sides_um.max(axis=0), 1e-6 * self.length_um)  # 0 for a straight body
        ratio: Reals = self._sides_um.min(axis=0) / greater_um
        return ratio

    @property
    def opening_deg(self) -> Reals:
        """The angle at the middle between the two ends: 180° for a straight body, 0 for a closed loop."""
        first, middle, last = self.points_um[:, :: POINTS // 2].T
        opening: Reals = np.abs(np.angle((first - middle) * (last - middle).conj(), deg=True))
        return opening
