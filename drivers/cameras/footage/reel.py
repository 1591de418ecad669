"""What every reader of footage returns, and the checks they share."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from drivers.camera import Image
from drivers.errors import InputError

MAX_PIXELS = 2**27  # more than a microscope camera has, and little enough to hold in memory


@dataclass(frozen=True)
class Reel:
    pictures: Iterator[tuple[Image, float | None]]  # each with its time in seconds, where stated
    rate_hz: float | None
    count: int | None


def untimed(images: Iterable[Image]) -> Iterator[tuple[Image, None]]:
    return ((image, None) for image in images)


def check_size(path: Path, width_px: int, height_px: int) -> None:
    if not 0 < width_px * height_px <= MAX_PIXELS:
        raise InputError(
            f"{path} has frames of {width_px} × {height_px} pixels; the limit is "
            f"{MAX_PIXELS // 10**6} megapixels. Check the file, or crop it."
        )


def to_grey(path: Path, pixels: Image) -> Image:
    """From rows by columns, with grey or RGB and perhaps alpha along a third axis."""
    if pixels.dtype not in (np.uint8, np.uint16):
        raise InputError(f"{path} has pixels of type {pixels.dtype}. Convert it to 8 or 16 bits, unsigned.")
    if pixels.ndim == 2:
        return pixels
    if pixels.shape[2] < 3:
        return pixels[..., 0].copy()
    return cv2.cvtColor(pixels[..., :3], cv2.COLOR_RGB2GRAY)
