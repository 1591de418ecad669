"""Turns the columns that may be features into numbers, and finds the rows that are no recording."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from drivers.errors import InputError
from tracker.analysis.tables.layout import Grid
from tracker.analysis.tables.numbers import first_ambiguous, is_text, marks_shown, numbers_of
from tracker.analysis.track import Flags, Reals

SUMMARY = re.compile(r"(.+ )?(mean|(sub)?totals?|sum|summe|mittelwert|moyenne|st\.? ?d\.? ?ev\.?):?", re.I)
# These could be names too, so they count as a summary only once, and beside another or at the foot.
RARE_SUMMARY = re.compile(r"((.+ )?(average|avg|median)|sd|std|sem?|min|max|count|n):?", re.I)


def numbers_in(grid: Grid, names: Sequence[str], where: str) -> dict[str, Reals]:
    """A cell such as 1,234 is read as its column's other cells are, or else as the table's."""
    shown = {name: _marks(grid, name) for name in names}
    in_table = {mark for _, for_others in shown.values() for mark in for_others}
    numbers = {}
    for name in names:
        cells, marks = grid.columns[name], shown[name][0] or in_table
        # A point is a decimal point unless something speaks for commas.
        doubtful = ".," if "," in marks or grid.separator == ";" else ","
        if len(marks) != 1 and (index := first_ambiguous(cells, doubtful)) is not None:
            raise InputError(
                f"{where}, row {grid.row_numbers[index]}, column '{name}': {cells[index]} may have decimals "
                "or thousands. Save the numbers with one decimal mark and no thousands separators, or as "
                "numbers in an .xlsx file."
            )
        numbers[name] = numbers_of(cells, "," if marks == {","} else ".")
    return numbers


def stray_text(cells: Sequence[str], values: Reals, kept: Flags) -> list[int]:
    return [index for index in np.flatnonzero(np.isnan(values) & kept).tolist() if is_text(cells[index])]


def summary_rows(grid: Grid, labels: Sequence[str]) -> Flags:
    """Those that users add, such as Mean. They say so in the label, or else in the first cell."""
    titles = [
        label or next(cells[index] for cells in grid.columns.values() if cells[index])
        for index, label in enumerate(labels)
    ]
    counts = Counter(titles)
    plain = np.array([bool(SUMMARY.fullmatch(title)) for title in titles])
    rare = np.array([counts[title] == 1 and bool(RARE_SUMMARY.fullmatch(title)) for title in titles])
    is_at_the_foot = np.logical_and.accumulate(rare[::-1])[::-1] & (len(counts) < len(titles))
    return np.asarray(plain | (rare if plain.any() else is_at_the_foot))


def _marks(grid: Grid, name: str) -> tuple[set[str], set[str]]:
    """For the column itself, and for others. A workbook's stored numbers say nothing about its text."""
    cells = grid.columns[name]
    shown = marks_shown(cells)
    if grid.separator:
        return shown, shown
    with_commas = [cell for cell in cells if "," in cell]
    typed = marks_shown(with_commas)
    return (shown if typed or not with_commas else set()), typed
