"""Shrink a part of the frame and even out its lighting, whatever the polarity and bit depth."""

from functools import cache
from typing import NamedTuple, cast

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

from drivers.camera import Image
from tracker.finding.found import Box, Bytes, Patch

THICKEST_WIDTHS = 4  # a tight coil is about three body widths across; anything thicker is background
DIMMEST_LIGHT = 40  # of 255; dividing by less would turn noise into contrast
STEEP_SHARE = 0.02  # of the light, lost over one body width
GRID, DEGREE = 16, 6  # samples a side, and the polynomial that is fitted to them
# Of the light's spread, and of the light itself. A step, such as the rim, leaves more than a vignette does.
MISFIT_SHARE, MOST_MISFIT = 0.22, 0.08
LEVELLED_GREY = 170  # leaves room for what is brighter than the fit
VECTOR_PX = 32  # OpenCV filters rows of a multiple of this length twice as fast as others


class View(NamedTuple):
    """What the finder sees of a part of the frame, when it looks for bodies of one width and polarity."""

    detail: Bytes  # `grey` at twice the resolution, where the frame has that
    grey: Bytes
    agar: Bytes
    contrast: Patch
    width_px: float  # in the view's own pixels
    bright: bool
    frame_shape: tuple[int, ...]
    relief: bool = False  # whether `grey` has been redrawn from that


def view_of(
    detail: Bytes, grey: Patch, width_px: float, bright: bool, shape: tuple[int, ...], at_edge: bool = False
) -> View:
    agar = agar_of(grey.pixels, width_px, bright, at_edge)
    contrast = Patch(contrast_of(grey.pixels, agar, bright), grey.box)
    return View(detail, grey.pixels, agar, contrast, width_px, bright, shape)


@cache
def square(side_px: int) -> Bytes:
    return np.ones((side_px, side_px), np.uint8)


def odd(length_px: float) -> int:
    """The nearest side that a centred kernel can have."""
    return int(length_px) | 1 if length_px > 3 else 3


def shrink(frame: Image, box: Box, step_px: int) -> Patch:
    """The box at about 1/step of the resolution, in 8 bits. It is quickest if the step divides the box."""
    return detail_and_shrunk(frame, box, step_px)[1]


