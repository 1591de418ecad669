"""Exports a recording's frames as a CSV table."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracker.recording.files import new_file
from tracker.recording.reader import Recording
from tracker.recording.schema import FrameRow

BLOCK_ROWS = 10_000


def export_csv(
    recording: Recording, out: str | Path, on_progress: Callable[[float], object] = lambda share: None
) -> None:
    """One row for each frame. Unknown values, and the crop box of a frame with no worm, are empty.

    An error raised by `on_progress` ends the export and leaves no file.
    """
    simulated = recording.metadata.get("simulator") is not None
    columns = {"frame": np.arange(len(recording))} | {
        name: recording.column(name) for name in FrameRow._fields if simulated or not name.startswith("true_")
    }
    with new_file(Path(out)) as file, io.TextIOWrapper(io.BufferedWriter(file), "ascii", newline="") as text:
        text.write(",".join(columns) + "\n")
        for start in range(0, len(recording), BLOCK_ROWS):
            on_progress(start / len(recording))
            block = {name: values[start : start + BLOCK_ROWS] for name, values in columns.items()}
            cells = [
                _cells(values, ~block["found"] if name.startswith("crop_") else np.isnan(values))
                for name, values in block.items()
            ]
            text.writelines(",".join(row) + "\n" for row in zip(*cells, strict=True))


def _cells(values: NDArray[Any], empty: NDArray[Any]) -> list[str]:
    numbers = values.astype(np.uint8) if values.dtype == bool else values
    cells = list(map(repr, numbers.tolist()))
    for index in np.flatnonzero(empty).tolist():
        cells[index] = ""
    return cells
