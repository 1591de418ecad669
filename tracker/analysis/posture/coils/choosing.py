"""Chooses one of the possible midlines in each frame, so that each follows from the one before."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tracker.analysis.posture.curves import distinct, length_of
from tracker.analysis.posture.linking import following
from tracker.analysis.track import Points, Reals

CHANGE_WEIGHT = 2.5  # a mask errs alike in many frames running, which would outweigh one impossible jump
OTHER_LENGTHS = 0.05  # a midline whose points are this far off on average, either way round, is another


class Options(NamedTuple):
    time_s: float
    lines: list[Points]
    costs: list[float]


def choose(frames: list[Options]) -> list[tuple[int, float]]:
    """For each frame the best line, and how much more the best sequence through another one costs."""
    changes = [_changes(before, after) for before, after in pairwise(frames)]
    own = [np.array(frame.costs) for frame in frames]
    up_to = _cheapest(own, changes)
    on_from = _cheapest(own[::-1], [change.T for change in reversed(changes)])[::-1]
    return [
        _best(frame.lines, before + after - costs)
        for frame, before, after, costs in zip(frames, up_to, on_from, own, strict=True)
    ]


def _changes(before: Options, after: Options) -> Reals:
    """The cost from each line of one frame to each of the next."""
    rows, columns = len(before.lines), len(after.lines)
    first, second = np.divmod(np.arange(rows * columns), columns)
    gaps_s = np.full(rows * columns, after.time_s - before.time_s)
    costs, _ = following(np.array(before.lines + after.lines), first, rows + second, gaps_s, False)
    return CHANGE_WEIGHT * costs.reshape(rows, columns)


def _cheapest(own: list[Reals], changes: list[Reals]) -> list[Reals]:
    """The least cost of all frames so far, for each line that the last may have."""
    totals = own[:1]
    for costs, change in zip(own[1:], changes, strict=True):
        totals.append(costs + (totals[-1][:, None] + change).min(axis=0))
    return totals


def _best(lines: list[Points], totals: Reals) -> tuple[int, float]:
    best, *rivals = totals.argsort(kind="stable").tolist()
    apart_px = OTHER_LENGTHS * length_of(lines[best])
    for rival in rivals:
        if distinct(np.array([lines[best], lines[best][::-1], lines[rival]]), apart_px)[-1]:
            return best, float(totals[rival] - totals[best])
    return best, np.inf
