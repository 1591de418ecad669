"""Tell which part of two touching animals is the one being followed."""

import cv2
import numpy as np

from tracker.finding import segment
from tracker.finding.found import Box, Patch

SHIFT_COST = 0.3  # the share of overlap that a shift by the animal's own size must gain


def own_part(both: Patch, before: Patch, area_px: float) -> Patch:
    """The given area of `both` that lies nearest to the animal's last shape, placed where it fits best."""
    rows, columns = both.pixels.shape
    step_x, step_y = both.step_px
    width, height = max(round(before.box.width / step_x), 1), max(round(before.box.height / step_y), 1)
    shape = cv2.resize(before.pixels, (width, height))
    canvas = cv2.copyMakeBorder(both.pixels, height, height, width, width, cv2.BORDER_CONSTANT)

    overlap = cv2.matchTemplate(canvas, shape, cv2.TM_CCORR)
    y, x = np.indices(overlap.shape)
    last_x, last_y = (
        width + (before.box.x - both.box.x) / step_x,
        height + (before.box.y - both.box.y) / step_y,
    )
    shifts = np.minimum(np.hypot(x - last_x, y - last_y) / max(width, height), 1)
    top, left = np.unravel_index(np.argmax(overlap * (1 - SHIFT_COST * shifts)), overlap.shape)

    elsewhere = np.full_like(canvas, 255)
    elsewhere[top : top + height, left : left + width] = ~segment.above(shape, int(shape.max()) // 2)
    distance = cv2.distanceTransform(elsewhere, cv2.DIST_L2, 3)[Box(width, height, columns, rows).slices]
    distances = np.sort(distance[both.pixels > 0])
    held_px = (
        np.cumsum(both.pixels[both.pixels > 0][np.argsort(distance[both.pixels > 0])]) / 255 * both.scale**2
    )
    furthest = distances[min(int(np.searchsorted(held_px, area_px)), len(distances) - 1)]
    own = np.where(distance <= furthest, both.pixels, np.uint8(0))
    place = Box(*cv2.boundingRect(own))
    return Patch(own[place.slices], both.box_in_frame(*place))
