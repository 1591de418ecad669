"""Lets a rough midline of known widths settle into a mask, and says how well it then fits."""

import math

import numpy as np

from tracker.analysis.compiling import compiled, inner
from tracker.analysis.posture.curves import heading_at, length_of, resampled, scaled, size, squared, unit
from tracker.analysis.posture.filters import Singles, value_at
from tracker.analysis.posture.pixels import Whole
from tracker.analysis.track import POINTS, Points, Reals

ROUNDS, SETTLED_PX = 6, 0.3  # it stops sooner once a round moves no point further than this
INERTIA = 0.2  # against the pull of one point of the outline
STRAY_RADII = 0.4  # a point of the outline this far from the body's pulls half as hard
LENGTH_PULL, HIDDEN_TIP_PULL = 0.25, 0.01  # against that of a free tip
EDGE_PX = 0.6  # by which the mask and the body may differ for nothing

_JERK, _BEND = np.diff(np.eye(POINTS), 3, axis=0), np.diff(np.eye(POINTS), 2, axis=0)
_MATRIX, BAND = 6 * _JERK.T @ _JERK + 0.3 * _BEND.T @ _BEND, 3
STIFFNESS = np.column_stack([np.pad(_MATRIX.diagonal(k), (0, k)) for k in range(BAND + 1)])
NONE, HALF, ALL = np.float32(0), np.float32(0.5), np.float32(1)  # a plain number would double the precision
LANES = 8  # numbers that the processor takes at once


