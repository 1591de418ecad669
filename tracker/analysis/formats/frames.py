"""What the picture formats need to know of a recording as a whole: its beat, its greys and its crops."""

from contextlib import suppress
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from drivers.camera import Image
from drivers.errors import InputError
from tracker.analysis.track import Points
from tracker.recording.reader import Recording

SAMPLED_CROPS = 50
SAMPLED_SIDE_PX = 128
JITTER_TICKS = 0.1  # of the times in footage

type Indices = NDArray[np.int64]


class Beat(NamedTuple):
    """The even steps of time that video formats need. A tick with no frame is one that was dropped."""

    ticks: Indices  # of each frame, from 0
    period_s: float

    def frames(self) -> Indices:
        """Of each tick, or −1."""
        frames = np.full(self.ticks[-1] + 1, -1)
        frames[self.ticks] = np.arange(len(self.ticks))
        return frames


def beat_of(recording: Recording) -> Beat:
    """The recorder counts what it drops, but a gap in footage shows only in the times.

    The period is measured, as a camera runs only about as fast as it says.
    """
    steps_s, period_s = np.diff(recording.column("time_s")), 1 / recording.metadata["rate_hz"]
    steps = np.maximum(
        1 + recording.column("dropped_before")[1:], np.floor(steps_s / period_s + JITTER_TICKS)
    )
    ticks = np.append(0, steps.cumsum()).astype(np.int64)
    return Beat(ticks, float(steps_s.sum() / ticks[-1] if steps_s.sum() > 0 else period_s))


def frames_with_worm(recording: Recording) -> Indices:
    frames = np.flatnonzero(recording.column("found"))
    if not frames.size:
        raise InputError(f"No frame of {recording.path} holds a worm, so there is no picture to export.")
    return frames


def crop_sizes_px(recording: Recording) -> Points:
    """Width + i height."""
    return np.asarray(recording.column("crop_width_px") + 1j * recording.column("crop_height_px"))


def centroids_in_crops_px(recording: Recording) -> Points:
    x_px, y_px = (
        recording.column(f"centroid_{axis}_px") - recording.column(f"crop_{axis}_px") for axis in "xy"
    )
    return np.asarray(x_px + 1j * y_px)


def sampled_crops(recording: Recording, count: int = SAMPLED_CROPS) -> list[Image]:
    """Small copies, from start to end. A damaged frame must not keep the others from being seen."""
    found = np.flatnonzero(recording.column("found"))
    crops = []
    for frame in found[:: max(found.size // count, 1)].tolist():
        with suppress(InputError):
            if (crop := recording.crop(frame)) is not None:
                step = max(min(crop.shape) // SAMPLED_SIDE_PX, 1)
                crops.append(crop[::step, ::step].copy())
    return crops


def levels_of(crops: list[Image]) -> tuple[float, float]:
    """What to draw as black and as white."""
    low, high = (
        np.percentile(np.concatenate([crop.ravel() for crop in crops]), (0.1, 99.9)) if crops else (0, 255)
    )
    return max(low - (high - low) / 5, 0), high + (high - low) / 10


def as_bytes(crop: Image, levels: tuple[float, float]) -> Image:
    black, white = levels
    gain = 255 / max(white - black, 1)
    return np.asarray(cv2.addWeighted(crop, gain, crop, 0, -gain * black, dtype=cv2.CV_8U))


def background_of(crop: Image) -> float:
    return float(np.median(np.concatenate([crop[0], crop[-1], crop[:, 0], crop[:, -1]])))
