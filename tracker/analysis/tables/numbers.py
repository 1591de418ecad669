"""Reads numbers as spreadsheets spell them, with a decimal point or a decimal comma."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from tracker.analysis.track import Reals

MISSING = re.compile(
    r"|[-–—.?]+|n[./ ]?[ad]\.?|none|null|missing|<na>|#[\w/ ]+[!?]?|err:\d+|[-+−]?(nan|inf|infinity|∞)", re.I
)
_GAPS = " \xa0\u202f\u2009'\u2019"  # between thousands
_POWER = r"(?:[eE][-+]?\d+)?"
_USUAL = re.compile(rf"-?[0-9]+(?:[.,][0-9]+)?{_POWER}")  # known without working out its value
SPELLINGS = {
    mark: re.compile(
        rf"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{other}{_GAPS}]\d{{3}})+|[1-9]\d?(?:{re.escape(other)}\d\d)+"
        rf"[{other}]\d{{3}})(?:[{mark}]\d*)?|[{mark}]\d+){_POWER}(?:\s?%)?"
    )
    for mark, other in (".,", ",.")
}
_ASCII = str.maketrans("−–\uff0d\uff0e\uff0c", "---.,")  # the last three are typed with full-width digits
_SWAPPED = str.maketrans(",.", ".,")
_PLAIN = {mark: str.maketrans(mark, ".", other + _GAPS + "%") for mark, other in (".,", ",.")}


def looks_numeric(cell: str) -> bool:
    return bool(_USUAL.fullmatch(cell) or _readings(cell))


def is_text(cell: str) -> bool:
    """Neither a number nor a way of saying that there is none."""
    return not MISSING.fullmatch(cell) and not looks_numeric(cell)


def marks_shown(cells: Sequence[str]) -> set[str]:
    """The decimal marks that these cells can only be read with: `1,5` shows one, and `1,500` does not."""
    text = "".join(cells)
    shown = set()
    for sign in ".,":
        if sign in text:
            readings = (_readings(cell) for cell in cells if sign in cell)
            shown |= next((set(reading) for reading in readings if len(reading) == 1), set())
    return shown


def first_ambiguous(cells: Sequence[str], signs: str) -> int | None:
    """The first cell with one of these signs that reads two ways."""
    return next(
        (
            index
            for index, cell in enumerate(cells)
            if any(sign in cell for sign in signs) and len(set(_readings(cell).values())) > 1
        ),
        None,
    )


def numbers_of(cells: Sequence[str], mark: str) -> Reals:
    """NaN for all but finite numbers. `mark` decides the cells that read two ways."""
    # The usual spelling is read at once. With decimal commas, a cell that has a point is not one.
    plain = "\0".join(cells).translate(_SWAPPED).split("\0") if mark == "," else cells
    values = pd.to_numeric(np.array(plain, object), errors="coerce").astype(np.float64)
    for index in np.flatnonzero(np.isnan(values)).tolist():
        if cells[index]:
            values[index] = _spelled(cells[index], mark)
    return np.where(np.isfinite(values), values, np.nan)


def _spelled(cell: str, mark: str) -> float:
    readings = _readings(cell)
    return readings.get(mark, next(iter(readings.values()), np.nan))


def _readings(cell: str) -> dict[str, float]:
    """The cell's value with each decimal mark that fits it."""
    bare = cell.lstrip("'").translate(_ASCII)
    if bare[:1] == "(" and bare[-1:] == ")":  # minus, as accounts have it
        bare = "-" + bare[1:-1]
    elif bare[-1:] == "-":
        bare = "-" + bare[:-1]
    readings = {}
    for mark, spelling in SPELLINGS.items():
        if spelling.fullmatch(bare):
            with suppress(ValueError):
                readings[mark] = float(bare.translate(_PLAIN[mark])) / (100 if "%" in bare else 1)
    return readings
