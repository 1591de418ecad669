"""Finds the table in a sheet: its header, and the rows that belong to it."""

from collections import Counter
from dataclasses import dataclass
from itertools import zip_longest

from drivers.errors import InputError
from tracker.analysis.tables.columns import STRAIN_COLUMNS, column_like, key_of
from tracker.analysis.tables.numbers import is_text, looks_numeric
from tracker.analysis.tables.sheets import Row, Sheet
from tracker.analysis.tables.words import rows_named
from tracker.analysis.tables.writing import unguarded

SAMPLE_ROWS, SAMPLE_COLUMNS = 120, 60


@dataclass(frozen=True)
class Grid:
    columns: dict[str, tuple[str, ...]]
    row_numbers: list[int]
    separator: str
    notes: list[str]


def grid_of(sheet: Sheet, label: str, where: str) -> Grid:
    if len(sheet.rows) < 2:
        raise InputError(f"{where} is empty, or has no rows under its header. Check that it is the table.")
    at = _header_index(sheet.rows[:SAMPLE_ROWS], label, where)
    header = sheet.rows[at]
    body = [row for row in sheet.rows[at + 1 :] if not _repeats(header, row, where)]
    if not body:
        raise InputError(f"{where} has no rows under its header. Check that it is the table.")
    names = _names(sheet.rows[: at + 1], label)
    if sheet.separator and _has_row_names(names, body):
        names = ["", *names]
    notes = _check_widths(names, body, where) if sheet.separator else []
    columns: dict[str, tuple[str, ...]] = {}
    for number, cells in enumerate(zip_longest(names, *(row.cells for row in body), fillvalue=""), 1):
        name, values = " ".join(unguarded(cells[0]).split()), cells[1:]
        if not any(cells) or columns.get(name) == values:
            continue
        if name in columns:
            raise InputError(
                f"{where} has two different columns named '{name}'. Rename or delete one. Each row must be "
                "a recording, and each column a feature."
            )
        columns[name or f"Unnamed: {number}"] = values
    return Grid(columns, [row.number for row in body], sheet.separator, notes)


def _header_index(rows: list[Row], label: str, where: str) -> int:
    """Of the rows that span the table, the one that names the label, or else the most columns of numbers."""
    lower = [row.cells for row in rows[len(rows) // 2 :]]
    used = [index for index, cells in enumerate(zip_longest(*lower, fillvalue="")) if any(cells)]
    sample = [[row.cells[index] if index < len(row.cells) else "" for index in used] for row in rows]
    numeric = [
        index
        for index, cells in enumerate(zip(*(row[:SAMPLE_COLUMNS] for row in sample), strict=True))
        if sum(map(looks_numeric, cells)) >= max(1, sum(map(is_text, cells[len(rows) // 2 :])))
    ]
    wide = [index for index, cells in enumerate(sample) if 2 * sum(map(bool, cells)) > len(used)] or [0]

    def names_in(index: int) -> int:
        return len({sample[index][column] for column in numeric if is_text(sample[index][column])})

    def holds_data(index: int) -> bool:
        return sum(looks_numeric(sample[index][column]) for column in numeric) > names_in(index)

    def names_label(index: int) -> bool:
        return any(key_of(cell) == key_of(label) for cell in sample[index] if cell[:1].isalpha())

    first_data = next((index for index in wide[1:] if holds_data(index)), len(rows))
    above = [index for index in wide if index < first_data]
    # Lines of a title such as "Temperature, 20" pass for data in a narrow table.
    named = [index for index in wide[:20] if (index < first_data or names_in(index)) and names_label(index)]
    best = max(named or above, key=names_in)
    if not named and holds_data(best) and not _counts_columns([sample[best][column] for column in numeric]):
        raise InputError(
            f"{where} has no header: row {rows[best].number} holds numbers. Put a name above each column."
        )
    if best + 1 < len(rows) and not holds_data(best + 1):
        upper, lower_half = sample[best : best + 2]
        if any(is_text(lower_half[column]) and not upper[column] for column in numeric):
            return best + 1  # the second row of a header, under merged cells
    return best


def _names(rows: list[Row], label: str) -> list[str]:
    """In a header of two rows, a merged cell has its name in the upper."""
    upper = rows[-2].cells if len(rows) > 1 else []
    gaps = [above for above, name in zip(upper, rows[-1].cells, strict=False) if not name]
    if key_of(label) not in map(key_of, gaps):
        return rows[-1].cells
    return [name or above for name, above in zip_longest(rows[-1].cells, upper, fillvalue="")]


def _counts_columns(cells: list[str]) -> bool:
    """As pandas names the columns of an array."""
    numbers = [cell for cell in cells if looks_numeric(cell)]
    return any(numbers == [str(first + step) for step in range(len(numbers))] for first in (0, 1))


def _repeats(header: Row, row: Row, where: str) -> bool:
    """Tables that were pasted together have a header each."""
    initials = [cell[0] for cell in row.cells[:SAMPLE_COLUMNS] if cell]
    if 2 * sum(map(str.isalpha, initials)) < len(initials):
        return row.cells == header.cells
    names, keys = ([key_of(cell) for cell in cells if cell] for cells in (header.cells, row.cells))
    if keys != names and 2 * (Counter(keys) & Counter(names)).total() > max(2, len(keys)):
        raise InputError(
            f"{where}, row {row.number}: a second header, whose columns differ from those in row "
            f"{header.number}. Give the tables the same columns in the same order."
        )
    return keys == names


def _has_row_names(names: list[str], body: list[Row]) -> bool:
    """R's write.table has no cell above them, so the strains' names lie one cell to the right of `strain`."""
    if not (strain := column_like(names, STRAIN_COLUMNS)) or {len(row.cells) for row in body} != {
        len(names) + 1
    }:
        return False
    at = names.index(strain)
    under, beside = ({row.cells[index] for row in body} for index in (at, at + 1))
    return len(under) == len(body) > len(beside) and any(map(is_text, beside))


def _check_widths(names: list[str], body: list[Row], where: str) -> list[str]:
    width = len(names)
    for row in body:
        if any(row.cells[width:]) and any(map(looks_numeric, row.cells)):
            raise InputError(
                f"{where}, row {row.number}: there are {len(row.cells)} cells, but the header has {width}. "
                "Name every column, and put quotation marks around any cell that holds the separator."
            )
    named = max(index for index, name in enumerate(names, 1) if name)
    short = [row.number for row in body if len(row.cells) < named and any(map(looks_numeric, row.cells))]
    return [f"The last cells of {rows_named(short)} are absent, and count as missing."] if short else []
