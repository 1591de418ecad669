"""Turns one worm's WCON columns into the arrays of a Track, in µm and seconds."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracker.analysis.formats.wcon.parts import DefectError, listed
from tracker.analysis.formats.wcon.records import Columns
from tracker.analysis.formats.wcon.shapes import areas_and_centroids, even_midlines, widths_across
from tracker.analysis.formats.wcon.units import parse_unit
from tracker.analysis.track import POINTS, Points, Reals

BLOCK_POINTS = 100_000
MAX_POINTS = 100_000  # of one midline or outline
LARGEST = 1e15
UNKNOWN = complex(np.nan, np.nan)
_HEADS = {"l": 1, "left": 1, "r": -1, "right": -1, "?": 0, "none": 0}
_SIDES = {"cw": 1, "ccw": -1, "?": 0, "none": 0}

type Arrays = dict[str, NDArray[Any]]


class Scales:
    """What to multiply each quantity by. Only the units that are used must make sense."""

    def __init__(self, units: dict[str, Any], um_per_px: float | None) -> None:
        self._units = units
        self._um_per_px = um_per_px

    def of(self, key: str) -> float:
        text = self._units.get(key)
        if not isinstance(text, str):
            raise DefectError(f'it uses "{key}", but "units" gives no unit for it')
        try:
            size, *powers = parse_unit(text)
        except ValueError as error:
            raise DefectError(f'the unit of "{key}" is {text[:40]!r}, and {error}') from None
        wanted = {"t": [0, 1, 0], "area": [2, 0, 0]}.get(key, [1, 0, 0])
        if powers == wanted:
            return size
        if wanted != [1, 0, 0] or powers not in ([0, 0, 1], [0, 0, 0]):
            kind = {"t": "a time", "area": "an area"}.get(key, "a length")
            raise DefectError(f'the unit of "{key}" is {text!r}, which is not {kind}')
        if self._um_per_px is None:
            raise DefectError(
                f'"{key}" is in pixels ({text!r}), and it has no scale. Give one with --um-per-px'
            )
        return size * self._um_per_px


def arrays_of(columns: Columns, scales: Scales) -> Arrays:
    """By the names of Track's fields, and `ventral`: 1 for clockwise from the head, −1 against, 0 unknown."""
    time_s = _numbers(columns["t"], "t") * scales.of("t")
    if np.isnan(time_s).any():
        raise DefectError('"t" has a missing time')
    midline_um, centroid_um = np.full((len(time_s), POINTS), UNKNOWN), np.full(len(time_s), UNKNOWN)
    for rows, points in _shapes(columns, "x", "y", scales):
        centroid_um[rows] = points.mean(axis=1)
        if points.shape[1] == POINTS and "width" in columns:  # our own, whose widths belong to these points
            midline_um[rows] = points
        elif points.shape[1] > 2:  # two points say nothing of the body between them
            midline_um[rows] = even_midlines(points)
    head = _choices(columns, "head", _HEADS)
    midline_um[head < 0] = midline_um[head < 0, ::-1]
    has_midline = np.isfinite(midline_um).all(axis=1)
    midline_um[~has_midline] = UNKNOWN
    centroid_um[has_midline] = midline_um[has_midline].mean(axis=1)

    arrays = _own_arrays(columns, scales)
    if "px" in columns:
        arrays |= {"area_um2": np.full(len(time_s), np.nan), "width_um": np.full(midline_um.shape, np.nan)}
        for rows, outlines in _shapes(columns, "px", "py", scales):
            arrays["area_um2"][rows], centres_um = areas_and_centroids(outlines)
            arrays["width_um"][rows] = widths_across(midline_um[rows], outlines)
            # An outline that misses its own midline does not say where the worm is.
            fits = np.isfinite(arrays["width_um"][rows, POINTS // 2]) | np.isnan(centroid_um[rows])
            centroid_um[rows] = np.where(fits, centres_um, centroid_um[rows])
    if "cx" in columns:
        given_um = _points(columns["cx"], columns["cy"], "cx", "cy", scales)
        centroid_um = np.where(np.isnan(given_um), centroid_um, given_um)
    if "ox" in columns:
        origin_um = _points(columns["ox"], columns["oy"], "ox", "oy", scales)
        centroid_um += origin_um
        midline_um += np.nan_to_num(origin_um)[:, None]  # with no origin, the shape is still known
    return arrays | {
        "time_s": time_s,
        "centroid_um": centroid_um,
        "midline_um": midline_um,
        "head_is_known": has_midline & (head != 0),
        "ventral": head * _choices(columns, "ventral", _SIDES),
    }


def _own_arrays(columns: Columns, scales: Scales) -> Arrays:
    arrays: Arrays = {}
    for key, name in ("width", "width_um"), ("brightness", "brightness"):
        if key in columns:
            rows = [row or [None] * POINTS for row in columns[key]]
            arrays[name] = _numbers(rows, key, POINTS) * (scales.of(key) if key == "width" else 1)
    if "area" in columns:
        arrays["area_um2"] = _numbers(columns["area"], "area") * scales.of("area")
    if "confidence" in columns:
        arrays["confidence"] = _numbers(columns["confidence"], "confidence")
    if "touching" in columns:
        arrays["is_touching"] = _numbers(columns["touching"], "touching") == 1
    return arrays


def _shapes(columns: Columns, x: str, y: str, scales: Scales) -> Iterator[tuple[list[int], Points]]:
    """Blocks of rows that have the same number of points."""
    xs, ys = list(map(listed, columns[x])), list(map(listed, columns[y]))
    rows_by_count: dict[int, list[int]] = {}
    for row, (its_x, its_y) in enumerate(zip(xs, ys, strict=True)):
        if len(its_x) != len(its_y):
            raise DefectError(
                f'at t = {columns["t"][row]}, "{x}" has {len(its_x)} points and "{y}" {len(its_y)}'
            )
        if len(its_x) > MAX_POINTS:
            raise DefectError(f'at t = {columns["t"][row]}, "{x}" has more than {MAX_POINTS:,} points')
        if its_x:
            rows_by_count.setdefault(len(its_x), []).append(row)
    for count, rows in rows_by_count.items():
        block_rows = BLOCK_POINTS // max(count, POINTS)
        for start in range(0, len(rows), block_rows):
            block = rows[start : start + block_rows]
            yield block, _points([xs[row] for row in block], [ys[row] for row in block], x, y, scales, count)


def _points(xs: list[Any], ys: list[Any], x: str, y: str, scales: Scales, *count: int) -> Points:
    points = _numbers(xs, x, *count) * scales.of(x) + 1j * _numbers(ys, y, *count) * scales.of(y)
    return np.where(np.isnan(points), UNKNOWN, points)


def _numbers(values: list[Any], key: str, *count: int) -> Reals:
    """NaN and Infinity are not JSON, but programs write them, and they can only mean a missing value."""
    try:
        numbers = np.array(values, float)
    except (TypeError, ValueError, OverflowError) as error:
        raise DefectError(f'"{key}" holds something other than numbers ({str(error)[:80]})') from None
    if numbers.shape != (len(values), *count):
        raise DefectError(f'"{key}" has lists where numbers belong, or lists of the wrong length')
    numbers[np.isinf(numbers)] = np.nan
    if (np.abs(numbers) > LARGEST).any():
        raise DefectError(f'"{key}" holds a number above {LARGEST:g}')
    return numbers


def _choices(columns: Columns, key: str, meanings: dict[str, int]) -> NDArray[np.int8]:
    try:
        return np.array(
            [meanings[str(word).lower()] for word in columns.get(key, "?" * len(columns["t"]))], np.int8
        )
    except KeyError as error:
        allowed = "L, R or ?" if key == "head" else "CW, CCW or ?"
        raise DefectError(f'"{key}" is {error.args[0][:40]!r}, not {allowed}') from None
