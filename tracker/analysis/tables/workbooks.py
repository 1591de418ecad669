"""From an xlsx file to its sheets."""

import io
import warnings
import zipfile
from contextlib import closing
from datetime import datetime, time
from pathlib import Path
from typing import Any

import openpyxl

from drivers.errors import InputError
from tracker.analysis.tables.sheets import Row, Sheet, check_size, rows_of


def workbook_sheets(path: Path, content: bytes) -> list[Sheet]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive, warnings.catch_warnings(action="ignore"):
            check_size(path, sum(part.file_size for part in archive.infolist()))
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
    rows = rows_of(path, ([_text(value) for value in row] for row in typed.iter_rows(values_only=True)))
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
