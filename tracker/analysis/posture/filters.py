"""Filters for shrunk crops, on which OpenCV's take several times as long.

Each works on a flat copy with a margin, so that its loops are long and vectorise.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracker.analysis.compiling import compiled, inner
from tracker.finding.found import Bytes

type Singles = NDArray[np.float32]

LANES = 32  # bytes that the processor takes at once
FURTHEST_PX = 15  # its square fits in a byte
OUTLINE_PX = np.float32(0.4)  # from the middle of a pixel that lies on the outline


@inner
def value_at(image: NDArray[Any], point: complex) -> float:
    """Between pixels. Beyond the image it is as at the edge."""
    rows, columns = image.shape
    x, y = min(max(point.real, 0.0), columns - 1.001), min(max(point.imag, 0.0), rows - 1.001)
    left, top = np.uint32(x), np.uint32(y)
    right, bottom = np.uint32(left + 1), np.uint32(top + 1)
    upper = image[top, left] * (right - x) + image[top, right] * (x - left)
    lower = image[bottom, left] * (right - x) + image[bottom, right] * (x - left)
    return float(upper + (lower - upper) * (y - top))


@compiled
def extremes(image: Bytes, side_px: int, is_least: bool) -> Bytes:
    """The greatest or least value in the square round each pixel. Its side is odd."""
    rows, columns = image.shape
    reach, flip = side_px // 2, np.uint8(255 * is_least)
    stride = columns + reach
    flat = np.zeros((rows + side_px) * stride, np.uint8)
    spare = np.zeros(len(flat), np.uint8)
    for y in range(rows):
        row = flat[(y + reach) * stride + reach :]
        for x in range(columns):
            row[x] = image[y, x] ^ flip
    for step in (1, stride):
        covered = 1
        while covered < side_px:
            more = min(covered, side_px - covered)
            ahead = flat[more * step :]
            for i in range(len(ahead)):
                spare[i] = max(flat[i], ahead[i])
            flat, spare, covered = spare, flat, covered + more
    result = np.empty((rows, columns), np.uint8)
    for y in range(rows):
        row = flat[y * stride :]
        for x in range(columns):
            result[y, x] = row[x] ^ flip
    return result


def depths_in(mask: Bytes, reach_px: int) -> Singles:
    """How far each pixel lies inside the outline, up to about `reach_px`; negative outside."""
    reach_px = min(reach_px, FURTHEST_PX)
    return _signed_roots(mask, *(_square_distances(mask, reach_px, to_body) for to_body in (False, True)))


@compiled
def _square_distances(mask: Bytes, reach_px: int, to_body: bool) -> Bytes:
    """To the body, or else to the agar, which also lies all round the mask. The rows have a margin."""
    rows, columns = mask.shape
    stride, far = (columns + reach_px + LANES - 1) // LANES * LANES, np.uint8(reach_px)
    upright = np.empty((rows + 2) * stride, np.uint8)  # the distance within the pixel's own column
    for i in range(len(upright)):
        upright[i] = far * to_body
    for y in range(rows):
        row = upright[(y + 1) * stride :]
        for x in range(columns):
            row[x] = far * ((mask[y, x] == 0) == to_body)
    for y in range(1, 2 * rows + 1):  # down, and back up
        at, last = (y, y - 1) if y <= rows else (2 * rows + 1 - y, 2 * rows + 2 - y)
        row, before = upright[at * stride :], upright[last * stride :]
        for x in range(stride):
            row[x] = min(row[x], np.uint8(before[x] + 1))
    squares = np.empty(len(upright), np.uint8)
    for i in range(len(upright)):
        upright[i], squares[i] = upright[i] * upright[i], far * far
    for aside in range(1 - reach_px, reach_px):
        others, across = upright[stride + aside :], np.uint8(aside * aside)
        room = np.uint8(255 - across)
        for i in range(rows * stride):
            squares[i] = min(squares[i], np.uint8(min(others[i], room) + across))
    return squares


@compiled
def _signed_roots(mask: Bytes, inward: Bytes, outward: Bytes) -> Singles:
    rows, columns = mask.shape
    depths, stride = np.empty((rows, columns), np.float32), len(inward) // (rows + 2)
    for y in range(rows):
        inside, outside = inward[y * stride :], outward[y * stride :]
        for x in range(columns):
            square = np.float32(inside[x]) - np.float32(outside[x])
            depths[y, x] = math.copysign(math.sqrt(abs(square)) - OUTLINE_PX, square)
    return depths
