"""Chooses the columns that are features, and the rows that are recordings."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from drivers.errors import InputError
from tracker.analysis.features.table import FEATURES
from tracker.analysis.tables.columns import why_not_a_feature
from tracker.analysis.tables.disguised import may_be_ids, why_not_measured
from tracker.analysis.tables.layout import Grid
from tracker.analysis.tables.measures import numbers_in, stray_text, summary_rows
from tracker.analysis.tables.words import listed, rows_named
from tracker.analysis.track import Flags, Reals


class Choice(NamedTuple):
    rows: list[int]
    features: tuple[str, ...]
    values: Reals
    left_out: dict[str, str]
    notes: list[str]


def choose_features(
    grid: Grid, labels: Sequence[str], roles: dict[str, str], use: set[str], where: str
) -> Choice:
    """`roles` holds the columns that the user has given another job."""
    use = use | set(FEATURES)  # our own, whatever their values
    reasons = {
        name: roles.get(name) or (None if name in use else why_not_a_feature(name)) for name in grid.columns
    }
    numbers = numbers_in(grid, [name for name, reason in reasons.items() if not reason], where)
    is_summary = summary_rows(grid, labels)
    kept = _has_any(list(numbers.values()), len(labels)) & ~is_summary
    label_numbers = np.unique(labels, return_inverse=True)[1]
    strays = []
    for name, values in numbers.items():
        cells = grid.columns[name]
        stray = stray_text(cells, values, kept if kept.any() else ~kept)
        _check_formulas(grid, name, stray, where)
        if len(stray) > np.isfinite(values[kept]).sum():
            reasons[name] = "it holds text"
        elif name not in use:
            reasons[name] = why_not_measured(cells, np.where(kept, values, np.nan), label_numbers)
        if stray and not reasons[name]:
            strays += [f"{cells[row][:30]!r} (row {grid.row_numbers[row]}, {name})" for row in stray]
    features = tuple(name for name, reason in reasons.items() if not reason)
    left_out = {name: reason for name, reason in reasons.items() if reason}
    kept &= _has_any([numbers[name] for name in features], len(labels))
    if not kept.any():
        passed = listed([f"'{name[:60]}' ({reason})" for name, reason in left_out.items()]) or "none"
        raise InputError(
            f"{where} has no column of measurements. It needs a row for each worm and a column for each "
            f"feature, between commas, semicolons or tabs. Columns left out: {passed}."
        )
    notes = [f"Text in a column of numbers counts as missing: {listed(strays, 5)}."] if strays else []
    unsure = [name for name in features if name not in use and may_be_ids(numbers[name], label_numbers)]
    if unsure:
        notes.append(
            f"The whole numbers in {listed([repr(name) for name in unsure])} tell the labels apart by "
            "themselves. If they are ids, the results flatter: leave them out with --ignore."
        )
    for flags, what in ((is_summary, "a summary of other rows"), (~kept & ~is_summary, "no measurement")):
        if flags.any():
            notes.append(f"Left out {rows_named(np.array(grid.row_numbers)[flags].tolist())}: {what}.")
    values = np.column_stack([numbers[name] for name in features])[kept]
    return Choice(np.flatnonzero(kept).tolist(), features, values, left_out, notes)


def _has_any(columns: list[Reals], rows: int) -> Flags:
    return np.asarray(np.isfinite(np.reshape(columns, (-1, rows))).any(axis=0))


def _check_formulas(grid: Grid, name: str, stray: list[int], where: str) -> None:
    cells = grid.columns[name]
    row = next((row for row in stray if cells[row][0] == "=" and any(map(str.isdigit, cells[row]))), None)
    if row is not None:
        raise InputError(
            f"{where}, row {grid.row_numbers[row]}, column '{name}': the formula {cells[row][:40]} has no "
            "saved result. Open the file in a spreadsheet program and save it again."
        )
