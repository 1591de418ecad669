"""Chooses one of the possible midlines in each frame, so that each follows from the one before."""

from itertools import accumulate, pairwise, product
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
    lines = np.array([line for frame in frames for line in frame.lines])
    spans = list(pairwise(accumulate((len(frame.lines) for frame in frames), initial=0)))
    pairs = [pair for before, after in pairwise(spans) for pair in product(range(*before), range(*after))]
    before, after = np.array(pairs, np.intp).reshape(-1, 2).T.copy()
    time_s = np.array([frame.time_s for frame in frames for _ in frame.lines])
    costs = CHANGE_WEIGHT * following(lines, before, after, time_s[after] - time_s[before], False)[0]
    own = [np.array(frame.costs) for frame in frames]
    changes, done = [], 0
    for first, second in pairwise(own):
        changes.append(costs[done : done + len(first) * len(second)].reshape(len(first), -1))
        done += changes[-1].size
    up_to = _cheapest(own, changes)
    on_from = _cheapest(own[::-1], [change.T for change in reversed(changes)])[::-1]
    return [
        _best(lines[slice(*span)], earlier + later - cost)
        for span, earlier, later, cost in zip(spans, up_to, on_from, own, strict=True)
    ]


def _cheapest(own: list[Reals], changes: list[Reals]) -> list[Reals]:
    """The least cost of all frames so far, for each line that the last may have."""
    totals = own[:1]
    for costs, change in zip(own[1:], changes, strict=True):
        totals.append(costs + (totals[-1][:, None] + change).min(axis=0))
    return totals


def _best(lines: Points, totals: Reals) -> tuple[int, float]:
    best, *rivals = totals.argsort(kind="stable").tolist()
    apart_px = OTHER_LENGTHS * length_of(lines[best])
    for rival in rivals:
        if distinct(np.array([lines[best], lines[best, ::-1], lines[rival]]), apart_px)[-1]:
            return best, float(totals[rival] - totals[best])
    return best, np.inf
