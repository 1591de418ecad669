"""Checks WCON's records, and gathers those of each worm into columns with one entry for each time."""

import base64
from collections import defaultdict
from typing import Any

import numpy as np

from tracker.analysis.formats.wcon.parts import DefectError, listed

OWN_BLOCK = "@wormtrack"
OWN_VERSION = 1
OWN_KEYS = ("width", "brightness", "area", "touching", "confidence")
_PAIRS = ("x", "y"), ("px", "py"), ("ox", "oy"), ("cx", "cy")
_SHAPES = ("x", "y", "px", "py")
_STEPS = np.array([-1, 1, -1j, 1j])

type Columns = dict[str, list[Any]]


def columns_by_worm(listed_records: list[Any]) -> dict[str, Columns]:
    """A column is there if any record of that worm has it, with None where the others lack it."""
    records: dict[str, list[Columns]] = defaultdict(list)
    for number, record in enumerate(listed_records, 1):
        try:
            columns = _columns(record)
        except DefectError as defect:
            raise DefectError(f"record {number} {defect}") from None
        if columns["t"]:
            records[str(record["id"])].append(columns)
    return {worm: _joined(its_records) for worm, its_records in records.items()}


def _joined(records: list[Columns]) -> Columns:
    keys = {key for record in records for key in record}
    absent = {"ox": 0, "oy": 0}
    return {
        key: [entry for record in records for entry in record.get(key, [absent.get(key)] * len(record["t"]))]
        for key in keys
    }


def _columns(record: Any) -> Columns:
    if not isinstance(record, dict):
        raise DefectError("is not an object")
    for key in "id", "t", "x", "y":
        if key not in record:
            raise DefectError(f'has no "{key}"')
    if not isinstance(record["id"], str | int | float):
        raise DefectError('has an "id" that is not text')
    for first, second in _PAIRS:
        if (first in record) != (second in record):
            raise DefectError(f'has only one of "{first}" and "{second}"')
    own = record.get(OWN_BLOCK)
    values = {key: own[key] for key in OWN_KEYS if key in own} if isinstance(own, dict) else {}
    values |= {
        key: record[key] for key in ("t", "head", "ventral", "walk", *sum(_PAIRS, ())) if key in record
    }
    times = len(listed(record["t"]))
    columns = {key: _per_time(key, value, times) for key, value in values.items()}
    if "walk" in columns and "px" not in columns:
        outlines = [_walked(walk) for walk in columns["walk"]]
        columns["px"], columns["py"] = [x for x, _ in outlines], [y for _, y in outlines]
    return columns


def _per_time(key: str, value: Any, times: int) -> list[Any]:
    if key in _SHAPES and times == 1 and isinstance(value, list) and len(value) != 1:
        return [value]
    if not isinstance(value, list):
        value = [value] * (1 if key in (*_SHAPES, "cx", "cy") and value is not None else times)
    if len(value) != times:
        raise DefectError(f'has {times} times, but {len(value)} entries of "{key}"')
    return list(value)


def _walked(walk: Any) -> tuple[list[float], list[float]]:
    """The corners of an outline given as a start, a pixel's size, and steps of two bits each."""
    if walk is None:
        return [], []
    try:
        x, y, side = map(float, walk["px"][:3])
        count = int(listed(walk["n"])[0])
        packed = base64.b64decode(walk["4"].rstrip("=") + "==", altchars=b"-_")
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise DefectError('has a "walk" that lacks a valid "px", "n" or "4"') from error
    if not 0 <= count <= 4 * len(packed):
        raise DefectError(f'has a "walk" of {count} steps, of which {4 * len(packed)} are given')
    codes = (np.frombuffer(packed, np.uint8)[:, None] >> np.arange(0, 8, 2) & 3).ravel()[:count]
    corners = np.append(0, _STEPS[codes].cumsum())
    return [x + side * step for step in corners.real.tolist()], [
        y + side * step for step in corners.imag.tolist()
    ]
