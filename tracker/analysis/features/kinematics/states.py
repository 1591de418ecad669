"""Whether a worm is going forward, going backward, pausing or making an omega turn."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from tracker.analysis.features.kinematics.spells import Spells
from tracker.analysis.track import Flags, Reals

type States = NDArray[np.int8]

SLOWEST_LENGTHS_PER_S = 0.02
SHORTEST_MOVE_LENGTHS = 0.03
OMEGA_DEEPEST_DEG = 75  # an even arc then turns through 210°
OMEGA_BEGINS_DEG = 90


class State(IntEnum):
    UNKNOWN = 0
    FORWARD = 1
    BACKWARD = 2
    PAUSE = 3
    OMEGA = 4


def travel_states(time_s: Reals, crawl_lengths_per_s: Reals) -> States:
    """Forward, backward or pause. A twitch that leads nowhere is part of a pause."""
    is_known = np.isfinite(crawl_lengths_per_s)
    states = np.where(is_known, State.PAUSE, State.UNKNOWN).astype(np.int8)
    for state, speed in ((State.FORWARD, crawl_lengths_per_s), (State.BACKWARD, -crawl_lengths_per_s)):
        moves = Spells(time_s, speed > SLOWEST_LENGTHS_PER_S, is_known)
        states[moves.samples_of(moves.total(speed) >= SHORTEST_MOVE_LENGTHS)] = state
    return states


def in_omega(time_s: Reals, opening_deg: Reals) -> Flags:
    bends = Spells(time_s, opening_deg < OMEGA_BEGINS_DEG)
    is_omega = np.zeros(len(time_s), bool)
    is_omega[bends.samples_of(bends.total((opening_deg < OMEGA_DEEPEST_DEG).astype(float)) > 0)] = True
    return is_omega
