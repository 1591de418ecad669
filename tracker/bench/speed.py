"""A worm's speed over time, for a glance. It is not a phenotype feature."""

import numpy as np
from numpy.typing import NDArray

type Series = NDArray[np.float64]

SPAN_S = 1  # long enough that the body's sway and the centroid's noise do not pass for travel


def speed_series(time_s: Series, x: Series, y: Series) -> Series:
    """For each frame, in units of x and y a second. NaN where the place at either end is unknown."""
    # Just under the span, so that jitter does not make it jump by a frame.
    earlier = np.maximum(np.searchsorted(time_s, time_s - 0.95 * SPAN_S, side="right") - 1, 0)
    elapsed_s = time_s - time_s[earlier]
    distance = np.hypot(x - x[earlier], y - y[earlier])
    speed: Series = np.divide(distance, elapsed_s, out=np.full(len(time_s), np.nan), where=elapsed_s > 0)
    return speed
