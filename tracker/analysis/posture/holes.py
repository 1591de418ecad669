"""Tells the agar inside a coil from the pale parts of a translucent body."""

import cv2
import numpy as np

from tracker.finding.found import Bytes

SPECK_SQUARE_RADII = 0.1


def fill_false_holes(body: Bytes, radius_px: float) -> bool:
    """Fills specks, and holes that lie about a radius from the agar outside. Returns whether any is left."""
    count, gaps = cv2.connectedComponents(np.pad(~body, 1, constant_values=255), connectivity=4)
    depths = cv2.distanceTransform((gaps != 1).view(np.uint8), cv2.DIST_L2, 3)  # the first gap is that agar
    areas, total_depths = (np.bincount(gaps.ravel(), weights, count) for weights in (None, depths.ravel()))
    is_true = (total_depths > (radius_px + 0.5) * areas) & (areas >= SPECK_SQUARE_RADII * radius_px**2)
    is_true[:2] = False
    body[((gaps > 1) & ~is_true[gaps.astype(int)])[1:-1, 1:-1]] = 255
    return bool(is_true.any())
