"""From a crop and its mask to the worm alone, on grey, centred and upright."""

import math
from collections.abc import Iterable
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from drivers.camera import Image

SIZE_PX = 128
LENGTH_PX = 120  # of every worm in its pictures
GREY = 127
BODY_CONTRAST = 64  # the body's median is this much darker than the grey
QUICK_PNG = cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_NONE  # and smaller, with so few greys

type Picture = NDArray[np.uint8]
type Mask = NDArray[np.bool_]


def body_length_px(masks: Iterable[Mask]) -> float:
    """Half the outline, with no midline. Coils and cut-off worms seem short, so a high quantile is taken."""
    return max(float(np.quantile([_outline_px(mask) / 2 for mask in masks], 0.75)), 1)


def upright(crop: Image, mask: Mask, length_px: float) -> tuple[Picture, float]:
    """The picture, and the long axis's angle from the crop's x axis towards its y axis, within ±π/2."""
    moments = cv2.moments(mask.view(np.uint8))
    centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
    angle_rad = math.atan2(2 * moments["mu11"], moments["mu20"] - moments["mu02"]) / 2

    shade, zoom = _shade(crop, mask), LENGTH_PX / length_px
    # Warping skips pixels, so it draws a larger picture, which is then averaged down.
    excess = math.ceil(1 / zoom)
    side_px = SIZE_PX * excess
    sine, cosine = math.sin(angle_rad), math.cos(angle_rad)
    turn = zoom * excess * np.array([[sine, -cosine], [cosine, sine]])
    warp = np.column_stack([turn, (side_px - 1) / 2 - turn @ centre])
    # Most columns are empty, and only those that the worm can reach are worked on.
    outlines, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    columns = (np.concatenate(outlines) @ turn[0] + warp[0, 2]) / excess
    blur_px = 1 + 2 * zoom
    left, right = max(int(columns.min() - blur_px), 0), min(math.ceil(columns.max() + blur_px), SIZE_PX)
    large = cv2.warpAffine(shade, warp, (right * excess, side_px), borderValue=(GREY,))[:, left * excess :]
    picture = np.full((SIZE_PX, SIZE_PX), GREY, np.uint8)
    picture[:, left:right] = cv2.resize(large, (right - left, SIZE_PX), interpolation=cv2.INTER_AREA)
    return picture, angle_rad


def shrunk(picture: Picture, height_px: int, width_px: int) -> Picture:
    """The whole height, and as many of the middle columns as keep the proportions."""
    margin_px = len(picture) * (height_px - width_px) // (2 * height_px)
    middle = picture[:, margin_px : len(picture) - margin_px]
    return np.asarray(cv2.resize(middle, (width_px, height_px), interpolation=cv2.INTER_AREA), np.uint8)


def thumbnail(picture: Picture) -> bytes:
    """A PNG file of the middle columns, where the worm is. Fewer greys halve its size."""
    stretched = np.minimum(shrunk(picture, SIZE_PX, 80) // 16 * 34, 255)
    return cv2.imencode(".png", stretched, QUICK_PNG)[1].tobytes()


def rough_mask(crop: Image) -> Mask:
    """What differs most from the crop's usual grey. It is never empty."""
    difference = np.abs(crop - np.median(crop))
    return np.asarray(difference >= difference.max() / 3)


def _shade(crop: Image, mask: Mask) -> Picture:
    """Dark on grey, whatever the lighting, exposure and bit depth."""
    body = crop[mask].astype(np.float32)
    agar = _middle_value(crop[::4, ::4][~mask[::4, ::4]])
    contrast = _middle_value(body) - agar
    shares = (body - agar) / contrast if contrast else np.ones_like(body)
    shade = np.full(mask.shape, GREY, np.uint8)
    shade[mask] = np.rint(GREY - BODY_CONTRAST * shares).clip(0, GREY).astype(np.uint8)
    return shade


def _middle_value(values: NDArray[Any]) -> float:
    """Several times quicker than np.median."""
    middle = len(values) // 2
    return float(np.partition(values.astype(np.float32), middle)[middle]) if len(values) else 0


def _outline_px(mask: Mask) -> float:
    outlines, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    # Without its staircase, an outline is as long at any angle.
    return sum(cv2.arcLength(cv2.approxPolyDP(outline, 1, closed=True), closed=True) for outline in outlines)
