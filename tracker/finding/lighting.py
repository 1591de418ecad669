"""Shrink a part of the frame and even out its lighting, whatever the polarity and bit depth."""

from functools import cache
from typing import cast

import cv2
import numpy as np

from drivers.camera import Image
from tracker.finding.found import Box, Bytes, Patch

THICKEST_WIDTHS = 4.5  # a tight coil is about three body widths across; anything thicker is background
DIMMEST_LIGHT = 16  # of 255; dividing by less would turn noise into contrast


@cache
def square(side_px: int) -> Bytes:
    return np.ones((side_px, side_px), np.uint8)


def odd(length_px: float) -> int:
    """The nearest side that a centred kernel can have."""
    return max(2 * int(length_px / 2) + 1, 3)


def shrink(frame: Image, box: Box, step_px: int) -> Patch:
    """The box at about 1/step of the resolution, in 8 bits. The cost follows the size of the result."""
    pixels = frame[box.slices]
    columns, rows = max(round(box.width / step_px), 1), max(round(box.height / step_px), 1)
    if step_px > 2:  # in two stages, each pixel averages 16 of the frame's and not 4
        pixels = cv2.resize(pixels, (2 * columns, 2 * rows))
    if step_px > 1:
        pixels = cv2.resize(pixels, (columns, rows))
    if pixels.dtype != np.uint8:
        pixels = cv2.convertScaleAbs(pixels, alpha=255 / max(int(pixels.max()), 1))
    return Patch(pixels, box)


def even_out(pixels: Bytes, width_px: float, bright: bool) -> Bytes:
    """Each pixel's contrast, 0 to 255, with the background that a body of this width would hide.

    The background is the image without thin lines of the other polarity (the floor of a track), and then
    without anything worm-sized of this one. Unlike a blur, that keeps steps such as the plate's rim in place.
    """
    thin, thick = odd(width_px), odd(THICKEST_WIDTHS * width_px)
    toward, away = (cv2.dilate, cv2.erode) if bright else (cv2.erode, cv2.dilate)
    background = toward(away(toward(pixels, square(thin)), square(thin + thick - 1)), square(thick))
    if bright:  # scattered light adds to the background, where absorption multiplies it
        brightest = max(int(pixels.max()), DIMMEST_LIGHT)
        return cast(Bytes, cv2.convertScaleAbs(cv2.subtract(pixels, background), alpha=255 / brightest))
    light = cv2.max(background, DIMMEST_LIGHT)  # type: ignore[call-overload]
    return cast(Bytes, cv2.divide(cv2.subtract(background, pixels), light, scale=255))
