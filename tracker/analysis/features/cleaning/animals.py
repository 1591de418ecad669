"""Keeps a track to one animal, where the recorder may have come upon another."""

from dataclasses import fields, replace
from typing import NamedTuple

import numpy as np

from tracker.analysis.features.kinematics.timeline import Indices
from tracker.analysis.features.kinematics.worm import Worm
from tracker.analysis.track import Flags, Reals, Track

NEAR_LENGTHS = 1.0  # allows for a centroid taken from part of the body
UNSEEN_LENGTHS_PER_S = 0.3  # a brisk crawl in a straight line
COMPARED_SAMPLES = 60  # 30 s, which evens out a contraction, and in which a worm does not grow
# The share by which one animal's length may change, and what is added for the error of a single midline.
LENGTH_CHANGE, MIDLINE_ERROR = 0.08, 0.15


class Glimpse(NamedTuple):
    """A worm as it comes into sight or goes out of it."""

    time_s: float
    place_um: complex  # NaN if it is unknown
    lengths_um: Reals  # those seen nearest to that time, if any

    def may_lead_to(self, later: Glimpse, size_um: float) -> bool:
        reach_um = size_um * (NEAR_LENGTHS + UNSEEN_LENGTHS_PER_S * (later.time_s - self.time_s))
        if abs(later.place_um - self.place_um) > reach_um:
            return False
        if not (count := min(len(self.lengths_um), len(later.lengths_um))):
            return True
        shorter_um, longer_um = sorted(np.median(glimpse.lengths_um) for glimpse in (self, later))
        return bool(longer_um / shorter_um <= 1 + LENGTH_CHANGE + MIDLINE_ERROR / np.sqrt(count))


def shows_other_animal(track: Track, is_in_doubt: Flags, in_contact: Flags) -> Flags:
    """The frames of all but the animal that was seen in most."""
    is_other = np.zeros(len(track.time_s), bool)
    if not (is_in_doubt | in_contact).any():
        return is_other
    worm = Worm(track)
    seen = np.flatnonzero(worm.has_midline | np.isfinite(track.centroid_um))
    if not len(seen):
        return is_other
    animal_at = np.zeros(len(track.time_s), int)
    last_seen: dict[int, Glimpse] = {}  # of each animal, the latest last
    for frames in _visits(worm, seen, is_in_doubt, in_contact):
        first, last = frames[[0, -1]]
        lengths_um = worm.shape.length_um[slice(*worm.frames.searchsorted([first, last + 1]))]
        arrival = Glimpse(track.time_s[first], track.centroid_um[first], lengths_um[:COMPARED_SAMPLES])
        known = (one for one in reversed(last_seen) if last_seen[one].may_lead_to(arrival, worm.size_um))
        animal_at[frames] = animal = next(known, len(last_seen))
        if earlier := last_seen.pop(animal, None):
            lengths_um = np.append(earlier.lengths_um, lengths_um)
        last_seen[animal] = Glimpse(
            track.time_s[last], track.centroid_um[last], lengths_um[-COMPARED_SAMPLES:]
        )
    is_other[seen] = animal_at[seen] != np.bincount(animal_at[seen]).argmax()
    return is_other


def _visits(worm: Worm, seen: Indices, is_in_doubt: Flags, in_contact: Flags) -> list[Indices]:
    """Runs of frames that surely show one animal: until a contact, or a gap or leap after a loss."""
    is_break = (np.diff(worm.timeline.stretch[seen]) > 0) | ~is_in_doubt[seen[:-1]]
    follows_contact = np.diff(in_contact.cumsum()[seen]) > 0
    return np.split(seen, 1 + np.flatnonzero(is_break & is_in_doubt[seen[1:]] | follows_contact))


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
