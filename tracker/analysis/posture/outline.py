"""What the outline of a mask shows: where tips may be, and how far inside it each pixel lies."""

import cv2
import numpy as np
from cv2.typing import MatLike

from tracker.analysis.posture.search import Depths
from tracker.analysis.track import Points

MOST_TIPS, BLUNTEST_TIP_RAD = 3, 1.9


def corners_of(outlines: list[Points], width_px: float) -> list[tuple[complex, complex]]:
    """The sharpest corners, and the way into the body from each."""
    arm = max(round(0.8 * width_px), 2)
    corners: list[tuple[float, complex, complex]] = []
    for points in (points for points in outlines if len(points) > 3 * arm):
        ring = np.concatenate([points[-arm:], points, points[:arm]])
        back, ahead = ring[: -2 * arm] - points, ring[2 * arm :] - points
        angles = np.angle(ahead * back.conj())  # inside the body, if positive
        sharp = (angles > -0.01) & (angles < BLUNTEST_TIP_RAD)
        corners += zip(*(values[sharp].tolist() for values in (angles, points, back + ahead)), strict=True)
    tips: list[tuple[complex, complex]] = []
    for _, point, inward in sorted(corners, key=lambda corner: corner[0]):
        if inward and all(abs(point - tip) > 0.8 * arm for tip, _ in tips):
            tips.append((point, inward / abs(inward)))
    return tips[:MOST_TIPS]


def depths_in(mask: MatLike) -> Depths:
    inward, outward = (cv2.distanceTransform(side, cv2.DIST_L2, 5) for side in (mask, cv2.bitwise_not(mask)))
    return np.asarray(inward - outward - np.where(mask, np.float32(0.4), np.float32(-0.4)), np.float32)
