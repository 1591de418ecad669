"""What the outline of a mask shows: where tips may be, and how far inside it each pixel lies."""

import cv2
import numpy as np

from tracker.analysis.posture.coils.search import Depths
from tracker.analysis.posture.curves import distinct
from tracker.analysis.track import Points
from tracker.finding.found import Bytes

MOST_TIPS, BLUNTEST_TIP_RAD = 3, 1.9


def corners_of(outlines: list[Points], width_px: float) -> list[tuple[complex, complex]]:
    """The sharpest corners, and the way into the body from each."""
    arm = max(round(0.8 * width_px), 2)
    rings = [
        np.concatenate([points[-arm:], points, points[:arm]]) for points in outlines if len(points) > 3 * arm
    ]
    if not rings:
        return []
    back, points, ahead = np.hstack([(ring[: -2 * arm], ring[arm:-arm], ring[2 * arm :]) for ring in rings])
    back, ahead = back - points, ahead - points
    angles = np.angle(ahead * back.conj())  # inside the body, if positive
    sharp = np.flatnonzero((angles > -0.01) & (angles < BLUNTEST_TIP_RAD))
    sharp = sharp[angles[sharp].argsort(kind="stable")]
    tips = sharp[distinct(points[sharp].reshape(-1, 1), 0.8 * arm)][:MOST_TIPS]
    inwards = (back[tips] + ahead[tips]).tolist()
    return [(tip, way / abs(way)) for tip, way in zip(points[tips].tolist(), inwards, strict=True) if way]


def depths_in(mask: Bytes) -> Depths:
    inward, outward = (cv2.distanceTransform(side, cv2.DIST_L2, 5) for side in (mask, ~mask))
    depths = np.subtract(inward, outward, dtype=np.float32)
    return np.asarray(depths - np.copysign(np.float32(0.4), depths))
