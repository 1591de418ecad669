"""When a worm was seen, and what may be compared across time. All rules about rates and gaps are here."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracker.analysis.track import Flags, Points, Reals

type Indices = NDArray[np.intp]

STEP_S = 0.5  # features look at a worm this often, whatever the frame rate
LONGEST_BRIDGE_S = 2.0
LATE = 1.5  # in frame periods; after longer than this, a frame is missing
COARSEST = 1.3  # a movement is read only between frames this many times its own duration apart
LEAST_RATE_HZ = 1 / (COARSEST * STEP_S)  # for whatever rests on a step
SLACK = 0.1  # in frame periods; a frame that comes so little early still closes a step
FASTEST_LENGTHS_PER_S = 1.5
JITTER_LENGTHS = 0.05


class Timeline:
    """Cuts a track into stretches, wherever the worm was lost or turned up somewhere else."""

    def __init__(self, time_s: Reals, centroid_um: Points, has_midline: Flags, length_um: float) -> None:
        self.time_s = time_s
        self.period_s = float(np.median(np.diff(time_s))) if len(time_s) > 1 else STEP_S
        self.step_s = float(np.clip(self.period_s, STEP_S, LONGEST_BRIDGE_S))  # longer if the rate is low
        bridge_s = max(LONGEST_BRIDGE_S, LATE * self.period_s)
        placed = np.flatnonzero(np.isfinite(centroid_um))
        seen = np.flatnonzero(np.isfinite(centroid_um) | has_midline)
        begins = np.zeros(len(time_s), bool)
        for frames in (seen, placed):
            begins[frames[1:]] |= np.diff(time_s[frames]) > bridge_s
        begins[placed[1:]] |= self._jumps(time_s[placed], centroid_um[placed] / length_um)
        self.stretch = np.cumsum(begins)

    def _jumps(self, time_s: Reals, place_lengths: Points) -> Flags:
        """Missing frames are bridged only where the worm carried on much as it was going."""
        span_s, distance = np.diff(time_s), np.abs(np.diff(place_lengths))
        speed = np.pad(distance / span_s, 1)
        nearby = np.minimum(2 * np.maximum(speed[:-2], speed[2:]), FASTEST_LENGTHS_PER_S)
        is_gap = span_s > LATE * self.period_s
        credible = np.where(is_gap, 0, 4 * JITTER_LENGTHS) + JITTER_LENGTHS
        jumps: Flags = distance > credible + span_s * np.where(is_gap, nearby, FASTEST_LENGTHS_PER_S)
        return jumps

    def samples(self, is_known: Flags) -> Indices:
        """Real frames about a step apart. A shape is never interpolated for its own sake: it would shrink."""
        frames = np.flatnonzero(is_known)
        steps = (self.time_s[frames] - self.time_s[frames[:1]]) / STEP_S
        slot = np.round(steps)
        # Of two frames as near, as at 5 or 15 Hz, the earlier is taken, however their times were rounded.
        nearest_first = np.lexsort((np.abs(steps - slot).round(3), slot))
        is_kept = np.diff(steps, prepend=-np.inf) > 0.6
        is_kept[nearest_first[np.diff(slot, prepend=-np.inf) > 0]] = True
        return frames[is_kept]


class Signal:
    """Something known at some frames, which can be read between them but never across a gap."""

    def __init__(self, timeline: Timeline, values: NDArray[Any], is_known: Flags) -> None:
        self._timeline, self._values = timeline, values
        self._frames = np.flatnonzero(is_known)
        self._time_s = timeline.time_s[self._frames]
        self._changes: dict[float, NDArray[Any]] = {}
        self.samples = timeline.samples(is_known)

    def at(self, frames: Indices, offset_s: float, span_s: float) -> NDArray[Any]:
        """The values some time from each frame, finely enough for a movement that lasts `span_s`."""
        timeline = self._timeline
        if not len(self._frames):
            return np.full((len(frames), *self._values.shape[1:]), np.nan, self._values.dtype)
        wanted_s = timeline.time_s[frames] + offset_s
        slack_s = SLACK * min(timeline.period_s, STEP_S) if offset_s else 0
        later = self._time_s.searchsorted(wanted_s - slack_s)
        after = self._frames.take(later, mode="clip")
        after_s, stretch = timeline.time_s[after], timeline.stretch[frames]
        is_exact = np.abs(after_s - wanted_s) < 1e-6
        is_known = timeline.stretch[after] == stretch
        before = np.where(is_exact, after, self._frames.take(later - 1, mode="clip"))
        apart_s = after_s - timeline.time_s[before]
        widest_s = min(COARSEST * span_s, max(COARSEST * STEP_S, LATE * timeline.period_s))
        is_known &= is_exact | (apart_s > 0) & (apart_s <= widest_s) & (timeline.stretch[before] == stretch)
        back = np.maximum((after_s - wanted_s) / np.maximum(apart_s, 1e-6), -SLACK)
        values: NDArray[Any] = self._values[before]
        values -= (last := self._values[after])
        values *= np.where(is_known, back, np.nan).reshape(-1, *[1] * (values.ndim - 1))
        values += last
        return values

    def change(self, span_s: float) -> NDArray[Any]:
        """Over the time that follows each sample."""
        if span_s not in self._changes:
            self._changes[span_s] = self.at(self.samples, span_s, span_s) - self._values[self.samples]
        return self._changes[span_s]
