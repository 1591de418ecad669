"""The published rule: the largest 8-connected component at or below mean − 3σ."""

import math

import cv2
import numpy as np

from drivers.camera import Image
from tracker.finding.found import Box, Bytes, Found, Patch

SIGMAS = 3
VARIANCE_ERROR = 1e-10  # of the mean square; well above the rounding in OpenCV's one-pass sums


def find_published(frame: Image) -> Found | None:
    limit = _darkest_limit(frame)
    body = None if limit < 0 else _largest_component((frame <= limit).view(np.uint8))
    if body is None:
        return None
    columns = cv2.reduce(body.pixels, 0, cv2.REDUCE_SUM, dtype=cv2.CV_32S).ravel()
    rows = cv2.reduce(body.pixels, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S).ravel()
    total = int(rows.sum())
    x, y = (int(sums @ np.arange(len(sums))) / total for sums in (columns, rows))
    return Found(
        body.box, body.point_in_frame(x, y), total / 255, body.box.touches_edge(frame.shape), body=body
    )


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
    """Of equals, the first in reading order. Only those whose box could hold a winner are counted."""
    contours, hierarchy = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    if not contours:
        return None
    parents = hierarchy.reshape(-1, 4)[:, 3].tolist()
    outlines = [(cv2.boundingRect(c), c) for c, parent in zip(contours, parents, strict=True) if parent < 0]
    outlines.sort(key=lambda outline: -outline[0][2] * outline[0][3])
    best, best_rank = None, (0, 0, 0)
    for rectangle, contour in outlines:
        box = Box(*rectangle)
        if box.width * box.height < best_rank[0]:
            break
        x, y = contour.ravel()[:2].tolist()  # an outline starts at its component's first pixel
        pixels = mask[box.slices].copy()
        area = cv2.floodFill(pixels, None, (x - box.x, y - box.y), 255, flags=8)[0]
        if (area, -y, -x) > best_rank:
            cv2.threshold(pixels, 1, 255, cv2.THRESH_BINARY, dst=pixels)
            best, best_rank = Patch(pixels, box), (area, -y, -x)
    return best
