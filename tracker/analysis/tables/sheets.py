"""A sheet as rows of text, whatever file it came from, and the limits on its size."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from drivers.errors import InputError

MOST_BYTES = 1_000_000_000  # of a workbook, unpacked
MOST_CELLS = 50_000_000


class Row(NamedTuple):
    number: int  # as a spreadsheet counts them
    cells: list[str]


class Sheet(NamedTuple):
    name: str
    separator: str  # empty in a workbook
    rows: list[Row]  # those that hold anything


def rows_of(path: Path, lines: Iterable[list[str]]) -> list[Row]:
    rows, count = [], 0
    for number, line in enumerate(lines, 1):
        if any(cells := list(map(str.strip, line))):
            rows.append(Row(number, cells))
            count += len(cells)
        if count > MOST_CELLS:
            raise InputError(f"{path} has more than {MOST_CELLS:,} cells. Split it, or remove columns.")
    return rows


def check_size(path: Path, size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(f"{path} holds more than {MOST_BYTES // 10**6:,} MB. Split it, or remove columns.")
