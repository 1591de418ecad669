"""Eigenworms: the few shapes of which every posture is nearly a sum."""

from functools import cache
from pathlib import Path

import numpy as np

from tracker.analysis.track import Reals

MODES = 6
BUILT_IN = Path(__file__).with_name("eigenworms.csv")


@cache
def built_in_eigenworms() -> Reals:
    """48 tangent angles from the head × 6 modes."""
    return np.loadtxt(BUILT_IN, delimiter=",", encoding="utf-8")
