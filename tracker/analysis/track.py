"""One worm through time, whichever tracker saw it. Points on the plate are complex numbers, x + iy in µm."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from drivers.errors import InputError

SCALES_UM_PER_PX = 0.001, 10_000
POINTS = 49  # of a midline, evenly spaced from the head to the tail

type Reals = NDArray[np.float64]
type Points = NDArray[np.complex128]
type Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Track:
    """Each array has a row for each time. What is unknown or doubtful is NaN, never a guess."""

    time_s: Reals  # increasing
    centroid_um: Points
    midline_um: Points  # times × POINTS
    head_is_known: Flags  # where it is not, a midline may run from the tail
    # What follows is None where the source cannot give it.
    width_um: Reals | None = None  # times × POINTS
    brightness: Reals | None = None  # times × POINTS; the body's contrast with the agar beside it, 0 to 1
    area_um2: Reals | None = None
    is_touching: Flags | None = None  # the body touches itself
    confidence: Reals | None = None  # in the midline, 0 to 1
    details: dict[str, str] = field(default_factory=dict)  # those of an Experiment, and start_time


def check_scale(um_per_px: float | None) -> None:
    least, most = SCALES_UM_PER_PX
    if um_per_px is not None and not least <= um_per_px <= most:
        raise InputError(f"--um-per-px must be from {least} to {most}, not {um_per_px:g}.")
