"""From a CSV, TSV or xlsx file to rows of text."""

import csv
import io
import json
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import openpyxl

from drivers.errors import InputError
from tracker.analysis.tables.numbers import looks_numeric
from tracker.recording.files import open_to_read

MOST_BYTES = 1_000_000_000  # of a workbook, unpacked
MOST_CELLS = 50_000_000
SEPARATORS = "\t;,|"  # the first wins a tie: a decimal comma passes for a separator more easily than they do
SAMPLE_ROWS = 100
OTHER_FILES = {
    b"\x89HDF": "is a recording, not a table. Make a table of features from it with `wormtrack features`",
    b"\xd0\xcf\x11\xe0": "is an old or password-protected Excel file. Save it as plain .xlsx or CSV",
}


class Row(NamedTuple):
    number: int  # as a spreadsheet counts them
    cells: list[str]


class Sheet(NamedTuple):
    name: str
    separator: str  # empty in a workbook
    rows: list[Row]  # those that hold anything


def sheets_of(path: Path) -> list[Sheet]:
    if path.is_dir():
        raise InputError(
            f"{path} is a folder, not a table. Make a table of its recordings with `wormtrack features`."
        )
    with open_to_read(path) as file:
        if problem := OTHER_FILES.get(file.peek(4)[:4]):
            raise InputError(f"{path} {problem}.")
        _check_size(path, path.stat().st_size)
        content = file.read()
    return _workbook(path, content) if content.startswith(b"PK\x03\x04") else [_text_sheet(path, content)]


def _text_sheet(path: Path, content: bytes) -> Sheet:
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError:  # Excel's plain CSV
        text = content.decode("windows-1252", "replace")
    if "\0" in text:
        raise InputError(f"{path} is neither text nor an Excel workbook. Save the table as CSV or .xlsx.")
    text = text.replace("\ufeff", "")  # files that were joined have one each
    if stated := re.match(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', text, re.I):
        separator, text = stated[1], text[stated.end() :]
    elif re.match(r'"[^"\r\n]*"( "[^"\r\n]*")+[\r\n]', text):  # the header of R's write.table
        separator = " "
    else:
        separator = max(SEPARATORS, key=lambda candidate: _fit(text, candidate))
    return Sheet("", separator, _rows(path, _split(path, text, separator)))


def _fit(text: str, separator: str) -> tuple[bool, float]:
    """Rows of one length settle it. Else the right separator leaves many numbers, and little to split."""
    try:
        reader = csv.reader(_lines(text), delimiter=separator)
        rows = list(islice(filter(None, reader), SAMPLE_ROWS))
    except csv.Error:
        return False, -1
    cells = [cell.strip() for row in rows for cell in row[:100]]
    is_even = len(set(map(len, rows))) == 1 and len(rows[0]) > 1
    return is_even, sum(looks_numeric(cell) - 0.5 * (";" in cell or "\t" in cell) for cell in cells)


def _lines(text: str) -> Iterator[str]:
    return (line.group() for line in re.finditer(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text))


def _split(path: Path, text: str, separator: str) -> Iterator[list[str]]:
    reader = csv.reader(_lines(text), delimiter=separator, skipinitialspace=separator != " ", strict=True)
    finished = 0
    try:
        for cells in reader:
            finished = reader.line_num
            yield cells
    except csv.Error as error:
        raise InputError(
            f"{path}, line {finished + 1}: a cell cannot be read ({error}). "
            "Look for a quotation mark that is not closed."
        ) from error


def _workbook(path: Path, content: bytes) -> list[Sheet]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive, warnings.catch_warnings(action="ignore"):
            _check_size(path, sum(part.file_size for part in archive.infolist()))
            typed, saved = (
                openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=results)
                for results in (False, True)
            )
            with closing(typed), closing(saved):
                return [
                    Sheet(sheet.title, "", _worksheet(path, sheet, saved[sheet.title]))
                    for sheet in typed.worksheets
                    if sheet.sheet_state == "visible"
                ]
    except InputError:
        raise
    except Exception as error:  # openpyxl lets each of its parsers' errors through
        raise InputError(
            f"{path} is damaged, or not an Excel workbook ({error}). Save the table as .xlsx or CSV."
        ) from error


def _worksheet(path: Path, typed: Any, saved: Any) -> list[Row]:
    """A formula gives its saved result, or else its own text."""
    typed.reset_dimensions()  # some programs state them wrongly
    saved.reset_dimensions()
    rows = _rows(path, ([_text(value) for value in row] for row in typed.iter_rows(values_only=True)))
    with_formulas = {row.number: row.cells for row in rows if any(cell[:1] == "=" for cell in row.cells)}
    for number, results in enumerate(saved.iter_rows() if with_formulas else (), 1):
        cells = with_formulas.get(number, [])
        for index, result in enumerate(results[: len(cells)]):
            if result.data_type == "str" or result.value not in (None, "#NAME?"):
                cells[index] = _text(result.value).strip()
    return [row for row in rows if any(row.cells)]


def _text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat()
    if isinstance(value, float):
        text = repr(value).removesuffix(".0")
        return f"{text}0" if text[-4:-3] == "." and text[-3:].isdigit() else text  # 1.234 reads two ways
    return str(getattr(value, "text", value))  # an array formula has its text


def _rows(path: Path, lines: Iterable[list[str]]) -> list[Row]:
    rows, count = [], 0
    for number, line in enumerate(lines, 1):
        if any(cells := list(map(str.strip, line))):
            rows.append(Row(number, cells))
            count += len(cells)
        if count > MOST_CELLS:
            raise InputError(f"{path} has more than {MOST_CELLS:,} cells. Split it, or remove columns.")
    return rows


def _check_size(path: Path, size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(f"{path} holds more than {MOST_BYTES // 10**6:,} MB. Split it, or remove columns.")
