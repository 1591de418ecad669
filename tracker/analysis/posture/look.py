"""How the worm looks in its crops: darker or brighter than the agar, how wide, and how strong."""

import math
from collections.abc import Iterable
from statistics import median
from typing import NamedTuple, cast

import cv2
import numpy as np

from drivers.camera import Image
from tracker.analysis.posture.filters import extremes
from tracker.analysis.posture.pieces import fill_false_holes, likeliest_piece
from tracker.finding import segment
from tracker.finding.found import Box, Bytes
from tracker.finding.lighting import THICKEST_WIDTHS, odd, shrink, square
from tracker.finding.shape import pieces, ribbon
from tracker.finding.window import step_for

CROP_WIDTHS = 11  # a crop's longer side is at least about this many widths, even round a tight coil
SMALLEST_CROP_PX = 4
TIGHT_WIDTHS = 2.5  # a narrower crop has no margin, and shows agar only in its corners
GREATEST_RADIUS_OUTLINES = 0.033  # of the length of the outline
SLENDER = 8  # lengths to a width; more is no more like a worm
BORDER_LENGTHS = 0.4  # of a piece; one with more on the crop's border is a patch of light or shade
PALEST_SHARE, DEEPEST_TRACK_SHARE = 0.25, 0.62  # of the body's contrast
TRACK_SQUARE_WIDTHS, TRACK_PX = 1.5, 40  # more thin lines than the tips and some dust make
SPECK_SQUARE_WIDTHS, BRIGHTEST_SPECKS = 1.5, 6  # its area, and its grey against the worm's
TRACK_PEAKS = 1.9  # the darkest parts of a track against the rest


class Look(NamedTuple):
    bright: bool
    width_px: float  # the mean along the body
    area_px: float
    contrast: float  # of its stronger parts, 0 to 255
    palest_share: float  # of that; what is paler is agar, or a track


def look_of(crops: Iterable[Image]) -> Look | None:
    """What most of these crops show; None if nothing stands out in any."""
    looks = [look for crop in crops if (look := _look_in(in_8_bits(crop)))]
    if not looks:
        return None
    bright = 2 * sum(look.bright for look in looks) > len(looks)
    _, widths_px, areas_px, contrasts, shares = zip(
        *(look for look in looks if look.bright == bright), strict=True
    )
    return Look(
        bright, median(widths_px), median(areas_px), median(contrasts), sorted(shares)[len(shares) * 2 // 3]
    )


def contrast_of(crop: Image, bright: bool, width_px: float, step_px: int) -> Bytes:
    """The shrunk crop's contrast with the agar, 0 to 255. The body may lie along its edge."""
    rows, columns = crop.shape
    grey = shrink(crop, Box(0, 0, columns - columns % step_px, rows - rows % step_px), step_px).pixels
    if min(rows, columns) < TIGHT_WIDTHS * width_px:
        corners = grey[[0, 0, -1, -1], [0, -1, 0, -1]]
        agar = np.full_like(grey, corners.min() if bright else corners.max())
    else:
        agar = background(grey, width_px / step_px, bright)
    if bright:  # scattered light adds to the agar's, where absorption multiplies it
        light = _brightest_body(grey, width_px / step_px)
        return cast(Bytes, cv2.convertScaleAbs(cv2.subtract(grey, agar), alpha=255 / light))
    return cast(Bytes, cv2.divide(cv2.subtract(agar, grey), agar, scale=255))


def in_8_bits(crop: Image) -> Bytes:
    """A hot pixel does not set the scale, which would leave the worm a few grey levels."""
    if crop.dtype == np.uint8:
        return cast(Bytes, crop)
    return cast(Bytes, cv2.convertScaleAbs(crop, alpha=255 / max(int(cv2.medianBlur(crop, 3).max()), 1)))


def background(grey: Bytes, width_px: float, bright: bool) -> Bytes:
    """What the finder's `background_of` gives for a body at the edge, with a quicker filter."""
    thin, thick = odd(width_px), odd(THICKEST_WIDTHS * width_px)
    without_body = extremes(extremes(grey, thin, not bright), thin + thick - 1, bright)
    return extremes(without_body, thick, not bright)


def _brightest_body(grey: Bytes, width_px: float) -> float:
    """In dark field. A speck that is brighter than the worm, and comes and goes, must not dim it."""
    rank = max(grey.size - 1 - int(SPECK_SQUARE_WIDTHS * width_px**2), 0)
    return max(float(np.partition(grey, rank, axis=None)[rank]), int(grey.max()) / BRIGHTEST_SPECKS, 1)


def _look_in(crop: Image) -> Look | None:
    if min(crop.shape) < SMALLEST_CROP_PX:
        return None
    agar = float(np.median(np.concatenate([crop[0], crop[-1], crop[:, 0], crop[:, -1]])))
    tries = [_measure(crop, bright, max(crop.shape) / CROP_WIDTHS, agar) for bright in (False, True)]
    _, look = max(tries, key=lambda tried: tried[0])
    return look and _measure(crop, look.bright, look.width_px, agar)[1]


def _measure(crop: Image, bright: bool, width_px: float, agar: float) -> tuple[float, Look | None]:
    """With its merit. A body stands out from the crop's border, and the agar inside a coil does not."""
    step_px = min(step_for(0.8 * width_px), min(crop.shape) // SMALLEST_CROP_PX)
    contrast = contrast_of(crop, bright, width_px, step_px)
    limit, _ = cv2.threshold(contrast, 0, 255, cv2.THRESH_OTSU)
    strong = segment.above(contrast, max(limit, segment.FAINTEST))
    body, area, _, holes = likeliest_piece(strong, complex(*Box.of_frame(strong.shape).middle_px))
    if not area:
        return 0, None
    level = min(sum(segment.statistics(contrast, body)), 255.0)
    if holes:
        outlines, _ = cv2.findContours(body, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
        fill_false_holes(body, GREATEST_RADIUS_OUTLINES * cv2.arcLength(outlines[0], closed=True))
        area = cv2.countNonZero(body)
    grey = cv2.resize(crop, body.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    standing_out = (cv2.mean(grey, body)[0] - agar) * (1 if bright else -1)
    length, width = ribbon(area, pieces(body)[0].perimeter_px)
    on_border = (area - cv2.countNonZero(body[1:-1, 1:-1])) / length
    look = Look(bright, width * step_px, area * step_px**2, level, _palest_share(contrast, level, width))
    merit = standing_out * math.sqrt(area) * min(length / width, SLENDER)
    return merit / (1 + (on_border / BORDER_LENGTHS) ** 4), look


def _palest_share(contrast: Bytes, level: float, width_px: float) -> float:
    """A pale head is kept, unless the walls of tracks are as strong. They are thinner than any head."""
    is_thin = contrast // 2 > cv2.morphologyEx(contrast, cv2.MORPH_OPEN, square(3))
    is_apart = segment.near(segment.above(contrast, segment.CORE_SHARE * level), 1) == 0
    lines = np.sort(contrast[is_thin & is_apart])[::-1]
    rank = max(int(TRACK_SQUARE_WIDTHS * width_px**2), TRACK_PX)
    track = float(lines[rank]) / level if rank < len(lines) else 0
    return min(max(TRACK_PEAKS * track, PALEST_SHARE), DEEPEST_TRACK_SHARE)
