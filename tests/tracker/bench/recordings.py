"""Recordings of a worm that crawls in a circle at 200 µm/s, with whatever is to be wrong with them."""

import math
import shutil

import numpy as np

from tests.tracker.recording.samples import METADATA
from tracker.recording.disk import RealDisk
from tracker.recording.images import encode
from tracker.recording.schema import Ending, FrameRow, Outcome
from tracker.recording.writer import NewFrame, Writer


def circling_row(number):
    x_um, y_um = (3000 * turn(number / 30) for turn in (math.cos, math.sin))
    return FrameRow(number / 2, True, 0, 0, 24, 16, x_um, y_um, x_um, y_um, 12 + number, 8)


def write_recording(path, frames=100, changes=None, ending=Ending.FINISHED, events=(), dropped=0, **metadata):
    """`changes` are by frame number. Each crop is filled with its frame's number."""
    source = path.with_suffix(".open") if ending is Ending.INTERRUPTED else path
    writer = Writer(source, METADATA | metadata, RealDisk())
    rows = [circling_row(number)._replace(**(changes or {}).get(number, {})) for number in range(frames)]
    crops = (
        np.full((16, 24), number % 256, np.uint8) if row.found else None for number, row in enumerate(rows)
    )
    writer.append(
        [NewFrame(row, encode(crop, False), None) for row, crop in zip(rows, crops, strict=True)], events
    )
    if source != path:
        shutil.copy(source, path)
    writer.finish(Outcome(ending, dropped, 0))
    return path


def without_worm(numbers):
    return {number: {"found": False, "x_um": math.nan, "y_um": math.nan} for number in numbers}
