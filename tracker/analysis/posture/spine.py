"""A rough midline of a body that does not touch itself."""

import numpy as np
from numpy.typing import NDArray

from tracker.analysis.posture.compiling import compiled
from tracker.analysis.track import Points
from tracker.finding.found import Bytes

Whole = NDArray[np.int32]


@compiled
def spine_of(mask: Bytes, width_px: float) -> Points:
    """The middles of slices across the body, from one end to the other. It stops short of both."""
    rows, columns = mask.shape
    stride = columns + 2
    steps = np.zeros((rows + 2) * stride, np.int32)  # 0 is off the body, and a margin of it lies all round
    start = area = 0
    for y in range(rows):
        for x in range(columns):
            if mask[y, x]:
                start, area = (y + 1) * stride + x + 1, area + 1
                steps[start] = 1
    order = np.empty(area, np.int32)
    # The pixel furthest from any other is an end, and the one furthest from that is the other end.
    count = _spread(steps, stride, start, order)
    _spread(steps, stride, np.int64(order[count - 1]), order)
    from_first = steps.copy()
    _spread(steps, stride, np.int64(order[count - 1]), order)

    first, last = order[count - 1], order[0]
    span = from_first[last] - from_first[first]
    slices = max(int(1.5 * span / width_px), 4)
    sums, counts = np.zeros(slices, np.complex128), np.zeros(slices, np.int32)
    for pixel in order[:count]:
        along = from_first[pixel] - from_first[first] - steps[pixel] + steps[last] + span
        index = min(max(along * slices // (2 * span + 1), 0), slices - 1)
        sums[index] += complex(pixel % stride - 1, pixel // stride - 1)
        counts[index] += 1
    filled = 0
    for index in range(slices):
        if counts[index]:
            sums[filled] = sums[index] * (1 / counts[index])
            filled += 1
    return sums[:filled]


@compiled
def _spread(steps: Whole, stride: int, start: int, order: Whole) -> int:
    """Numbers the body's pixels by their steps from the start, counting on from its last numbers."""
    unvisited = 0
    for pixel in range(len(steps)):
        unvisited = max(unvisited, steps[pixel])
    steps[start], order[0] = unvisited + 1, start
    done, count = 0, 1
    while done < count:
        pixel = order[done]
        done += 1
        for offset in (1, -1, stride, -stride, stride + 1, stride - 1, 1 - stride, -1 - stride):
            if 0 < steps[pixel + offset] <= unvisited:
                steps[pixel + offset], order[count] = steps[pixel] + 1, pixel + offset
                count += 1
    return count
