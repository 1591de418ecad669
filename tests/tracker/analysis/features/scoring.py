"""Scores reversals against the simulator's truth, and our series against Worm Tracker 2's own."""

from collections import Counter

import numpy as np
from scipy.ndimage import find_objects, label

from tests.eigenworm_basis import wt2_features
from tracker.analysis.features.kinematics.states import State
from tracker.analysis.track import Track

LONG_S = 1.5


def _spells(time_s, is_on, period_s):
    return [(time_s[run][0], time_s[run][-1] + period_s) for (run,) in find_objects(label(is_on)[0])]


def score_reversals(series, true_time_s, behaviour):
    """A long reversal, true or found, counts as matched if it overlaps one of any length of the other kind.

    Each is matched only once, so a reversal found in two pieces costs precision.
    """
    true = _spells(true_time_s, np.asarray(behaviour) == "backward", np.median(np.diff(true_time_s)))
    found = _spells(series.time_s, series.state == State.BACKWARD, np.median(np.diff(series.time_s)))
    counts = Counter()
    for kind, spells, others in (("true", true, found.copy()), ("found", found, true.copy())):
        for start_s, end_s in spells:
            if end_s - start_s >= LONG_S - 0.01:
                match = next((other for other in others if other[0] < end_s and start_s < other[1]), None)
                counts.update({kind: 1, f"{kind} matched": match is not None})
                others[:] = [other for other in others if other is not match]
    return counts


def wt2_track():
    """Returns the track, and that program's own measures."""
    saved = wt2_features()
    worm = saved["worm"]
    midline_um = (worm["posture"]["skeleton"]["x"] + 1j * worm["posture"]["skeleton"]["y"]).T
    time_s = np.arange(len(midline_um)) / saved["info"]["video"]["resolution"]["fps"]
    return Track(time_s, midline_um.mean(axis=1), midline_um, np.ones(len(time_s), bool)), worm
