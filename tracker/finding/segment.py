"""From a contrast image to the pixels of one body."""

import math
from collections.abc import Sequence
from typing import cast

import cv2
import numpy as np
from cv2.typing import MatLike

from tracker.finding.found import Bytes
from tracker.finding.lighting import odd, square

SIGMAS = 3
EDGE_SHARE = 0.45  # an outline runs at about half the contrast of the body beside it
PALEST_SHARE = 0.3  # a head or tail, against the mid-body


def background_limit(contrast: Bytes, below: float) -> float:
    """Mean + 3σ of the contrast, over the pixels that are too faint to be worm."""
    mean, deviation = cv2.meanStdDev(contrast, mask=(contrast < below).view(np.uint8))
    return float(mean.item() + SIGMAS * deviation.item())


def foreground(contrast: Bytes, limit: float, width_px: float) -> Bytes:
    """255 where the contrast passes both the limit and half of the strongest contrast nearby.

    A body that fades towards its tips stays whole, while a fainter track that touches it is cut off.
    """
    nearby = cv2.dilate(contrast, square(odd(1.5 * width_px)))
    edge = cv2.max(cv2.convertScaleAbs(nearby, alpha=EDGE_SHARE), limit)  # type: ignore[call-overload]
    return cast(Bytes, cv2.compare(contrast, edge, cv2.CMP_GT))


def outlines(mask: Bytes, shortest_px: float) -> Sequence[MatLike]:
    """The outer outline of each piece, unless it is shorter than this."""
    contours, _ = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    return [c for c in contours if len(c) >= shortest_px and cv2.contourArea(c, oriented=True) <= 0]


def piece(mask: Bytes, outline: MatLike) -> Bytes:
    """The mask with only the piece that has this outline. Its holes stay open."""
    filled = mask.copy()
    cv2.floodFill(filled, None, outline.ravel()[:2].tolist(), 1, flags=8)
    return cast(Bytes, cv2.compare(filled, 1, cv2.CMP_EQ))  # type: ignore[call-overload]


def ribbon(area_px: float, perimeter_px: float) -> tuple[float, float]:
    """Length and width of the rectangle with this area and perimeter, which bending does not change."""
    quarter = perimeter_px / 4
    length_px = max(quarter + math.sqrt(max(quarter**2 - area_px, 0)), math.sqrt(area_px))
    return length_px, area_px / length_px
