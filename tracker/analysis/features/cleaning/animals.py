"""Keeps a track to one animal, where the recorder may have come upon another."""

from dataclasses import fields, replace
from typing import NamedTuple

import numpy as np

from tracker.analysis.features.kinematics.shape import length_um
from tracker.analysis.features.kinematics.timeline import Indices
from tracker.analysis.features.kinematics.worm import Worm
from tracker.analysis.track import Flags, Track

NEAR_LENGTHS = 1.0  # allows for a centroid taken from part of the body
UNSEEN_LENGTHS_PER_S = 0.3  # a brisk crawl in a straight line
ALIKE_LENGTH_RATIO = 1.15
MIDLINES_FOR_A_LENGTH = 5, 60  # the fewest and the most


class Glimpse(NamedTuple):
    """A worm as it comes into sight or goes out of it. What is unknown is NaN."""

    time_s: float
    place_um: complex
    length_um: float

    def may_lead_to(self, later: "Glimpse", size_um: float) -> bool:
        reach_um = size_um * (NEAR_LENGTHS + UNSEEN_LENGTHS_PER_S * (later.time_s - self.time_s))
        is_unlike = abs(np.log(later.length_um / self.length_um)) > np.log(ALIKE_LENGTH_RATIO)
        return not (is_unlike or abs(later.place_um - self.place_um) > reach_um)


def shows_other_animal(track: Track, is_in_doubt: Flags) -> Flags:
    """The frames of all but the animal that was seen in most."""
    is_other = np.zeros(len(track.time_s), bool)
    if not is_in_doubt.any():
        return is_other
    worm = Worm(track)
    seen = np.flatnonzero(worm.has_midline | np.isfinite(track.centroid_um))
    if not len(seen):
        return is_other
    begins = (np.diff(worm.timeline.stretch[seen]) > 0) | ~is_in_doubt[seen[:-1]]
    animal_at = np.zeros(len(track.time_s), int)
    last_seen: dict[int, Glimpse] = {}  # of each animal, the latest last
    for frames in np.split(seen, 1 + np.flatnonzero(begins & is_in_doubt[seen[1:]])):
        first = _glimpse(worm, frames)
        known = (one for one in reversed(last_seen) if last_seen[one].may_lead_to(first, worm.size_um))
        animal_at[frames] = animal = next(known, len(last_seen))
        last, earlier = _glimpse(worm, frames[::-1]), last_seen.pop(animal, first)
        last_seen[animal] = last._replace(length_um=earlier.length_um) if np.isnan(last.length_um) else last
    is_other[seen] = animal_at[seen] != np.bincount(animal_at[seen]).argmax()
    return is_other


def _glimpse(worm: Worm, frames: Indices) -> Glimpse:
    """At the first of these frames."""
    fewest, most = MIDLINES_FOR_A_LENGTH
    lengths_um = length_um(worm.track.midline_um[frames[worm.has_midline[frames]][:most]])
    usual_um = float(np.median(lengths_um)) if len(lengths_um) >= fewest else np.nan
    return Glimpse(worm.track.time_s[frames[0]], worm.track.centroid_um[frames[0]], usual_um)


def without_frames(track: Track, is_left_out: Flags) -> Track:
    """As if no worm had been found in them."""
    if not is_left_out.any():
        return track
    blanked = {}
    for field in fields(track):
        if field.name != "time_s" and isinstance(values := getattr(track, field.name), np.ndarray):
            blanked[field.name] = values.copy()
            blanked[field.name][is_left_out] = False if values.dtype == bool else np.nan
    return replace(track, **blanked)  # type: ignore[arg-type]
