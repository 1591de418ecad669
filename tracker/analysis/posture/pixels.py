"""Walks over the pixels of a mask. Each has a number in a copy with an empty margin all round."""

import numpy as np
from numpy.typing import NDArray

from tracker.analysis.compiling import compiled, inner
from tracker.analysis.track import Points
from tracker.finding.found import Bytes

type Whole = NDArray[np.int32]

EDGE_SHARE = 0.45  # of the contrast just inside it, at the outline


@compiled
def outlined(contrast: Bytes, strongest: Bytes, palest: float, thin: float) -> Bytes:
    """1 where a pixel is no paler than `palest`, and lies inside the outline of whatever is strongest nearby.

    One that is paler than `thin` must belong to a patch that is 3 pixels across.
    """
    rows, columns = contrast.shape
    mask = np.zeros((rows, columns), np.uint8)
    for y in range(rows):
        for x in range(columns):
            own = contrast[y, x]
            if own > palest and own > EDGE_SHARE * strongest[y, x]:
                mask[y, x] = own > thin or _is_broad(contrast, y, x, palest)
    return mask


@inner
def _is_broad(contrast: Bytes, y: int, x: int, palest: float) -> bool:
    rows, columns = contrast.shape
    for row, column in ((y, x), (y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)):
        if 0 <= row < rows and 0 <= column < columns and _palest_round(contrast, row, column) > palest:
            return True
    return False


@inner
def _palest_round(contrast: Bytes, y: int, x: int) -> int:
    up, down = max(y - 1, 0), min(y + 1, contrast.shape[0] - 1)
    left, right = max(x - 1, 0), min(x + 1, contrast.shape[1] - 1)
    return int(min(contrast[y, x], contrast[up, x], contrast[down, x], contrast[y, left], contrast[y, right]))


@compiled
def spine_of(mask: Bytes, width_px: float) -> Points:
    """The middles of slices across one piece, from one end to the other. It stops short of both."""
    steps, pixels, stride = _numbered(mask)
    order = np.empty(len(pixels) + 1, np.int32)
    # The pixel furthest from any other is an end, and the one furthest from that is the other end.
    last, count = np.int64(pixels[0]), 0
    from_first = steps
    for _ in range(3):
        from_first = steps.copy()
        count = _spread(steps, stride, last, order, np.int64(steps[last]))
        last = np.int64(order[count - 1])
    first, last = last, np.int64(order[0])
    span = from_first[last] - from_first[first]
    slices = max(int(1.5 * span / width_px), 4)
    sums, counts = np.zeros(slices, np.complex128), np.zeros(slices, np.int32)
    for pixel in order[:count]:
        along = from_first[pixel] - from_first[first] - steps[pixel] + steps[last] + span
        index = min(max(int(along * slices / (2 * span + 1)), 0), slices - 1)
        sums[index] += _point(pixel, stride)
        counts[index] += 1
    filled = 0
    for index in range(slices):
        if counts[index]:
            sums[filled] = sums[index] * (1 / counts[index])
            filled += 1
    return sums[:filled]


@compiled
def _numbered(mask: Bytes) -> tuple[Whole, Whole, int]:
    """The copy, with 1 on the mask; the numbers of those pixels; and the length of a row."""
    rows, columns = mask.shape
    stride, count = columns + 2, 0
    steps, pixels = np.zeros((rows + 2) * stride, np.int32), np.empty(rows * columns, np.int32)
    for y in range(rows):
        for x in range(columns):
            if mask[y, x]:
                pixels[count] = (y + 1) * stride + x + 1
                steps[pixels[count]] = 1
                count += 1
    return steps, pixels[:count], stride


@inner
def _spread(steps: Whole, stride: int, start: np.int64, order: Whole, highest: np.int64) -> int:
    """Counts the steps from the start to each pixel joined to it, on from the highest count so far."""
    steps[start], order[0] = highest + 1, start
    done, count = 0, 1
    while done < count:
        pixel = order[done]
        step, done = steps[pixel] + 1, done + 1
        for row in range(pixel - stride, pixel + stride + 1, stride):
            for other in range(row - 1, row + 2):
                # With no branch, which the processor could not foresee. `order` has a place to spare.
                old = steps[np.uint32(other)]
                is_new = np.uint32(old - 1) < highest
                steps[np.uint32(other)], order[np.uint32(count)] = old + is_new * (step - old), other
                count += int(is_new)
    return count


@inner
def _point(pixel: np.int32, stride: int) -> complex:
    y = int((pixel + 0.5) * (1 / stride))
    return complex(pixel - y * stride - 1, y - 1)
