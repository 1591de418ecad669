"""The published rule: the largest 8-connected component at or below mean − 3σ."""

import math

import cv2
import numpy as np

from drivers.camera import Image
from tracker.finding.found import Box, Bytes, Found, Patch
from tracker.finding.segment import SIGMAS, above
from tracker.finding.shape import pieces

SAMPLED_ROWS = 8
VARIANCE_ERROR = 1e-10  # of the mean square; well above the rounding in OpenCV's one-pass sums


def find_published(frame: Image) -> Found | None:
    limit = _darkest_limit(frame)
    body = None if limit < 0 else _largest_component((frame <= limit).view(np.uint8))
    if body is None:
        return None
    centroid_px, area_px = body.centroid_and_area()
    return Found(body.box, centroid_px, area_px, body.box.touches_edge(frame.shape), body=body)


def _darkest_limit(frame: Image) -> int:
    """The highest grey level that counts as worm; negative if none does."""
    mean, deviation = (value.item() for value in cv2.meanStdDev(frame))
    variance = deviation**2
    error = VARIANCE_ERROR * (mean**2 + variance)
    low, high = (mean - SIGMAS * math.sqrt(max(variance + change, 0)) for change in (error, -error))
    if low > math.floor(high):
        return math.floor(high)
    # The limit is within rounding of a grey level, so only NumPy's own arithmetic gives the same answer.
    deviation = frame.std()
    return math.floor(frame.mean() - SIGMAS * deviation) if deviation else -1


def _largest_component(mask: Bytes) -> Patch | None:
    """Of equals, the first in reading order. The mask holds 0 and 1, and is written over."""
    total = cv2.countNonZero(mask)
    if not total:
        return None
    # A worm usually holds most of the dark pixels, and then no other component need be looked at.
    sample = np.flatnonzero(mask[::SAMPLED_ROWS].view(bool))
    if len(sample):
        row, x = divmod(int(sample[len(sample) // 2]), mask.shape[1])
        area, _, _, rectangle = cv2.floodFill(mask, None, (x, row * SAMPLED_ROWS), 2, flags=8)
        if 2 * area > total:
            box = Box(*rectangle)
            return Patch(above(mask[box.slices], 1), box)
    return _largest_by_outlines(above(mask, 0))


def _largest_by_outlines(mask: Bytes) -> Patch | None:
    """Only components whose box could hold a winner are counted."""
    best, best_rank = None, (0, 0, 0)
    for piece in sorted(pieces(mask), key=lambda piece: -piece.box.width * piece.box.height):
        if piece.box.width * piece.box.height < best_rank[0]:
            break
        pixels = piece.cut_from(mask)
        rank = cv2.countNonZero(pixels), -piece.box.y, -piece.first_x
        if rank > best_rank:
            best, best_rank = Patch(pixels, piece.box), rank
    return best
