"""Lets a rough midline of known widths settle into a mask, and says how well it then fits."""

import numpy as np

from tracker.analysis.posture.compiling import compiled, inner
from tracker.analysis.posture.curves import heading_at, length_of, resampled, size, unit
from tracker.analysis.posture.search import Depths, depth_at
from tracker.analysis.track import POINTS, Points, Reals

ROUNDS = 6
INERTIA = 0.2  # against the pull of one point of the outline
STRAY_RADII = 0.4  # a point of the outline this far from the body's pulls half as hard
LENGTH_PULL, HIDDEN_TIP_PULL = 0.25, 0.01  # against that of a free tip
EDGE_PX = 0.6  # by which the mask and the body may differ for nothing

_JERK, _BEND = np.diff(np.eye(POINTS), 3, axis=0), np.diff(np.eye(POINTS), 2, axis=0)
STIFFNESS = 6 * _JERK.T @ _JERK + 0.3 * _BEND.T @ _BEND
BAND = 3


@compiled
def settled(depths: Depths, outline: Points, line: Points, length_px: float, radii: Reals) -> Points:
    """Each point of the outline pulls the side of the body that is nearest to it."""
    widest = radii[POINTS // 2]
    for _ in range(ROUNDS):
        line = resampled(_with_tips_placed(depths, resampled(line), length_px, radii))
        pulls, weights = np.zeros(POINTS, np.complex128), np.zeros(POINTS)
        for point in outline:
            nearest, gap = 0, 1e9
            for i in range(0, POINTS, 2):
                if size(point - line[i]) - radii[i] < gap:
                    nearest, gap = i, size(point - line[i]) - radii[i]
            for i in (max(nearest - 1, 0), min(nearest + 1, POINTS - 1)):
                if size(point - line[i]) - radii[i] < gap:
                    nearest, gap = i, size(point - line[i]) - radii[i]
            if 0 < nearest < POINTS - 1:
                heading = heading_at(line, nearest)
                aside = ((point - line[nearest]) * heading.conjugate()).imag
                shift = aside - radii[nearest] if aside > 0 else aside + radii[nearest]
                weight = 1 / (1 + (shift / (STRAY_RADII * widest)) ** 2)
                pulls[nearest] += heading * 1j * (shift * weight)
                weights[nearest] += weight
        for i in range(POINTS):
            weights[i] += INERTIA
            pulls[i] += line[i] * weights[i]
        line = _stiffly(pulls, weights)
    return resampled(_with_tips_placed(depths, resampled(line), length_px, radii))


@inner
def _with_tips_placed(depths: Depths, line: Points, length_px: float, radii: Reals) -> Points:
    """A free tip goes to the outline. A hidden one takes up what is left of the length."""
    widest, spacing = radii[POINTS // 2], length_of(line) / (POINTS - 1)
    wishes, gives = np.zeros(2), np.zeros(2)
    for end in range(2):
        tip, inward = end * (POINTS - 1), 1 - 2 * end
        outward, reach = heading_at(line, tip) * -inward, -spacing
        while reach < widest and depth_at(depths, line[tip] + outward * reach) > -EDGE_PX / 2:
            reach += 0.25
        is_free = depth_at(depths, line[tip + inward]) < radii[tip + inward] + 0.25 * widest
        wishes[end], gives[end] = (reach, 1.0) if is_free else (0.0, 1 / HIDDEN_TIP_PULL)
    lack = (length_px - length_of(line) - wishes[0] - wishes[1]) / (gives[0] + gives[1] + 1 / LENGTH_PULL)
    for end in range(2):
        tip = end * (POINTS - 1)
        shift = min(max(wishes[end] + lack * gives[end], -0.95 * spacing), 1.5 * spacing)
        line[tip] += heading_at(line, tip) * (shift * (2 * end - 1))
    return line


@inner
def _stiffly(pulls: Points, weights: Reals) -> Points:
    """Solves (STIFFNESS + diag(weights)) line = pulls, in place."""
    matrix = STIFFNESS.copy()
    for i in range(POINTS):
        matrix[i, i] += weights[i]
        for row in range(i + 1, min(i + BAND + 1, POINTS)):
            share = matrix[row, i] / matrix[i, i]
            pulls[row] -= pulls[i] * share
            for column in range(i, min(i + BAND + 1, POINTS)):
                matrix[row, column] -= matrix[i, column] * share
    for i in range(POINTS - 1, -1, -1):
        for column in range(i + 1, min(i + BAND + 1, POINTS)):
            pulls[i] -= pulls[column] * matrix[i, column]
        pulls[i] *= 1 / matrix[i, i]
    return pulls


@compiled
def misfit(depths: Depths, line: Points, radii: Reals) -> tuple[float, float, float, complex]:
    """The area of mask left bare, of body off the mask, and of mask under the body, with its centroid."""
    rows, columns = depths.shape
    inside = np.zeros((rows, columns), np.float32)  # how far inside the body, from a margin round it
    margin = 2 * EDGE_PX
    for half in range(2 * POINTS - 1):
        low, high = half // 2, (half + 1) // 2
        centre, reach = (line[low] + line[high]) * 0.5, (radii[low] + radii[high]) / 2 + margin
        for y in range(max(int(centre.imag - reach) + 1, 0), min(int(centre.imag + reach) + 1, rows)):
            for x in range(max(int(centre.real - reach) + 1, 0), min(int(centre.real + reach) + 1, columns)):
                inside[y, x] = max(inside[y, x], reach - size(complex(x, y) - centre))
    bare = off = under = 0.0
    for i in range(POINTS):  # a tip that sticks out has little area, but is as wrong as a flank
        off += max(-depth_at(depths, line[i]) - EDGE_PX, 0.0) * radii[POINTS // 2]
    total = 0j
    for y in range(rows):
        for x in range(columns):
            if depths[y, x] > 0:
                share = min(inside[y, x] / (margin - EDGE_PX), 1.0)
                bare, under, total = bare + 1 - share, under + share, total + complex(x, y) * share
            elif inside[y, x] > margin:
                off += min((inside[y, x] - margin) / (2 * EDGE_PX), 1.0)
    return bare, off, under, total * (1 / (under + 1e-9))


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
