"""Tell burnt-in text, whose single letters and blurred words are shaped like worms."""

import cv2
import numpy as np

from drivers.camera import Image
from tracker.finding.found import Box, Bytes

FEWEST_LETTERS = 3
SMALLEST_LETTER_PX = 5
INK_SHARE = 0.75  # of the variance lies between ink and paper; noise alone reaches 0.64


def is_lettering(frame: Image, box: Box) -> bool:
    """Whether the box lies in a row of marks of about its height that stand on one line."""
    strip = box.grown_by(4 * box.height, box.height / 2 + 2, frame.shape)
    ink = _ink(frame[strip.slices])
    if ink is None:
        return False
    left, top, width, height, _ = cv2.connectedComponentsWithStats(ink)[2][1:].T
    tall = (height >= max(0.45 * box.height, SMALLEST_LETTER_PX)) & (top + height < strip.height)
    left, right, foot = left[tall], (left + width)[tall], (top + height)[tall]
    rows = abs(foot[:, None] - foot) <= 1
    middle = box.middle_px[0] - strip.x
    return any(
        row.sum() >= FEWEST_LETTERS and left[row].min() - box.height < middle < right[row].max() + box.height
        for row in rows
    )


def _ink(pixels: Image) -> Bytes | None:
    """The rarer of two clearly separate greys, if there are two."""
    grey = cv2.normalize(pixels, np.empty(0), 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
    light = np.asarray(cv2.threshold(grey, 0, 1, cv2.THRESH_OTSU)[1], np.uint8)
    share = light.mean()
    step = cv2.mean(grey, light)[0] - cv2.mean(grey, 1 - light)[0]
    if share * (1 - share) * step**2 <= INK_SHARE * grey.var():
        return None
    return light if share < 0.5 else 1 - light