@compiled
def settled(depths: Singles, outline: Points, line: Points, length_px: float, radii: Reals) -> Points:
    """Each point of the outline pulls the side of the body that is nearest to it."""
    per_stray, padded = 1 / (STRAY_RADII * radii[POINTS // 2]), (len(outline) // LANES + 1) * LANES
    xs, ys = np.empty(padded, np.float32), np.empty(padded, np.float32)
    for k in range(padded):
        point = outline[min(k, len(outline) - 1)]
        xs[k], ys[k] = point.real, point.imag
    nearests, band, weights = np.empty(padded, np.int32), np.empty(STIFFNESS.shape), np.empty(POINTS)
    sideways, pulls = np.empty(POINTS, np.complex128), np.empty(POINTS, np.complex128)
    moved_px = 1e9
    for done in range(ROUNDS + 1):
        line = resampled(line)
        moved_px += _place_tips(depths, line, length_px, radii)
        line = resampled(line)
        if done == ROUNDS or moved_px < SETTLED_PX:
            break
        for i in range(POINTS):
            sideways[i], pulls[i], weights[i] = heading_at(line, i) * 1j, line[i] * INERTIA, INERTIA
        _find_nearest(xs, ys, line, radii, nearests)
        for k in range(len(outline)):
            i = nearests[k]
            if 0 < i < POINTS - 1:
                aside = ((outline[k] - line[i]) * sideways[i].conjugate()).real
                shift = aside - math.copysign(radii[i], aside)
                weight = 1 / (1 + shift * per_stray * shift * per_stray)
                pulls[i] += scaled(line[i] + scaled(sideways[i], shift), weight)
                weights[i] += weight
        _solve_stiffly(pulls, weights, band)
        moved_px = 0.0
        for i in range(POINTS):
            moved_px, line[i] = max(moved_px, size(pulls[i] - line[i])), pulls[i]
    return line


@inner
def _find_nearest(xs: Singles, ys: Singles, line: Points, radii: Reals, nearests: Whole) -> None:
    """The first pass vectorises, since one number holds both a gap and, in its lowest 6 bits, the point."""
    for k in range(len(xs)):
        nearests[k] = 1 << 30
    for i in range(0, POINTS, 2):
        x, y, radius = np.float32(line[i].real), np.float32(line[i].imag), np.float32(radii[i])
        for k in range(len(xs)):
            gap = math.sqrt((xs[k] - x) * (xs[k] - x) + (ys[k] - y) * (ys[k] - y)) - radius
            nearests[k] = min(nearests[k], np.int32(np.int32(gap * np.float32(4096)) << 6 | i))
    for k in range(len(xs)):  # the points that were left out
        even, least = nearests[k] & 63, 1e9
        for i in range(max(even - 1, 0), min(even + 2, POINTS)):
            gap = size(complex(xs[k], ys[k]) - line[i]) - radii[i]
            nearests[k], least = i if gap < least else nearests[k], min(gap, least)


@inner
def _place_tips(depths: Singles, line: Points, length_px: float, radii: Reals) -> float:
    """A free tip goes to the outline. A hidden one takes up what is left of the length.

    Returns how far the one that moved more went.
    """
    length = length_of(line)
    spacing = length / (POINTS - 1)
    head_wish, head_give = _wish(depths, line[0], line[1], radii[1], radii[POINTS // 2], spacing)
    tail_wish, tail_give = _wish(depths, line[-1], line[-2], radii[-2], radii[POINTS // 2], spacing)
    lack = (length_px - length - head_wish - tail_wish) / (head_give + tail_give + 1 / LENGTH_PULL)
    head_shift = min(max(head_wish + lack * head_give, -0.95 * spacing), 1.5 * spacing)
    tail_shift = min(max(tail_wish + lack * tail_give, -0.95 * spacing), 1.5 * spacing)
    line[0] += unit(line[0] - line[1]) * head_shift
    line[-1] += unit(line[-1] - line[-2]) * tail_shift
    return max(abs(head_shift), abs(tail_shift))


@inner
def _wish(
    depths: Singles, tip: complex, neck: complex, radius: float, widest: float, spacing: float
) -> tuple[float, float]:
    """How far out this tip would go, and how readily it gives way."""
    if value_at(depths, neck) >= radius + 0.25 * widest:
        return 0.0, 1 / HIDDEN_TIP_PULL
    outward, reach = unit(tip - neck), -spacing
    while reach < widest and value_at(depths, tip + outward * reach) > -EDGE_PX / 2:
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
            pulls[i + k] -= scaled(pulls[i], share)
            for further in range(k, BAND + 1):
                band[i + k, further - k] -= band[i, further] * share
    for i in range(POINTS - 1, -1, -1):
        for k in range(1, min(BAND + 1, POINTS - i)):
            pulls[i] -= scaled(pulls[i + k], band[i, k])
        pulls[i] = scaled(pulls[i], band[i, 0])


@compiled
def misfit(depths: Singles, line: Points, radii: Reals) -> tuple[float, float, complex]:
    """The area in which the body and the mask differ; that of the mask under the body, and its centroid."""
    rows, columns = depths.shape
    inside = np.zeros((rows, columns + LANES), np.float32)  # how far inside the body, from a margin round it
    for half in range(2 * POINTS - 1):
        low, high = half // 2, (half + 1) // 2
        centre, reach = (line[low] + line[high]) * 0.5, (radii[low] + radii[high]) / 2 + 2 * EDGE_PX
        left, right = max(int(centre.real - reach) + 1, 0), min(int(centre.real + reach) + 1, columns)
        top, bottom = max(int(centre.imag - reach) + 1, 0), min(int(centre.imag + reach) + 1, rows)
        start, span = np.float32(left - centre.real), (right - left + LANES - 1) // LANES * LANES
        for y in range(top, bottom):
            down = np.float32(y - centre.imag)
            for x in range(span):
                at, across = (np.uint64(y), np.uint64(left) + np.uint64(x)), start + np.float32(np.int32(x))
                inside[at] = max(inside[at], np.float32(reach) - math.sqrt(across * across + down * down))
    wrong = under = sum_x = sum_y = NONE
    for y in range(rows):
        for x in range(columns):
            edges, is_mask = inside[y, x] * np.float32(1 / EDGE_PX), np.float32(depths[y, x] > 0)
            share, off = is_mask * min(edges, ALL), min(max(edges * HALF - ALL, NONE), ALL)
            wrong, under = wrong + is_mask - share + (ALL - is_mask) * off, under + share
            sum_x, sum_y = sum_x + np.float32(np.int32(x)) * share, sum_y + np.float32(y) * share
    beyond, area = 0.0, float(under) + 1e-9
    for point in line:  # a tip that sticks out has little area, but is as wrong as a flank
        beyond += max(-value_at(depths, point) - EDGE_PX, 0.0)
    return wrong + beyond * radii[POINTS // 2], area, complex(sum_x / area, sum_y / area)


@compiled
def bending(line: Points) -> float:
    """About the sum of the squares of its turns, in radians."""
    total = 0.0
    for i in range(1, POINTS - 1):
        total += squared(unit(line[i + 1] - line[i]) - unit(line[i] - line[i - 1]))
    return total


@compiled
def touches_itself(line: Points, radii: Reals) -> bool:
    """At points that are further apart along it than the two sides of a bend."""
    apart = int(3.5 * radii[POINTS // 2] / size(line[1] - line[0])) + 1
    for i in range(POINTS):
        for j in range(i + apart, POINTS):
            if size(line[i] - line[j]) < radii[i] + radii[j] + EDGE_PX:
                return True
    return False
