"""How far the plate's texture has moved between two frames."""

import math

import cv2
import numpy as np

from drivers.camera import Image
from drivers.geometry import Vector

WORKING_SIDE_PX = 400  # large frames are shrunk until their shorter side is at most twice this
REACH = 0.2  # the largest shift that can be measured, as a share of the shorter side
PEAK_RADIUS_PX = 6
WEAKEST_MATCH = 0.08
RIVAL_SHARE = 0.7


class Reference:
    """One view of the plate, to which others are compared."""

    def __init__(self, image: Image) -> None:
        self._shrink = max(min(image.shape) // WORKING_SIDE_PX, 1)
        texture = self._texture(image)
        self._reach = reach = math.ceil(REACH * min(texture.shape))
        self._template = texture[reach:-reach, reach:-reach]
        self.saw_rivals = False

    def shift_px(self, image: Image) -> Vector | None:
        """None where there is no single clear match.

        Dust on the sensor matches itself in place, so shifts near zero are left out.
        """
        scores = cv2.matchTemplate(self._texture(image), self._template, cv2.TM_CCOEFF_NORMED)
        others = cv2.circle(scores.copy(), (self._reach, self._reach), PEAK_RADIUS_PX, -1, cv2.FILLED)
        _, best, _, (column, row) = cv2.minMaxLoc(others)
        around = scores[row - 1 : row + 2, column - 1 : column + 2]
        if best < WEAKEST_MATCH or around.shape != (3, 3) or around.max() > best or around.min() == best:
            return None
        if cv2.circle(others, (column, row), PEAK_RADIUS_PX, -1, cv2.FILLED).max() > RIVAL_SHARE * best:
            self.saw_rivals |= best > 4 * WEAKEST_MATCH
            return None
        peak = Vector(column + _vertex(around[1]), row + _vertex(around[:, 1]))
        return (peak - Vector(self._reach, self._reach)) * self._shrink

    def _texture(self, image: Image) -> Image:
        """Fine detail at even contrast, so that lighting counts for nothing and a worm for its area only."""
        grey: Image = image.astype(np.float32)
        if self._shrink > 1:
            grey = cv2.resize(
                grey, None, fx=1 / self._shrink, fy=1 / self._shrink, interpolation=cv2.INTER_AREA
            )
        detail = cv2.GaussianBlur(grey, (0, 0), 1.3) - cv2.blur(grey, (13, 13))
        energy = cv2.blur(detail * detail, (21, 21))
        texture: Image = detail / np.sqrt(np.abs(energy) + np.median(energy[::8, ::8]) + 0.01)
        return texture


def _vertex(scores: Image) -> float:
    """Where the parabola through three neighbouring scores peaks."""
    before, at, after = scores.tolist()
    return float((after - before) / (2 * (2 * at - before - after) or 1))
