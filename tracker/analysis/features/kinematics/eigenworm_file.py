"""Reads a user's own eigenworms."""

import io
import re
from pathlib import Path

import h5py
import numpy as np

from drivers.errors import InputError
from tracker.analysis.features.kinematics.eigenworms import MODES
from tracker.analysis.track import POINTS, Reals
from tracker.recording.files import open_to_read

MAX_BYTES = 20_000_000
LEAST_ANGLES = 10
MOST_OVERLAP = 0.1  # the cosine between two modes, which would be 0 but for rounding and resampling


def read_eigenworms(path: str | Path) -> Reals:
    """48 tangent angles × 6 modes, each of unit length. Modes that the file lacks are NaN."""
    with open_to_read(Path(path)) as file:
        data = file.read(MAX_BYTES + 1)
    try:
        if len(data) > MAX_BYTES:
            raise ValueError(f"it is larger than {MAX_BYTES / 1e6:g} MB")
        is_matlab = Path(path).suffix.lower() == ".mat"
        return _basis(
            _matlab_matrix(data) if is_matlab else _text_matrix(data.decode("utf-8-sig", "replace"))
        )
    except ValueError as error:
        raise InputError(
            f"Cannot read {path} as eigenworms: {error}. Give a UTF-8 CSV or a MATLAB file with a column "
            "for each mode, and a row for each tangent angle from the head."
        ) from error


def _matlab_matrix(data: bytes) -> Reals:
    from scipy.io.matlab import MatReadError, loadmat

    try:
        if data.startswith(b"MATLAB 7.3"):
            with h5py.File(io.BytesIO(data)) as file:
                values = [
                    item[()] for item in file.values() if isinstance(item, h5py.Dataset) and _fits(item)
                ]
        else:
            values = [item for item in loadmat(io.BytesIO(data)).values() if _fits(item)]
    except (OSError, MatReadError, LookupError, TypeError) as error:
        raise ValueError(f"it is damaged ({error})") from error
    if len(values) != 1:
        raise ValueError(f"it holds {len(values)} matrices of numbers, not one")
    return np.asarray(values[0], float)


def _fits(item: np.ndarray | h5py.Dataset) -> bool:
    return getattr(item, "ndim", 0) == 2 and item.dtype.kind == "f" and LEAST_ANGLES <= item.size <= MAX_BYTES


def _text_matrix(text: str) -> Reals:
    """Titles, headers, row names and notes are passed over, but never words among the numbers."""
    text = re.sub("[\"']", "", text).replace("−", "-")
    has_decimal_commas = not re.search(r"\d\.\d{3}", text) and re.search(r"\d,\d.*[;\t |].*\d,\d", text)
    lines = text.replace(",", "." if has_decimal_commas else " ").splitlines()
    rows = {number: values for number, line in enumerate(lines) if (values := _numbers(line))}
    start = next((number for number, values in rows.items() if not all(map(float.is_integer, values))), None)
    if start is None:
        raise ValueError("it holds no table of numbers")
    columns = len(rows[start])
    for number in range(start, max(rows) + 1):
        if len(rows.get(number, ())) != columns and re.search(r"\w", lines[number]):
            raise ValueError(f"line {number + 1} does not hold {columns} numbers, as line {start + 1} does")
    matrix = np.array([values for number, values in rows.items() if number >= start])
    if len(matrix) > 1 and (np.diff(matrix[:, 0]) == 1).all():
        matrix = matrix[:, 1:]  # which only counted the rows
    mode_numbers = [int(digits) for digits in re.findall(r"\d+", lines[start - 1])] if start else []
    return (
        matrix[:, np.argsort(mode_numbers)]
        if len(set(mode_numbers)) == len(mode_numbers) == matrix.shape[1]
        else matrix
    )


def _numbers(line: str) -> list[float]:
    """Those of a row of the table, which may have words at its ends; none for any other line."""
    cells = re.findall(r"[^\s;|]+", line)
    places = [place for place, cell in enumerate(cells) if _is_number(cell)]
    is_prose = len(cells) > 2 * len(places) or line.startswith(("# ", "% "))
    return (
        []
        if is_prose or not places or places[-1] - places[0] >= len(places)
        else [float(cells[place]) for place in places]
    )


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?|nan", cell, re.I))


def _unlikeness(modes: Reals) -> float:
    """The first eigenworms are smooth, and each adds up to 0."""
    return float(np.abs(np.diff(modes[:, :MODES], axis=0)).sum() + np.abs(modes[:, :MODES].sum(axis=0)).sum())


def _basis(matrix: Reals) -> Reals:
    if max(matrix.shape) < LEAST_ANGLES or not matrix.size or not np.isfinite(matrix).all():
        raise ValueError(f"each mode needs at least {LEAST_ANGLES} angles, and none may be missing")
    # There are no more modes than angles, so only a square table leaves a doubt about which way it lies.
    modes = min((matrix, matrix.T), key=lambda table: (-len(table), _unlikeness(table)))
    given, wanted = ((np.arange(count) + 0.5) / count for count in (len(modes), POINTS - 1))
    modes = np.column_stack([np.interp(wanted, given, mode) for mode in modes.T[:MODES]])
    sizes = np.linalg.norm(modes, axis=0)
    if (
        not sizes.all()
        or np.abs((modes / sizes).T @ (modes / sizes) - np.eye(len(sizes))).max() > MOST_OVERLAP
    ):
        raise ValueError("its modes are not at right angles to each other")
    return np.pad(modes / sizes, ((0, 0), (0, MODES - len(sizes))), constant_values=np.nan)
