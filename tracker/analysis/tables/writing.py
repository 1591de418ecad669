"""Writes a CSV table in which users' text stays text."""

import io
import re
from pathlib import Path
from typing import Any

import pandas as pd

from tracker.recording.files import new_file

# What a spreadsheet would run as a formula, or change by taking it for a number (007, 1E3).
AT_RISK = re.compile(r"'*(\s*[=+\-@]|[\t\r]|(0\d+|\d+[eE]\d+|\d{16,})\Z)")


def write_table(frame: pd.DataFrame, path: str | Path) -> None:
    """The columns, without the index. Missing values are empty."""
    safe = frame.set_axis(range(frame.shape[1]), axis="columns")
    for column in safe.select_dtypes(exclude=["number", "bool"]):
        safe[column] = safe[column].astype(object).map(guarded)
    text = safe.to_csv(index=False, header=[guarded(str(name)) for name in frame], lineterminator="\r\n")
    # Excel needs the byte-order mark to show accents, but the csv module takes it for part of a name.
    encoding = "ascii" if text.isascii() else "utf-8-sig"
    with new_file(Path(path)) as file, io.BufferedWriter(file) as buffered:
        buffered.write(text.encode(encoding, "backslashreplace"))


def guarded(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and AT_RISK.match(cell) else cell


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and AT_RISK.match(cell) else cell
