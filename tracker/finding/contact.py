"""Tell which part of two touching animals is the one being followed."""

import cv2
import numpy as np

from tracker.finding import segment
from tracker.finding.found import Box, Patch

SHIFT_COST = 0.7  # the share of its overlap that a fit loses by lying a body's span from the last place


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
    rings = np.ceil(distance * 2).astype(int)  # half a pixel wide
    held_px = np.bincount(rings.ravel(), both.pixels.ravel()).cumsum() / 255 * both.scale**2
    own = np.where(rings <= np.searchsorted(held_px, area_px), both.pixels, np.uint8(0))
    place = Box(*cv2.boundingRect(own))
    return Patch(own[place.slices], both.box_in_frame(*place))
