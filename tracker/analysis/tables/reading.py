"""Reads our table of features, or anyone's."""

import difflib
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from drivers.errors import InputError
from tracker.analysis.tables.choosing import choose_features
from tracker.analysis.tables.columns import (
    ANIMAL_COLUMNS,
    DAY_COLUMNS,
    FILE_COLUMNS,
    LABEL_COLUMNS,
    STRAIN_COLUMNS,
    WHEN,
    column_like,
    key_of,
    why_not_a_feature,
)
from tracker.analysis.tables.labels import one_spelling, text_of
from tracker.analysis.tables.layout import Grid
from tracker.analysis.tables.numbers import is_text
from tracker.analysis.tables.opening import grid_in
from tracker.analysis.tables.table import Table, Texts
from tracker.analysis.tables.words import listed

USUAL_LABEL = "strain"


def read_table(
    path: str | Path,
    label: str | None = USUAL_LABEL,
    group: str | None = None,
    *,
    use: Sequence[str] = (),
    ignore: Sequence[str] = (),
    sheet: str | None = None,
) -> Table:
    """`use` and `ignore` name columns that are features, or are not, whatever they look like.

    With `group=""`, the days of recording are not read.
    """
    path = Path(path)
    grid, where = grid_in(path, label or USUAL_LABEL, sheet)
    label_column, notes = _label_column(grid, label, where)
    group_column = _column(grid, group, where) if group else None
    roles = {_column(grid, name, where): "you left it out" for name in ignore}
    roles |= {
        name: role for name, role in ((group_column, "the groups"), (label_column, "the labels")) if name
    }
    cells = grid.columns[label_column] if label_column else [""] * len(grid.row_numbers)
    choice = choose_features(grid, cells, roles, {_column(grid, name, where) for name in use}, where)
    details = {name: [text_of(grid.columns[name][row]) for row in choice.rows] for name in choice.left_out}
    labels, merged = one_spelling([cells[row] for row in choice.rows])
    _check_filled_down(labels, where)
    animals = _animals(details, labels)
    groups = one_spelling(details[group_column])[0] if group_column else animals
    return Table(
        values=choice.values,
        features=choice.features,
        labels=np.array(labels) if any(labels) else None,
        groups=np.array([name or animal for name, animal in zip(groups, animals, strict=True)]),
        names=_names(details, [grid.row_numbers[row] for row in choice.rows]),
        details={name: np.array(texts) for name, texts in details.items()},
        left_out=choice.left_out,
        notes=(*notes, *grid.notes, *choice.notes, *merged),
        label_column=label_column or USUAL_LABEL,
        group_column=group_column,
        source=path.name,
        animals=np.array(animals),
        days=None if group == "" else _days(details, label_column),
    )


def _label_column(grid: Grid, label: str | None, where: str) -> tuple[str | None, list[str]]:
    if not label:
        return None, []
    if label != USUAL_LABEL or USUAL_LABEL in map(key_of, grid.columns):
        return _column(grid, label, where), []
    alike = [name for name in grid.columns if column_like([name], STRAIN_COLUMNS)]
    if len(alike) == 1:
        return alike[0], [f"There is no column '{label}', so the labels are those in '{alike[0]}'."]
    if any(_may_be_labels(name, cells) for name, cells in grid.columns.items()):
        raise InputError(f'{_no_column(grid, label, where)} Name one with --label, or give --label "".')
    return None, [f"There is no column '{label}', so the rows have no labels."]


def _may_be_labels(name: str, cells: Sequence[str]) -> bool:
    texts = [cell for cell in cells[:200] if is_text(cell)]
    holds_names = 2 * len(texts) > len(cells[:200]) or bool(column_like([name], LABEL_COLUMNS))
    is_other = column_like([name], (*FILE_COLUMNS, *ANIMAL_COLUMNS)) or why_not_a_feature(name) == WHEN
    return holds_names and len(set(cells)) < len(cells) and not is_other


def _column(grid: Grid, name: str, where: str) -> str:
    if name in grid.columns:
        return name
    alike = [column for column in grid.columns if key_of(column) == key_of(name)]
    if len(alike) > 1:
        raise InputError(f"{where} has several columns like '{name}': {listed(alike)}. Name one exactly.")
    if not alike:
        raise InputError(_no_column(grid, name, where))
    return alike[0]


def _no_column(grid: Grid, name: str, where: str) -> str:
    """The likeliest come first, since there may be hundreds."""
    close = difflib.get_close_matches(name, grid.columns)
    names = sorted(
        grid.columns,
        key=lambda column: (column not in close, not any(map(is_text, grid.columns[column][:9]))),
    )
    return f"{where} has no column '{name}'. Its columns are: {listed(names, 20)}."


def _check_filled_down(labels: list[str], where: str) -> None:
    named = [index for index, label in enumerate(labels) if label]
    is_once_each = len({labels[index] for index in named}) == len(named) > 1
    if is_once_each and named[0] == 0 and not any(labels[index + 1] for index in named[:-1]):
        raise InputError(
            f"{where} has each label only once, with empty or merged cells below it. "
            "Fill the label in on every row that it applies to."
        )


def _animals(details: dict[str, list[str]], labels: list[str]) -> list[str]:
    """An animal is its strain and its id. A row with no id is its own."""
    strain, worm = (column_like(list(details), patterns) for patterns in (STRAIN_COLUMNS, ANIMAL_COLUMNS))
    strains = one_spelling(details[strain])[0] if strain else labels
    ids = one_spelling(details[worm])[0] if worm else [""] * len(labels)
    return [
        repr((name, worm_id)) if worm_id else f"row {number}"
        for number, (name, worm_id) in enumerate(zip(strains, ids, strict=True), 1)
    ]


def _days(details: dict[str, list[str]], label_column: str | None) -> Texts | None:
    """Without the time of day."""
    column = column_like([name for name in details if name != label_column], DAY_COLUMNS)
    return np.array([re.split(r"[T ]\d?\d:", cell)[0] for cell in details[column]]) if column else None


def _names(details: dict[str, list[str]], row_numbers: list[int]) -> Texts:
    """The file, else the id, else the row. A file that holds several worms takes the id too."""
    columns = [column_like(list(details), patterns) for patterns in (FILE_COLUMNS, ANIMAL_COLUMNS)]
    files, ids = (details[column] if column else [""] * len(row_numbers) for column in columns)
    counts = Counter(files)
    return np.array(
        [
            f"{file} ({worm_id})"
            if file and worm_id and counts[file] > 1
            else file or worm_id or f"row {number}"
            for file, worm_id, number in zip(files, ids, row_numbers, strict=True)
        ]
    )
