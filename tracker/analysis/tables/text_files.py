"""From a CSV or TSV file to a sheet."""

import csv
import json
import re
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from drivers.errors import InputError
from tracker.analysis.tables.numbers import looks_numeric
from tracker.analysis.tables.sheets import Sheet, rows_of

# Excel saves plain CSV in the computer's own code page, and the file does not say which.
CODE_PAGE = "mbcs" if sys.platform == "win32" else "windows-1252"
SEPARATORS = "\t;,|"  # the first wins a tie: a decimal comma passes for a separator more easily than they do
SAMPLE_ROWS = 100


def text_sheet(path: Path, content: bytes) -> Sheet:
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError:
        text = content.decode(CODE_PAGE, "backslashreplace")  # so that different names stay different
    if "\0" in text:
        raise InputError(f"{path} is neither text nor an Excel workbook. Save the table as CSV or .xlsx.")
    text = text.replace("\ufeff", "")  # files that were joined have one each
    if stated := re.match(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', text, re.I):
        separator, text = stated[1], text[stated.end() :]
    elif re.match(r'"[^"\r\n]*"( "[^"\r\n]*")+[\r\n]', text):  # the header of R's write.table
        separator = " "
    else:
        separator = max(SEPARATORS, key=lambda candidate: _fit(text, candidate))
    return Sheet("", separator, rows_of(path, _split(path, text, separator)))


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
