"""Shrink a part of the frame and even out its lighting, whatever the polarity and bit depth."""

from functools import cache
from typing import NamedTuple, cast

import cv2
import numpy as np

from drivers.camera import Image
from tracker.finding.found import Box, Bytes, Patch

THICKEST_WIDTHS = 4  # a tight coil is about three body widths across; anything thicker is background
DIMMEST_LIGHT = 16  # of 255; dividing by less would turn noise into contrast
VECTOR_PX = 32  # OpenCV filters rows of a multiple of this length twice as fast as others


class View(NamedTuple):
    """What the finder sees of a part of the frame, when it looks for bodies of one width and polarity."""

    grey: Bytes
    contrast: Patch
    width_px: float  # in the view's own pixels
    bright: bool
    frame_shape: tuple[int, ...]


def view_of(
    grey: Patch, width_px: float, bright: bool, shape: tuple[int, ...], at_edge: bool = False
) -> View:
    contrast = Patch(even_out(grey.pixels, width_px, bright, at_edge), grey.box)
    return View(grey.pixels, contrast, width_px, bright, shape)


@cache
def square(side_px: int) -> Bytes:
    return np.ones((side_px, side_px), np.uint8)


def odd(length_px: float) -> int:
    """The nearest side that a centred kernel can have."""
    return int(length_px) | 1 if length_px > 3 else 3


def shrink(frame: Image, box: Box, step_px: int) -> Patch:
    """The box at about 1/step of the resolution, in 8 bits. It is quickest if the step divides the box."""
    pixels = frame[box.slices]
    columns, rows = max(box.width // step_px, 1), max(box.height // step_px, 1)
    if step_px == 1:  # nothing is averaged, so a slight blur does that against noise
        pixels = cv2.GaussianBlur(pixels, (3, 3), 0.6)
    else:
        if step_px > 2:  # OpenCV halves many times faster than it averages by any other factor
            pixels = _sampled(pixels, 2 * columns, 2 * rows, step_px)
        pixels = cv2.resize(pixels, (columns, rows))
    if pixels.dtype != np.uint8:
        pixels = cv2.convertScaleAbs(pixels, alpha=255 / max(int(pixels.max()), 1))
    return Patch(cast(Bytes, pixels), box)


def _sampled(pixels: Image, columns: int, rows: int, step_px: int) -> Image:
    """A coarse step reads only some of the pixels, so that a large worm costs no more than a small one."""
    if step_px <= 4 or pixels.shape != (rows // 2 * step_px, columns // 2 * step_px):
        return cv2.resize(pixels, (columns, rows))
    first = (step_px - 1) // 4  # puts each pair of samples in the middle of its step
    share = 2 / step_px
    return cv2.resize(pixels[first:, first:], None, fx=share, fy=share, interpolation=cv2.INTER_NEAREST)


def even_out(pixels: Bytes, width_px: float, bright: bool, at_edge: bool = False) -> Bytes:
    """Each pixel's contrast, 0 to 255, with the background that a body of this width would hide.

    The background is the image without thin lines of the other polarity (the floor of a track), and then
    without anything worm-sized of this one. Unlike a blur, that keeps steps such as the plate's rim in place.
    What lies along the image's edge is taken to go on beyond it, unless the body is known to be `at_edge`.
    """
    thin, thick = odd(width_px), odd(THICKEST_WIDTHS * width_px)
    toward, away = (cv2.dilate, cv2.erode) if bright else (cv2.erode, cv2.dilate)
    rows, columns = pixels.shape
    pad = 0 if at_edge else thick // 2
    right = 0 if at_edge else pad + -(columns + 2 * pad) % VECTOR_PX
    padded = cv2.copyMakeBorder(toward(pixels, square(thin)), pad, pad, pad, right, cv2.BORDER_REPLICATE)
    background = toward(away(padded, square(thin + thick - 1)), square(thick))
    background = background[pad : pad + rows, pad : pad + columns]
    if bright:  # scattered light adds to the background, where absorption multiplies it
        brightest = max(int(pixels.max()), DIMMEST_LIGHT)
        return cast(Bytes, cv2.convertScaleAbs(cv2.subtract(pixels, background), alpha=255 / brightest))
    light = cv2.max(background, np.full(pixels.shape, DIMMEST_LIGHT, np.uint8))
    return cast(Bytes, cv2.divide(cv2.subtract(background, pixels), light, scale=255))
