"""Lets a rough midline of known widths settle into a mask, and says how well it then fits."""

import math

import numpy as np
from numpy.typing import NDArray

from tracker.analysis.compiling import compiled, inner
from tracker.analysis.posture.curves import heading_at, length_of, resampled, size, unit
from tracker.analysis.posture.pixels import Whole
from tracker.analysis.posture.search import Depths, depth_at
from tracker.analysis.track import POINTS, Points, Reals

Singles = NDArray[np.float32]

ROUNDS = 6
INERTIA = 0.2  # against the pull of one point of the outline
STRAY_RADII = 0.4  # a point of the outline this far from the body's pulls half as hard
LENGTH_PULL, HIDDEN_TIP_PULL = 0.25, 0.01  # against that of a free tip
EDGE_PX = 0.6  # by which the mask and the body may differ for nothing

_JERK, _BEND = np.diff(np.eye(POINTS), 3, axis=0), np.diff(np.eye(POINTS), 2, axis=0)
_MATRIX, BAND = 6 * _JERK.T @ _JERK + 0.3 * _BEND.T @ _BEND, 3
STIFFNESS = np.column_stack([np.pad(_MATRIX.diagonal(k), (0, k)) for k in range(BAND + 1)])
LANES = 8  # numbers that the processor takes at once


