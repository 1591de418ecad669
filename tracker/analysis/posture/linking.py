"""How well one midline follows from another. Only shapes are compared, so the stage need not be known."""

import math

import numpy as np

from tracker.analysis.compiling import compiled
from tracker.analysis.posture.curves import length_of
from tracker.analysis.track import POINTS, Points, Reals

LONGEST_SLIDE = 18  # points; an escaping worm slides a third of its length in half a second
STILL_LENGTHS, LENGTHS_PER_ROOT_S = 0.008, 0.03  # how far a shape strays, apart from sliding
STILL_POINTS, POINTS_PER_S = 1.5, 14  # how far it slides
SURPRISE = 4  # the cost of a change that is far too large grows as this × its logarithm


@compiled
def following(before: Points, after: Points, gap_s: float) -> tuple[float, float]:
    """The cost of the change, and how far the body slid towards its first point, in lengths."""
    stray = (STILL_LENGTHS + LENGTHS_PER_ROOT_S * math.sqrt(gap_s)) * length_of(before)
    usual_slide = STILL_POINTS + POINTS_PER_S * gap_s
    reach = min(int(3 * usual_slide), LONGEST_SLIDE)
    costs, best = np.empty(2 * reach + 1), 0
    for index in range(2 * reach + 1):
        slide = index - reach
        first, count = max(-slide, 0), POINTS - abs(slide)
        x = y = squares = 0.0
        for i in range(count):
            change = after[np.uint64(first + slide) + np.uint64(i)] - before[np.uint64(first) + np.uint64(i)]
            x, y, squares = x + change.real, y + change.imag, squares + change.real**2 + change.imag**2
        variance = squares / count - (x * x + y * y) / count**2
        costs[index] = variance / stray**2 + (slide / usual_slide) ** 2 / 2
        if costs[index] < costs[best]:
            best = index
    between = 0.0
    if 0 < best < 2 * reach:
        low, high = costs[best - 1] - costs[best], costs[best + 1] - costs[best]
        between = (low - high) / (2 * (low + high) + 1e-12)
    return SURPRISE * math.log1p(max(costs[best], 0.0) / 2), (best - reach + between) / (POINTS - 1)


@compiled
def followings(before: Points, after: Points, gaps_s: Reals) -> tuple[Reals, Reals]:
    """`following`, for each row."""
    costs, slides = np.empty(len(gaps_s)), np.empty(len(gaps_s))
    for row in range(len(gaps_s)):
        costs[row], slides[row] = following(before[row], after[row], gaps_s[row])
    return costs, slides
