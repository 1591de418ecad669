"""Lays crops on a canvas that is fixed to the plate, as Tierpsy knows nothing of a moving stage."""

import math
from typing import NamedTuple

import numpy as np

from drivers.geometry import Vector
from tracker.analysis.formats.frames import centroids_in_crops_px
from tracker.analysis.track import Points
from tracker.recording.reader import Recording
from tracker.settings.calibration import Calibration

MAX_CANVAS_PX = 36_000_000  # Tierpsy keeps a second's worth of whole canvases in memory
MARGIN_PX = 16


class Canvas(NamedTuple):
    frames: range
    corner_px: complex
    shape: tuple[int, int]


def corners_px(recording: Recording) -> Points:
    """Each crop's top left on the plate, or NaN. The axes are the camera's, so no pixel is resampled."""
    if recording.metadata["calibration"] is None:  # then nothing steered
        corners = recording.column("crop_x_px") + 1j * recording.column("crop_y_px")
    else:
        calibration = Calibration(**recording.metadata["calibration"])
        along_x, along_y = (complex(calibration.to_px(axis)) for axis in (Vector(1, 0), Vector(0, 1)))
        centroids_px = recording.column("x_um") * along_x + recording.column("y_um") * along_y
        corners = np.round(centroids_px - centroids_in_crops_px(recording))
    return np.where(recording.column("found"), corners, np.nan)


def canvases_for(corners: Points, sizes_px: Points) -> list[Canvas]:
    """As few as will do, one after the other in time. At least one corner must be known."""
    canvases, start = [], 0
    box = empty = math.inf, math.inf, -math.inf, -math.inf
    for frame in np.flatnonzero(np.isfinite(corners)).tolist():
        near, far = corners[frame], corners[frame] + sizes_px[frame]
        left, top, right, bottom = box
        grown = min(left, near.real), min(top, near.imag), max(right, far.real), max(bottom, far.imag)
        if box != empty and math.prod(_canvas(range(0), *grown).shape) > MAX_CANVAS_PX:
            canvases.append(_canvas(range(start, frame), *box))
            start, grown = frame, (near.real, near.imag, far.real, far.imag)
        box = grown
    return [*canvases, _canvas(range(start, len(corners)), *box)]


def _canvas(frames: range, left: float, top: float, right: float, bottom: float) -> Canvas:
    shape = int(bottom - top) + 2 * MARGIN_PX, int(right - left) + 2 * MARGIN_PX
    return Canvas(frames, complex(left - MARGIN_PX, top - MARGIN_PX), shape)