@compiled
def settled(depths: Depths, outline: Points, line: Points, length_px: float, radii: Reals) -> Points:
    """Each point of the outline pulls the side of the body that is nearest to it."""
    widest, count = radii[POINTS // 2], len(outline)
    xs, ys, gaps = np.empty(count, np.float32), np.empty(count, np.float32), np.empty(count, np.float32)
    nearests, band = np.empty(count, np.int32), np.empty(STIFFNESS.shape)
    for k in range(count):
        xs[k], ys[k] = outline[k].real, outline[k].imag
    for done in range(ROUNDS + 1):
        line = resampled(line)
        _place_tips(depths, line, length_px, radii)
        line = resampled(line)
        if done == ROUNDS:
            break
        _find_nearest(xs, ys, line, radii, nearests, gaps)
        pulls, weights = np.zeros(POINTS, np.complex128), np.zeros(POINTS)
        for k in range(count):
            nearest = int(np.int64(nearests[k]))
            if 0 < nearest < POINTS - 1:
                heading = heading_at(line, nearest)
                aside = ((outline[k] - line[nearest]) * heading.conjugate()).imag
                shift = aside - math.copysign(radii[nearest], aside)
                weight = 1 / (1 + (shift / (STRAY_RADII * widest)) ** 2)
                pulls[nearest] += heading * 1j * (shift * weight)
                weights[nearest] += weight
        for i in range(POINTS):
            weights[i] += INERTIA
            pulls[i] += line[i] * weights[i]
        _solve_stiffly(pulls, weights, band)
        line = pulls
    return line


@inner
def _find_nearest(
    xs: Singles, ys: Singles, line: Points, radii: Reals, nearests: Whole, gaps: Singles
) -> None:
    """In single precision and with no branch, so that the processor takes eight points at a time."""
    for k in range(len(xs)):
        gaps[k] = 1e9
    for i in range(0, POINTS, 2):
        x, y, radius = np.float32(line[i].real), np.float32(line[i].imag), np.float32(radii[i])
        for k in range(len(xs)):
            gap = math.sqrt((xs[k] - x) * (xs[k] - x) + (ys[k] - y) * (ys[k] - y)) - radius
            nearests[k] += np.int32(gap < gaps[k]) * np.int32(i - nearests[k])
            gaps[k] = min(gap, gaps[k])
    for k in range(len(xs)):  # the points that were left out
        for i in (max(nearests[k] - 1, 0), min(nearests[k] + 1, POINTS - 1)):
            gap = size(complex(xs[k], ys[k]) - line[i]) - radii[i]
            if gap < gaps[k]:
                nearests[k], gaps[k] = i, gap


@inner
def _place_tips(depths: Depths, line: Points, length_px: float, radii: Reals) -> None:
    """A free tip goes to the outline. A hidden one takes up what is left of the length."""
    length = length_of(line)
    spacing = length / (POINTS - 1)
    head_wish, head_give = _wish(depths, line, radii, spacing, 0)
    tail_wish, tail_give = _wish(depths, line, radii, spacing, POINTS - 1)
    lack = (length_px - length - head_wish - tail_wish) / (head_give + tail_give + 1 / LENGTH_PULL)
    for tip, shift in ((0, head_wish + lack * head_give), (POINTS - 1, tail_wish + lack * tail_give)):
        line[tip] += heading_at(line, tip) * (
            min(max(shift, -0.95 * spacing), 1.5 * spacing) * (1 if tip else -1)
        )


@inner
def _wish(depths: Depths, line: Points, radii: Reals, spacing: float, tip: int) -> tuple[float, float]:
    """How far out this tip would go, and how readily it gives way."""
    widest, inward = radii[POINTS // 2], -1 if tip else 1
    if depth_at(depths, line[tip + inward]) >= radii[tip + inward] + 0.25 * widest:
        return 0.0, 1 / HIDDEN_TIP_PULL
    outward, reach = heading_at(line, tip) * -inward, -spacing
    while reach < widest and depth_at(depths, line[tip] + outward * reach) > -EDGE_PX / 2:
        reach += 0.25
    return reach, 1.0


@inner
def _solve_stiffly(pulls: Points, weights: Reals, band: Reals) -> None:
    """Solves (stiffness + diag(weights)) line = pulls, in place."""
    for i in range(POINTS):
        for k in range(BAND + 1):
            band[i, k] = STIFFNESS[i, k]
    for i in range(POINTS):
        band[i, 0] = 1 / (band[i, 0] + weights[i])
        for k in range(1, min(BAND + 1, POINTS - i)):
            share = band[i, k] * band[i, 0]
            pulls[i + k] -= pulls[i] * share
            for further in range(k, BAND + 1):
                band[i + k, further - k] -= band[i, further] * share
    for i in range(POINTS - 1, -1, -1):
        for k in range(1, min(BAND + 1, POINTS - i)):
            pulls[i] -= pulls[i + k] * band[i, k]
        pulls[i] *= band[i, 0]


@compiled
def misfit(depths: Depths, line: Points, radii: Reals) -> tuple[float, float, float, complex]:
    """The area of mask left bare, of body off the mask, and of mask under the body, with its centroid."""
    rows, columns = depths.shape
    inside = np.zeros((rows, columns + LANES), np.float32)  # how far inside the body, from a margin round it
    margin = 2 * EDGE_PX
    for half in range(2 * POINTS - 1):
        low, high = half // 2, (half + 1) // 2
        centre, reach = (line[low] + line[high]) * 0.5, (radii[low] + radii[high]) / 2 + margin
        left, right = max(int(centre.real - reach) + 1, 0), min(int(centre.real + reach) + 1, columns)
        for y in range(max(int(centre.imag - reach) + 1, 0), min(int(centre.imag + reach) + 1, rows)):
            down = np.float32((y - centre.imag) ** 2)
            for first in range(left, right, LANES):
                for lane in range(LANES):
                    at = np.uint64(first) + np.uint64(lane)
                    across = np.float32(first - centre.real) + np.float32(lane)
                    inside[y, at] = max(inside[y, at], np.float32(reach) - math.sqrt(across * across + down))
    bare = off = under = sum_x = sum_y = 0.0
    for i in range(POINTS):  # a tip that sticks out has little area, but is as wrong as a flank
        off += max(-depth_at(depths, line[i]) - EDGE_PX, 0.0) * radii[POINTS // 2]
    for y in range(rows):
        for x in range(columns):
            is_mask = depths[y, x] > 0
            share = is_mask * min(inside[y, x] / (margin - EDGE_PX), 1.0)
            bare, under, sum_x, sum_y = (
                bare + is_mask - share,
                under + share,
                sum_x + x * share,
                sum_y + y * share,
            )
            off += (1 - is_mask) * min(max(inside[y, x] - margin, 0.0) / (2 * EDGE_PX), 1.0)
    return bare, off, under, complex(sum_x, sum_y) * (1 / (under + 1e-9))


@compiled
def bending(line: Points) -> float:
    """About the sum of the squares of its turns, in radians."""
    total = 0.0
    for i in range(1, POINTS - 1):
        total += size(unit(line[i + 1] - line[i]) - unit(line[i] - line[i - 1])) ** 2
    return total


@compiled
def touches_itself(line: Points, radii: Reals) -> bool:
    apart = (
        int(3.5 * radii[POINTS // 2] / size(line[1] - line[0])) + 1
    )  # further than the two sides of a bend
    for i in range(POINTS):
        for j in range(i + apart, POINTS):
            if size(line[i] - line[j]) < radii[i] + radii[j] + EDGE_PX:
                return True
    return False
