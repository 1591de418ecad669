"""A closed ring shows no tip, but its pale head and dark gut say how far round it the body lies."""

import math
from typing import NamedTuple

import numpy as np

from tracker.analysis.compiling import compiled
from tracker.analysis.track import POINTS, Points, Reals

# In points.
LONGEST_OVERLAP, WIDEST_GAP = 16, 3  # between the head and the other end
NECK, HIDDEN_OVERLAP = 9, 3  # the comparison starts this far before the ends part, or at the neck
RIVAL_POINTS, RIVAL_MISFITS = 4, 1.5  # a place this far round must fit this many times worse
LEAST_LIKENESS = 0.75  # the correlation of the ring's brightness with the usual body's


class Slide(NamedTuple):
    points: float  # how far, either way
    line: Points


def slide_round(line: Points, brightness: Reals, usual: Reals) -> Slide | None:
    """To where the brightness along a ring puts the body. None if it is no ring, or does not say."""
    gaps = np.abs(line[-LONGEST_OVERLAP:] - line[0])
    nearest = int(gaps.argmin())
    if gaps[nearest] > WIDEST_GAP * abs(line[1] - line[0]):
        return None
    lap = POINTS - LONGEST_OVERLAP + nearest
    first = (POINTS - lap) // 2  # of those once round, which leave out as much of each end
    misfits, the_other_way = _misfits(brightness[first : first + lap], usual).tolist()
    best = misfits.index(min(misfits))
    misfits = misfits[best:] + misfits[:best]
    if misfits[0] > min(1 - LEAST_LIKENESS, min(misfits[RIVAL_POINTS : 1 - RIVAL_POINTS]) / RIVAL_MISFITS):
        return None
    if misfits[0] > min(the_other_way):  # both ends are pale, so a body that lies the wrong way fits too
        return None
    ahead, behind = misfits[1] - misfits[0], misfits[-1] - misfits[0]
    points = best + (behind - ahead) / (2 * (behind + ahead) + 1e-9)
    whole, share = divmod(points, 1)
    slid = line[first + (np.arange(POINTS + 1) + (int(whole) - first)) % lap]
    return Slide(abs(min(points, lap - points)), slid[:-1] * (1 - share) + slid[1:] * share)


@compiled
def _misfits(seen: Reals, usual: Reals) -> Reals:
    """1 − the correlation of one lap with the usual body, for each slide towards the tail. A row each way."""
    lap = len(seen)
    start = min(max(POINTS - lap - HIDDEN_OVERLAP, 0), NECK)
    count, misfits = lap - start, np.empty((2, lap))
    for way in range(2):
        for slide in range(lap):
            x = y = xx = yy = xy = 0.0
            for i in range(start, lap):
                at = i - (POINTS - lap) // 2 + slide
                at -= lap * (at >= lap)
                here = seen[-1 - at if way else at]
                x, xx, xy = x + here, xx + here * here, xy + here * usual[i]
                y, yy = y + usual[i], yy + usual[i] * usual[i]
            spread = math.sqrt(abs((xx - x * x / count) * (yy - y * y / count)) + 1e-12)
            misfits[way, slide] = 1 - (xy - x * y / count) / spread
    return misfits
