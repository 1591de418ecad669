"""The worm's usual size and looks, from the frames that show it plainly."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tracker.analysis.posture.curves import lengths
from tracker.analysis.posture.postures import Postures
from tracker.analysis.track import Flags, Reals

WINDOW_S, FEWEST_FRAMES, MOST_FRAMES = 5, 21, 151  # over which the size is taken; a worm can contract
PROFILE_FRAMES = 500
SLENDER_SHARE = 0.75  # of what the slenderer frames have; a body folded in two has a quarter
BEND_SHARE = 0.85  # of the greatest width, near an end: a tip tapers more
STUMP_SHARES = 0.55, 0.68  # of the greatest width, one and two points from an end; a nose has less
COMMON_SHARE = 0.25
FRAGMENT_SHARE = 0.8  # of the median length; a shorter line is not the whole worm, wherever it ends
LEAST_SLENDER = 3.5  # lengths to the greatest width, which even a dumpy worm has
LENGTH_SHARE, LENGTH_PX = 0.04, 1  # by which a midline may differ from the usual length
WIDTH_SHARE, WIDTH_PX = 0.3, 0.5  # and from the usual widths, as a share of the greatest
BLOCK = 4096


class Body(NamedTuple):
    """In one frame. Profiles run from the head."""

    length_px: float
    width_px: Reals
    brightness: Reals  # its mean is 1


class Usual(NamedTuple):
    length_px: Reals  # in each frame
    mean_width_px: Reals
    width_profile: Reals  # its mean is 1
    brightness_profile: Reals

    def body(self, row: int) -> Body:
        widths_px = self.mean_width_px[row] * self.width_profile
        return Body(float(self.length_px[row]), widths_px, self.brightness_profile)

    def strangeness(self, postures: Postures) -> Reals:
        """How far each midline is from the usual body: 1 at the most that is allowed, NaN with none."""
        return np.concatenate([self._strangeness(postures, rows) for rows in _blocks(len(postures))])

    def _strangeness(self, postures: Postures, rows: slice) -> Reals:
        length_px, widths_px = self.length_px[rows], self.mean_width_px[rows, None] * self.width_profile
        in_length = np.abs(lengths(postures.midline_px[rows]) - length_px)
        either_way = [np.abs(postures.width_px[rows, ::way] - widths_px)[:, 2:-2] for way in (1, -1)]
        # Two points together, since one alone may be off by noise.
        in_width = np.minimum(*((off[:, 1:] + off[:, :-1]).max(axis=1) / 2 for off in either_way))
        in_length /= LENGTH_SHARE * length_px + LENGTH_PX
        in_width /= WIDTH_SHARE * widths_px.max(axis=1) + WIDTH_PX
        return np.asarray(np.maximum(in_length, in_width))


def folded(postures: Postures) -> Flags:
    """Midlines that are too short for their width: they run through two parts of the body at once."""
    widest_px = postures.width_px.max(axis=1) + 1e-9
    slenderness = _lengths(postures) / widest_px
    least = SLENDER_SHARE * np.nanquantile(slenderness, 0.85) if postures.has_midline.any() else 0
    ends_in_a_bend = postures.width_px[:, [4, -5]].max(axis=1) > BEND_SHARE * widest_px
    return np.asarray(slenderness < np.maximum(least, np.where(ends_in_a_bend, 2, 1) * LEAST_SLENDER))


def cut_short(postures: Postures, ends_on_edge: Flags) -> Flags:
    """Midlines that end on the crop's edge where the body is too wide for a tip.

    A slanting cut can look like a tip, so where stumps are common no end on the edge is believed.
    """
    if not postures.has_midline.any():
        return postures.has_midline
    length_px = _lengths(postures)
    is_whole = ~ends_on_edge.any(axis=1) & (length_px > FRAGMENT_SHARE * np.nanmedian(length_px))
    # A longer one has run along a track to the edge.
    is_short = ~is_whole & (length_px < (np.median(length_px[is_whole]) if is_whole.any() else np.inf))
    limits_px = postures.width_px.max(axis=1)[:, None, None] * STUMP_SHARES
    is_wide = (postures.width_px[:, [[1, 2], [-2, -3]]] > limits_px).any(axis=2)
    is_stump = is_short & (is_wide & ends_on_edge).any(axis=1)
    return np.asarray(is_short if is_stump.sum() > COMMON_SHARE * is_short.sum() else is_stump)


def usual_of(postures: Postures, period_s: float) -> Usual:
    """From the frames with a midline, of which there must be one. Their heads must come first."""
    rows = np.flatnonzero(postures.has_midline)
    window = int(np.clip(WINDOW_S / period_s, FEWEST_FRAMES, MOST_FRAMES))
    sizes = (
        np.interp(np.arange(len(postures)), rows, _running_median(values[rows], window))
        for values in (_lengths(postures), postures.width_px.mean(axis=1))
    )
    some = rows[:: len(rows) // PROFILE_FRAMES + 1]
    profiles = (
        np.median(values[some] / (values[some].mean(axis=1, keepdims=True) + 1e-9), axis=0)
        for values in (postures.width_px, postures.brightness)
    )
    return Usual(next(sizes), next(sizes), *profiles)


def _lengths(postures: Postures) -> Reals:
    return np.concatenate([lengths(postures.midline_px[rows]) for rows in _blocks(len(postures))])


def _running_median(values: Reals, window: int) -> Reals:
    window = min(window, len(values))
    windows = sliding_window_view(values, window)
    medians = np.concatenate([np.median(windows[rows], axis=1) for rows in _blocks(len(windows))])
    return np.pad(medians, (window // 2, (window - 1) // 2), mode="edge")


def _blocks(count: int) -> list[slice]:
    """So that a long recording needs no copy of all its midlines."""
    return [slice(start, start + BLOCK) for start in range(0, max(count, 1), BLOCK)]
