"""How the worm looks in its crops: darker or brighter than the agar, how wide, and how strong."""

import math
from collections.abc import Iterable
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

from drivers.camera import Image
from tracker.finding import segment
from tracker.finding.found import Box, Bytes, Patch, Point
from tracker.finding.lighting import even_out, shrink
from tracker.finding.shape import Piece, pieces, ribbon
from tracker.finding.window import step_for

CROP_WIDTHS = 11  # a crop's longer side is at most about this many widths of the tightest coil
OFF_CENTRE = 0.15  # of the crop's longer side; a piece this far from where the worm should be counts half
SMALLEST_CROP_PX = 4


class Look(NamedTuple):
    bright: bool
    width_px: float  # the mean along the body
    contrast: float  # of its stronger parts, 0 to 255


def look_of(crops: Iterable[Image]) -> Look | None:
    """What most of these crops show; None if nothing stands out in any."""
    looks = [look for crop in crops if (look := _look_in(crop))]
    if not looks:
        return None
    bright = 2 * sum(look.bright for look in looks) > len(looks)
    _, widths_px, contrasts = zip(*(look for look in looks if look.bright == bright), strict=True)
    return Look(bright, median(widths_px), median(contrasts))


def contrast_of(crop: Image, bright: bool, width_px: float, step_px: int) -> Patch:
    """The crop, shrunk and evened out. The body may lie along its edge."""
    grey = shrink(crop, Box.of_frame(crop.shape), step_px)
    return Patch(even_out(grey.pixels, width_px / step_px, bright, at_edge=True), grey.box)


def likeliest(found: list[Piece], shape: tuple[int, ...], near_px: Point | None = None) -> Piece:
    """A crop is cut round its worm, so that is the large piece in the middle."""
    middle_px = near_px or Box.of_frame(shape).middle_px

    def merit(piece: Piece) -> float:
        off_centre = math.dist(piece.box.middle_px, middle_px) / (OFF_CENTRE * max(shape))
        return piece.area_px / (1 + off_centre**2)

    return max(found, key=merit)


def _look_in(crop: Image) -> Look | None:
    if min(crop.shape) < SMALLEST_CROP_PX:
        return None
    agar = float(np.median(np.concatenate([crop[0], crop[-1], crop[:, 0], crop[:, -1]])))
    tries = [_measure(crop, bright, max(crop.shape) / CROP_WIDTHS, agar) for bright in (False, True)]
    _, look = max(tries, key=lambda tried: tried[0])
    return look and _measure(crop, look.bright, look.width_px, agar)[1]


def _measure(crop: Image, bright: bool, width_px: float, agar: float) -> tuple[float, Look | None]:
    """With how far the body stands out from the crop's border, which the agar inside a coil does not."""
    contrast = contrast_of(crop, bright, width_px, max(step_for(width_px) * 2 // 3, 1))
    mask = _strong_parts(contrast.pixels)
    if not (found := pieces(mask)):
        return 0, None
    piece = likeliest(found, mask.shape)
    body = piece.cut_from(mask)
    level = sum(segment.statistics(contrast.pixels[piece.box.slices], body))
    grey = cv2.resize(crop, mask.shape[::-1], interpolation=cv2.INTER_NEAREST)[piece.box.slices]
    standing_out = (cv2.mean(grey, body)[0] - agar) * (1 if bright else -1)
    _, width = ribbon(piece.area_px, piece.perimeter_px)
    return standing_out * math.sqrt(piece.area_px), Look(bright, width * contrast.scale, min(level, 255))


def _strong_parts(contrast: Bytes) -> Bytes:
    limit, _ = cv2.threshold(contrast, 0, 255, cv2.THRESH_OTSU)
    return segment.above(contrast, max(limit, segment.FAINTEST))
