"""What the outline of a mask shows: where tips may be."""

import math

import numpy as np

from tracker.analysis.compiling import compiled
from tracker.analysis.posture.curves import unit
from tracker.analysis.track import Points

MOST_TIPS, BLUNTEST_TIP_RAD = 3, 1.9


def corners_of(outlines: list[Points], width_px: float) -> list[tuple[complex, complex]]:
    """The sharpest corners, and the way into the body from each."""
    arm = max(round(0.8 * width_px), 2)
    corners = [corner for ring in outlines if len(ring) > 3 * arm for corner in _corners(ring, arm).tolist()]
    tips: list[tuple[complex, complex]] = []
    for _, point, way in sorted(corners, key=lambda corner: -corner[0].real):
        if way and all(abs(point - tip) > 0.8 * arm for tip, _ in tips):
            tips.append((point, way / abs(way)))
    return tips[:MOST_TIPS]


@compiled
def _corners(ring: Points, arm: int) -> Points:
    """A row for each sharp point: the cosine of its angle, the point, and the way inwards."""
    corners, count = np.empty((len(ring), 3), np.complex128), 0
    for i in range(len(ring)):
        back, ahead = ring[i - arm] - ring[i], ring[i + arm - len(ring)] - ring[i]
        turn = unit(ahead * back.conjugate())  # inside the body, if its angle is positive
        if turn.imag > -0.01 and turn.real > math.cos(BLUNTEST_TIP_RAD):
            corners[count, 0], corners[count, 1], corners[count, 2] = turn.real, ring[i], back + ahead
            count += 1
    return corners[:count]