def detail_and_shrunk(frame: Image, box: Box, step_px: int) -> tuple[Bytes, Patch]:
    """What `shrink` gives, after the image that it was halved from. At a step of 1 they are the same."""
    pixels = frame[box.slices]
    columns, rows = max(box.width // step_px, 1), max(box.height // step_px, 1)
    if step_px == 1:  # nothing is averaged, so a slight blur does that against noise
        pixels = cv2.GaussianBlur(pixels, (3, 3), 0.6)
    elif pixels.shape != (2 * rows, 2 * columns):
        # OpenCV halves far faster than it averages by other factors.
        pixels = _sampled(pixels, 2 * columns, 2 * rows, step_px)
    grey = pixels if step_px == 1 else cv2.resize(pixels, (columns, rows))
    if pixels.dtype != np.uint8:
        gain = 255 / max(int(grey.max()), 1)
        pixels, grey = cv2.convertScaleAbs(pixels, alpha=gain), cv2.convertScaleAbs(grey, alpha=gain)
    return cast(Bytes, pixels), Patch(cast(Bytes, grey), box)


def _sampled(pixels: Image, columns: int, rows: int, step_px: int) -> Image:
    """A coarse step reads only some of the pixels, so that a large worm costs no more than a small one."""
    if step_px <= 4 or pixels.shape != (rows // 2 * step_px, columns // 2 * step_px):
        return cv2.resize(pixels, (columns, rows))
    first = (step_px - 1) // 4  # puts each pair of samples in the middle of its step
    share = 2 / step_px
    return cv2.resize(pixels[first:, first:], None, fx=share, fy=share, interpolation=cv2.INTER_NEAREST)


def depth_of(pixels: Bytes, agar: Bytes, bright: bool) -> Bytes:
    """By how many grey levels each pixel passes the agar, in a body's direction."""
    return cast(Bytes, cv2.subtract(pixels, agar) if bright else cv2.subtract(agar, pixels))


def contrast_of(pixels: Bytes, agar: Bytes, bright: bool) -> Bytes:
    """0 to 255, whatever the lamp. Scattered light adds to the agar's, where absorption multiplies it."""
    depth = depth_of(pixels, agar, bright)
    if bright:
        return cast(Bytes, cv2.convertScaleAbs(depth, alpha=255 / max(int(pixels.max()), DIMMEST_LIGHT)))
    return cast(Bytes, cv2.divide(depth, np.maximum(agar, DIMMEST_LIGHT), scale=255))


def agar_of(pixels: Bytes, width_px: float, bright: bool, at_edge: bool = False) -> Bytes:
    """The background, even where the light falls so steeply that a body is no darker than the agar by it."""
    if bright:
        return background_of(pixels, width_px, bright, at_edge)
    # The shading is judged without `at_edge`, which would fill in a vignette's dark rim as if it were a body.
    plain = background_of(pixels, width_px, bright, at_edge=False)
    if (shading := _steep_shading(plain, width_px)) is None:
        return background_of(pixels, width_px, bright, at_edge) if at_edge else plain
    levelled = cast(Bytes, cv2.divide(pixels, shading, scale=LEVELLED_GREY, dtype=cv2.CV_8U))
    agar = background_of(levelled, width_px, bright, at_edge)
    return cast(Bytes, cv2.multiply(agar, shading, scale=1 / LEVELLED_GREY, dtype=cv2.CV_8U))


def rough_agar_of(pixels: Bytes, bright: bool) -> Bytes:
    """The background in a third of the time, where the light changes gently and bodies are 5 px wide."""
    rows, columns = pixels.shape
    few = cv2.resize(pixels, (columns // 4 or 1, rows // 4 or 1))
    agar = cv2.morphologyEx(few, cv2.MORPH_OPEN if bright else cv2.MORPH_CLOSE, square(5))
    return cast(Bytes, cv2.resize(agar, (columns, rows)))


def background_of(pixels: Bytes, width_px: float, bright: bool, at_edge: bool) -> Bytes:
    """The agar with no body of this width and no tracks on it.

    It is the image without thin lines of the other polarity (the floor of a track), and then without
    anything worm-sized of this one. Unlike a blur, that keeps steps such as the plate's rim in place.
    What lies along the image's edge is taken to go on beyond it, unless the body is known to be `at_edge`.
    """
    thin, thick = odd(width_px), odd(THICKEST_WIDTHS * width_px)
    toward, away = (cv2.dilate, cv2.erode) if bright else (cv2.erode, cv2.dilate)
    rows, columns = pixels.shape
    pad = 0 if at_edge else thick // 2
    right = pad + -(columns + 2 * pad) % VECTOR_PX
    plain = toward(pixels, square(thin))
    padded = plain if at_edge else cv2.copyMakeBorder(plain, pad, pad, pad, right, cv2.BORDER_REPLICATE)
    background = toward(away(padded, square(thin + thick - 1)), square(thick))
    return cast(Bytes, background[pad : pad + rows, pad : pad + columns])


def _steep_shading(background: Bytes, width_px: float) -> MatLike | None:
    """A smooth fit to the light, if it falls steeply and has no step in it."""
    grid = cv2.resize(background, (GRID, GRID))
    least, most, _, _ = cv2.minMaxLoc(grid)
    if (most - least) * width_px <= STEEP_SHARE * most * max(background.shape):
        return None
    light = np.log(np.maximum(grid, DIMMEST_LIGHT), dtype=np.float32).ravel()
    fit = _smooth_fit() @ light
    if np.std(light - fit) > min(MISFIT_SHARE * np.std(light), MOST_MISFIT):
        return None
    return cv2.resize(np.exp(fit).reshape(GRID, GRID), background.shape[::-1], interpolation=cv2.INTER_CUBIC)


@cache
def _smooth_fit() -> NDArray[np.float32]:
    """Takes the values on the grid to those of the nearest polynomial."""
    y, x = np.indices((GRID, GRID)).reshape(2, -1) / GRID
    terms = np.stack([x**i * y**j for i in range(DEGREE + 1) for j in range(DEGREE + 1 - i)], axis=1)
    return np.asarray(terms @ np.linalg.pinv(terms), np.float32)
