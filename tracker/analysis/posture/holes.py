"""Tells the agar inside a coil from the pale parts of a translucent body."""

import cv2
import numpy as np

from tracker.finding.found import Box, Bytes

SPECK_SQUARE_RADII = 0.1


def fill_false_holes(body: Bytes, radius_px: float) -> bool:
    """Fills specks, and holes that lie about a radius from the agar outside. Returns whether any is left."""
    body = body[Box(*cv2.boundingRect(body)).slices]
    agar = cv2.copyMakeBorder(~body, 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=(255,))
    count, gaps = cv2.connectedComponents(agar, connectivity=4)
    depths = cv2.distanceTransform((gaps != 1).view(np.uint8), cv2.DIST_L2, 3)  # the first gap is that agar
    is_hole = gaps > 1
    labels = gaps[is_hole].astype(int)
    areas, total_depths = (np.bincount(labels, weights, count) for weights in (None, depths[is_hole]))
    is_true = (total_depths > (radius_px + 0.5) * areas) & (areas >= SPECK_SQUARE_RADII * radius_px**2)
    body[is_hole[1:-1, 1:-1]] = np.where(is_true[labels], 0, 255)
    return bool(is_true.any())
