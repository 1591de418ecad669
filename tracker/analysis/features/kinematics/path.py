"""Measures of the way that a worm took across the plate."""

import numpy as np

from tracker.analysis.features.kinematics.spells import Spells
from tracker.analysis.features.kinematics.states import SLOWEST_LENGTHS_PER_S
from tracker.analysis.features.kinematics.timeline import STEP_S
from tracker.analysis.features.kinematics.worm import Worm
from tracker.analysis.track import Reals

SHARP_TURN_DEG = 120


def speed_um_per_s(worm: Worm, span_s: float) -> Reals:
    speed: Reals = np.abs(worm.path.change(span_s)) / span_s
    return speed


def straightness(worm: Worm, span_s: float, legs: int = 5) -> Reals:
    leg_s, frames = span_s / legs, worm.path.samples
    corners_um = np.array([worm.path.at(frames, leg * leg_s, leg_s) for leg in range(legs + 1)])
    way_um = np.abs(np.diff(corners_um, axis=0)).sum(axis=0)
    has_moved = way_um > SLOWEST_LENGTHS_PER_S * worm.size_um * leg_s
    return np.where(has_moved, np.abs(corners_um[-1] - corners_um[0]) / way_um, np.nan)


def turning_deg_per_s(worm: Worm, span_s: float) -> Reals:
    first_um = worm.path.change(span_s)
    second_um = worm.path.change(2 * span_s) - first_um
    least_um = SLOWEST_LENGTHS_PER_S * worm.size_um * span_s
    turn_deg = np.abs(np.angle(second_um * first_um.conj(), deg=True))
    return np.where(np.minimum(np.abs(first_um), np.abs(second_um)) > least_um, turn_deg / span_s, np.nan)


def acceleration_um_per_s2(worm: Worm) -> Reals:
    first_um, both_um = worm.path.change(STEP_S), worm.path.change(2 * STEP_S)
    acceleration: Reals = np.abs(np.abs(both_um - first_um) - np.abs(first_um)) / STEP_S**2
    return acceleration


def sharp_turns(worm: Worm) -> Spells:
    """Each step at which the centroid moves is compared with the last such step."""
    time_s, step_um = worm.time_s(worm.path.samples), worm.path.change(STEP_S)
    moving = np.flatnonzero(np.abs(step_um) > SLOWEST_LENGTHS_PER_S * worm.size_um * STEP_S)
    turn_deg = np.abs(np.angle(step_um[moving[1:]] * step_um[moving[:-1]].conj(), deg=True))
    is_comparable = np.diff(worm.timeline.stretch[worm.path.samples[moving]]) == 0
    is_turn = np.zeros(len(time_s), bool)
    is_turn[moving[1:]] = (turn_deg > SHARP_TURN_DEG) & is_comparable
    return Spells(time_s, is_turn, np.isfinite(step_um))


def is_roaming(worm: Worm, span_s: float, least_lengths: float) -> Reals:
    """1 or 0, and NaN where it is unknown."""
    roaming: Reals = np.heaviside(np.abs(worm.path.change(span_s)) - least_lengths * worm.length_um, 0)
    return roaming
