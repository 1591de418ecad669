"""Tells ids, dates and codes for the label by their values, under a name that does not give them away."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

import numpy as np

from tracker.analysis.track import Reals

DATE_NUMBER = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(\d{4}|\d{6})?")
# With fewer rows, measurements may well fall into these patterns by chance.
FEWEST_ROWS, FEWEST_IN_A_LABEL, FEWEST_TO_COUNT_FROM_ANYWHERE = 8, 3, 5
FEWEST_TO_RISE_IN_STEPS = 16  # as the numbers of plates do

Parts = list[list[float]]  # the values of each label


def why_not_measured(cells: Sequence[str], values: Reals, labels: Sequence[str]) -> str | None:
    if not _are_whole(values):
        return None
    known = np.isfinite(values)
    numbers, parts = values[known].tolist(), _by_label(values, labels)
    if all(DATE_NUMBER.fullmatch(f"{value:.0f}") for value in numbers):
        return "its values are dates"
    if any(re.fullmatch(r"0\d+", cell) for cell in cells):
        return "its values are ids, with leading zeros"
    if len(numbers) < FEWEST_ROWS:
        return None
    if _counts(numbers) or _counts_in_each(parts):
        return "its values count the rows"
    if len(parts) < 2 or _mean_size(parts) < FEWEST_IN_A_LABEL or min(numbers) == max(numbers):
        return None
    if all(min(part) == max(part) for part in parts):
        return "it has one value for each label, like a code"
    # In a table that is sorted by a measurement, the labels are mixed.
    blocks = len(list(groupby(np.asarray(labels)[known])))
    is_varied = all(min(part) < max(part) for part in parts) and (
        len(set(numbers)) == len(numbers) or len(numbers) >= FEWEST_TO_RISE_IN_STEPS
    )
    if is_varied and numbers == sorted(numbers) and FEWEST_IN_A_LABEL * blocks <= len(numbers):
        return "its values only rise from row to row, like ids or times"
    return None


def may_be_ids(values: Reals, labels: Sequence[str]) -> bool:
    """All different, and each label has a range of its own. An area in pixels may be so too."""
    if not _are_whole(values):
        return False
    parts, numbers = sorted(_by_label(values, labels), key=min), values[np.isfinite(values)]
    is_enough = len(parts) > 1 and len(numbers) >= FEWEST_ROWS and _mean_size(parts) >= FEWEST_IN_A_LABEL
    return (
        is_enough and len(set(numbers)) == len(numbers) and all(max(a) < min(b) for a, b in pairwise(parts))
    )


def _are_whole(values: Reals) -> bool:
    numbers = values[np.isfinite(values)]
    return len(numbers) > 0 and not (numbers % 1).any()


def _by_label(values: Reals, labels: Sequence[str]) -> Parts:
    known, parts = np.isfinite(values), dict[str, list[float]]()
    for label, value in zip(np.asarray(labels)[known].tolist(), values[known].tolist(), strict=True):
        parts.setdefault(label, []).append(value)
    return list(parts.values())


def _mean_size(parts: Parts) -> float:
    return sum(map(len, parts)) / len(parts)


def _counts_in_each(parts: Parts) -> bool:
    """From 0 or 1, or from anywhere, as in 101, 102, … 201, 202."""
    fewest = FEWEST_IN_A_LABEL if all(min(part) <= 1 for part in parts) else FEWEST_TO_COUNT_FROM_ANYWHERE
    return _mean_size(parts) >= fewest and all(map(_counts, parts))


def _counts(values: list[float]) -> bool:
    """In any order, and with a few rows deleted since."""
    return len(set(values)) == len(values) and max(values) - min(values) < len(values) + len(values) // 6
