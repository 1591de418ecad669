"""The real postures of five strains (Brown et al. 2013, PNAS 110:791), which have no position or size."""

from typing import NamedTuple

import h5py
import numpy as np

from tests.shared import DATA

RATE_HZ = 30  # not stated; the longest series then last the usual 15 minutes
ROUNDING = 0.01  # stored as float16, a straight line bends less than this


class Animal(NamedTuple):
    strain: str
    worm_id: str
    angles_rad: np.ndarray  # frames × 48 tangent angles, with their mean taken off
    is_filled: np.ndarray  # frames that the authors drew in by a straight line across a gap


def animals():
    """A list, since h5py holds its lock for as long as a loop over a group lasts."""
    return list(_read())


def _read():
    with h5py.File(DATA / "motif-5strains" / "postures.h5") as file:
        eigenworms = file["eigenworms"][:]
        for strain, worms in file["worms"].items():
            for worm_id, stored in worms.items():
                amplitudes = stored[:].astype(float)
                is_filled = np.pad(np.abs(np.diff(amplitudes, 2, axis=0)).max(axis=1) < ROUNDING, 1)
                yield Animal(strain, worm_id, amplitudes @ eigenworms, is_filled)
