"""Spells of a behaviour, and how often they come in the time that the worm was watched."""

import numpy as np

from tracker.analysis.features.kinematics.timeline import LONGEST_BRIDGE_S, STEP_S, Indices
from tracker.analysis.track import Flags, Reals

LEAST_WATCH_S = 10  # a rate from less than this would say nothing
LEAST_WINDOW_SHARE = 0.6


class Spells:
    """A short gap splits no spell, and the time in a longer one counts for nothing."""

    def __init__(self, time_s: Reals, is_on: Flags, is_known: Flags | None = None) -> None:
        self._samples = np.arange(len(time_s)) if is_known is None else np.flatnonzero(is_known)
        self._time_s, self._is_on = time_s[self._samples], is_on[self._samples]
        to_next_s = np.diff(self._time_s, append=np.inf)
        goes_on = to_next_s <= LONGEST_BRIDGE_S + 1.5 * STEP_S
        self._lasts_s = np.where(goes_on, to_next_s, STEP_S)
        is_joined = goes_on & self._is_on & np.roll(self._is_on, -1)
        self._first = np.flatnonzero(self._is_on & ~np.roll(is_joined, 1))
        self._last = np.flatnonzero(self._is_on & ~is_joined)
        self._start_is_seen = goes_on[self._first - 1]
        self.is_whole: Flags = self._start_is_seen & goes_on[self._last]
        self.start_s: Reals = self._time_s[self._first]
        self.duration_s: Reals = self._time_s[self._last] + self._lasts_s[self._last] - self.start_s

    @property
    def first_samples(self) -> Indices:
        return self._samples[self._first]

    def total(self, per_s: Reals) -> Reals:
        """For each spell, the sum over time of a rate that is given for each sample."""
        amounts = np.nan_to_num(per_s[self._samples]) * self._lasts_s * self._is_on
        totals: Reals = np.add.reduceat(amounts, self._first)
        return totals

    def samples_of(self, is_chosen: Flags) -> Indices:
        """Those that lie in the chosen spells."""
        inside = np.flatnonzero(self._is_on)
        return self._samples[inside[is_chosen[np.searchsorted(self._first, inside, "right") - 1]]]

    @property
    def share(self) -> float:
        return self.share_of(self.lasts(0))

    def share_of(self, is_chosen: Flags) -> float:
        return self._per_watched_s(self.duration_s[is_chosen].sum())

    def lasts(self, least_s: float) -> Flags:
        """To the nearest step."""
        return self.duration_s > least_s - STEP_S / 2

    def per_min(self, least_s: float = 0) -> float:
        """Of those seen to begin."""
        return 60 * self._per_watched_s(int(np.sum(self._start_is_seen & self.lasts(least_s))))

    def per_min_in_windows(self, window_s: float) -> Reals:
        """In a window that begins at each sample; NaN where too little of it was watched."""
        begins_s = self._time_s - STEP_S / 2
        ends_s, starts_s = begins_s + window_s, self.start_s[self._start_is_seen]
        count = np.searchsorted(starts_s, ends_s) - np.searchsorted(starts_s, begins_s)
        so_far_s = np.append(0, self._lasts_s.cumsum())
        watched_s = so_far_s[np.searchsorted(self._time_s, ends_s)] - so_far_s[:-1]
        is_watched = (watched_s >= LEAST_WINDOW_SHARE * window_s) & (ends_s <= self._time_s[-1:] + STEP_S)
        return np.where(is_watched, 60 * count / np.maximum(watched_s, STEP_S), np.nan)

    def _per_watched_s(self, amount: float) -> float:
        watched_s = self._lasts_s.sum()
        return float(amount / watched_s) if watched_s >= LEAST_WATCH_S else np.nan
