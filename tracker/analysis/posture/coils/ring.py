"""A closed ring shows no tip, but its pale head and dark gut say how far round it the body lies."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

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
    gaps = np.abs(line[-LONGEST_OVERLAP:] - line[0]) / abs(line[1] - line[0])
    if gaps.min() > WIDEST_GAP:
        return None
    lap = POINTS - LONGEST_OVERLAP + int(gaps.argmin())
    ring = (POINTS - lap) // 2 + np.arange(lap)  # once round, leaving out as much of each end
    misfits, the_other_way = _misfits(brightness[ring], usual)
    best = int(misfits.argmin())
    misfits = np.concatenate([misfits[best:], misfits[:best]])
    if misfits[0] > min(1 - LEAST_LIKENESS, misfits[RIVAL_POINTS : 1 - RIVAL_POINTS].min() / RIVAL_MISFITS):
        return None
    if misfits[0] > the_other_way.min():  # both ends are pale, so a body that lies the wrong way fits too
        return None
    ahead, behind = misfits[[1, -1]] - misfits[0]
    points = best + (behind - ahead) / (2 * (behind + ahead) + 1e-9)
    return Slide(
        abs(min(points, lap - points)), np.interp(np.arange(POINTS) + points, ring, line[ring], period=lap)
    )


def _misfits(seen: Reals, usual: Reals) -> Reals:
    """1 − the correlation of one lap with the usual body, for each slide towards the tail. A row each way."""
    compared, slid = _slides(len(seen))
    seen, expected = seen[slid], usual[compared] - usual[compared].sum() / len(compared)
    spreads = (seen * seen).sum(axis=2) - seen.sum(axis=2) ** 2 / len(compared)
    return np.asarray(1 - seen @ expected / np.sqrt(np.abs(spreads) * (expected @ expected) + 1e-12))


@cache
def _slides(lap: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The points that are compared, and where each lies in the lap: for each way, and each slide."""
    compared = np.arange(min(max(POINTS - lap - HIDDEN_OVERLAP, 0), NECK), lap)
    slid = (compared - (POINTS - lap) // 2 + np.arange(lap)[:, None]) % lap
    return compared, np.stack([slid, lap - 1 - slid])
