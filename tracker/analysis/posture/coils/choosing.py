"""Chooses one of the possible midlines in each frame, so that each follows from the one before."""

from typing import NamedTuple

import numpy as np

from tracker.analysis.posture.curves import distinct, length_of
from tracker.analysis.posture.linking import following
from tracker.analysis.track import Points, Reals

CHANGE_WEIGHT = 2.5  # a mask errs alike in many frames running, which would outweigh one impossible jump
MOST_LEADERS, LEADER_COST = 4, 10  # more than the best
OTHER_LENGTHS = 0.05  # a midline whose points are this far off on average, either way round, is another


class Options(NamedTuple):
    time_s: float
    lines: list[Points]
    costs: list[float]


class Chooser:
    """Takes the frames one at a time, in their order."""

    def __init__(self) -> None:
        self._frames: dict[int, Options] = {}
        self._changes: list[Reals] = []
        self._up_to: list[Reals] = []  # the least cost of all frames so far, for each line of a frame

    def add(self, row: int, frame: Options) -> None:
        totals = np.array(frame.costs, float)
        if self._frames:
            self._changes.append(_changes(next(reversed(self._frames.values())), frame))
            totals += (self._up_to[-1][:, None] + self._changes[-1]).min(axis=0)
        self._frames[row] = frame
        self._up_to.append(totals)

    def leaders(self) -> list[int]:
        """The lines of the last frame that follow best from all before it."""
        totals = self._up_to[-1].tolist()
        best = sorted(range(len(totals)), key=totals.__getitem__)[:MOST_LEADERS]
        return [index for index in best if totals[index] < totals[best[0]] + LEADER_COST]

    def choices(self) -> dict[int, tuple[int, float]]:
        """For each row the best line, and how much more the best sequence through another one costs."""
        choices: dict[int, tuple[int, float]] = {}
        on_from = np.zeros(1)
        for index, (row, frame) in reversed(list(enumerate(self._frames.items()))):
            choices[row] = _best(frame.lines, self._up_to[index] + on_from)
            if index:
                on_from = (self._changes[index - 1] + (on_from + frame.costs)).min(axis=1)
        return choices


def _changes(before: Options, after: Options) -> Reals:
    """The cost from each line of one frame to each of the next."""
    rows, columns = len(before.lines), len(after.lines)
    first, second = np.divmod(np.arange(rows * columns), columns)
    gaps_s = np.full(rows * columns, after.time_s - before.time_s)
    costs, _ = following(np.array(before.lines + after.lines), first, rows + second, gaps_s, False)
    return CHANGE_WEIGHT * costs.reshape(rows, columns)


def _best(lines: list[Points], totals: Reals) -> tuple[int, float]:
    best, *rivals = totals.argsort(kind="stable").tolist()
    apart_px = OTHER_LENGTHS * length_of(lines[best])
    for rival in rivals:
        if distinct(np.array([lines[best], lines[best][::-1], lines[rival]]), apart_px)[-1]:
            return best, float(totals[rival] - totals[best])
    return best, np.inf
