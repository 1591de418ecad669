"""How well one midline follows from another. Only shapes are compared, so the stage need not be known."""

import math

import numpy as np

from tracker.analysis.compiling import compiled
from tracker.analysis.posture.curves import length_of, squared
from tracker.analysis.posture.postures import Rows
from tracker.analysis.track import POINTS, Points, Reals

LONGEST_SLIDE = 18  # points; an escaping worm slides a third of its length in half a second
STILL_LENGTHS, LENGTHS_PER_ROOT_S = 0.008, 0.03  # how far a shape strays, apart from sliding
STILL_POINTS, POINTS_PER_S = 1.5, 14  # how far it slides
SURPRISE = 4  # the cost of a change that is far too large grows as this × its logarithm


@compiled
def following(
    lines: Points, before: Rows, after: Rows, gaps_s: Reals, is_turned: bool
) -> tuple[Reals, Reals]:
    """For these pairs of rows, the cost of the change, and how far the body slid towards its first point.

    The slide is in lengths. `is_turned` takes the later line from its other end.
    """
    costs, slides = np.empty(len(gaps_s)), np.empty(len(gaps_s))
    later, by_slide = np.empty(POINTS, np.complex128), np.empty(2 * LONGEST_SLIDE + 1)
    for pair in range(len(gaps_s)):
        earlier = lines[before[pair]]
        for i in range(POINTS):
            later[i] = lines[after[pair], POINTS - 1 - i if is_turned else i]
        stray = (STILL_LENGTHS + LENGTHS_PER_ROOT_S * math.sqrt(gaps_s[pair])) * length_of(earlier)
        usual_slide = STILL_POINTS + POINTS_PER_S * gaps_s[pair]
        reach, best = min(int(3 * usual_slide), LONGEST_SLIDE), 0
        for index in range(2 * reach + 1):
            slide = index - reach
            first, count = max(-slide, 0), POINTS - abs(slide)
            total, squares = 0j, 0.0
            for i in range(count):
                change = (
                    later[np.uint64(first + slide) + np.uint64(i)] - earlier[np.uint64(first) + np.uint64(i)]
                )
                total, squares = total + change, squares + squared(change)
            variance, haste = (squares - squared(total) / count) / count, slide / usual_slide
            by_slide[index] = variance / (stray * stray) + haste * haste / 2
            if by_slide[index] < by_slide[best]:
                best = index
        between = 0.0
        if 0 < best < 2 * reach:
            low, high = by_slide[best - 1] - by_slide[best], by_slide[best + 1] - by_slide[best]
            between = (low - high) / (2 * (low + high) + 1e-12)
        costs[pair] = SURPRISE * math.log1p(max(by_slide[best], 0.0) / 2)
        slides[pair] = (best - reach + between) / (POINTS - 1)
    return costs, slides
