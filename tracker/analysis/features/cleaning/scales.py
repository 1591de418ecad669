"""Deals with frames whose scale the recorder found to be wrong, as after a change of zoom."""

from dataclasses import replace

import numpy as np

from tracker.analysis.track import Flags, Track
from tracker.recording.reader import Recording
from tracker.recording.schema import POSITIONS_WITHDRAWN
from tracker.steering.verdict import Verdict

WRONG_CALIBRATION = Verdict.SCALE_IS_OFF.value[0]
POWERS_OF_LENGTH = {"midline_um": 1, "width_um": 1, "area_um2": 2}


def has_wrong_scale(recording: Recording) -> bool:
    return _first_s(recording, WRONG_CALIBRATION) < np.inf


def with_scale_mended(track: Track, recording: Recording, um_per_px: float | None) -> tuple[Track, Flags]:
    """Also returns the frames whose scale stays in doubt."""
    if not has_wrong_scale(recording):
        return track, np.zeros(len(track.time_s), bool)
    noticed_s = _first_s(recording, WRONG_CALIBRATION)
    is_in_doubt = track.time_s >= min(noticed_s, _first_s(recording, POSITIONS_WITHDRAWN))
    if um_per_px is None:
        return track, is_in_doubt
    # Until the change was noticed, either scale may hold. From then on no frame has a place to rescale.
    is_changed = track.time_s >= noticed_s
    factors = np.where(is_changed, um_per_px / recording.metadata["calibration"]["um_per_px"], 1)
    sizes = {name: (getattr(track, name).T * factors**power).T for name, power in POWERS_OF_LENGTH.items()}
    return replace(track, **sizes), is_in_doubt & ~is_changed


def _first_s(recording: Recording, kind: str) -> float:
    return min((event.time_s for event in recording.events if event.kind == kind), default=np.inf)
