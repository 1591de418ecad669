"""Tells ids, dates and codes for the label by their values, under a name that does not give them away.

`labels` are numbers, equal for the rows of one label.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from tracker.analysis.track import Reals

DATE_NUMBER = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(\d{4}|\d{6})?")
MOST_DECIMALS = 3  # of an id such as 2.07
# With fewer rows, measurements may well fall into these patterns by chance.
FEWEST_ROWS, FEWEST_IN_A_LABEL, FEWEST_TO_COUNT_FROM_ANYWHERE = 8, 3, 5
FEWEST_TO_RISE_IN_STEPS = 16  # as the numbers of plates do

type Labels = NDArray[np.intp]


def why_not_measured(cells: Sequence[str], values: Reals, labels: Labels) -> str | None:
    numbers, labels = values[np.isfinite(values)], labels[np.isfinite(values)]
    if _are_whole(numbers):
        if all(DATE_NUMBER.fullmatch(f"{number:.0f}") for number in numbers):
            return "its values are dates"
        if any(re.fullmatch(r"0\d+", cell) for cell in cells):
            return "its values are ids, with leading zeros"
    if len(numbers) < FEWEST_ROWS:
        return None
    parts = _by_label(numbers, labels)
    if _count_rows(numbers, parts):
        return "its values count the rows"
    if not _are_enough(parts) or numbers.min() == numbers.max():
        return None
    if all(part.min() == part.max() for part in parts):
        return "it has one value for each label, like a code"
    if _rise_in_blocks(numbers, labels, parts):
        return "its values only rise from row to row, like ids or times"
    return None


def may_be_ids(values: Reals, labels: Labels) -> bool:
    """Whole and all different, and each label has a range of its own. An area in pixels may be so too."""
    numbers, labels = values[np.isfinite(values)], labels[np.isfinite(values)]
    if len(numbers) < FEWEST_ROWS or not _are_whole(numbers) or not _are_distinct(numbers):
        return False
    parts = sorted(_by_label(numbers, labels), key=np.min)
    return _are_enough(parts) and all(lower.max() < upper.min() for lower, upper in pairwise(parts))


def _count_rows(numbers: Reals, parts: list[Reals]) -> bool:
    """Overall, or within each label: from 0 or 1, or from anywhere, as in 101, 102, … 201, 202."""
    decimals = next((n for n in range(MOST_DECIMALS + 1) if _are_rounded(numbers, n)), None)
    if decimals is None:
        return False
    step = 10.0**-decimals

    def counts(part: Reals) -> bool:
        """In any order, and with a few rows deleted since."""
        return _are_distinct(part) and float(np.ptp(part)) < step * (len(part) + len(part) // 6 - 0.5)

    is_from_the_start = all(part.min() <= step for part in parts)
    fewest = FEWEST_IN_A_LABEL if is_from_the_start else FEWEST_TO_COUNT_FROM_ANYWHERE
    return counts(numbers) or (len(numbers) >= fewest * len(parts) and all(map(counts, parts)))


def _rise_in_blocks(numbers: Reals, labels: Labels, parts: list[Reals]) -> bool:
    """A table that is sorted by a measurement has its labels mixed. With decimals, any mixing will do."""
    blocks = 1 + np.count_nonzero(np.diff(labels))
    return bool(
        (numbers[1:] >= numbers[:-1]).all()
        and blocks <= (len(numbers) / FEWEST_IN_A_LABEL if _are_whole(numbers) else len(parts))
        and all(part.min() < part.max() for part in parts)
        and (_are_distinct(numbers) or len(numbers) >= FEWEST_TO_RISE_IN_STEPS)
    )


def _by_label(numbers: Reals, labels: Labels) -> list[Reals]:
    order = np.argsort(labels, kind="stable")
    return np.split(numbers[order], 1 + np.flatnonzero(np.diff(labels[order])))


def _are_enough(parts: list[Reals]) -> bool:
    return len(parts) > 1 and sum(map(len, parts)) >= FEWEST_IN_A_LABEL * len(parts)


def _are_whole(numbers: Reals) -> bool:
    return len(numbers) > 0 and _are_rounded(numbers, 0)


def _are_rounded(numbers: Reals, decimals: int) -> bool:
    with np.errstate(over="ignore"):
        return bool((numbers.round(decimals) == numbers).all())


def _are_distinct(numbers: Reals) -> bool:
    return len(np.unique(numbers)) == len(numbers)
