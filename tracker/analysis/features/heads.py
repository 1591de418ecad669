"""Fills in what a source leaves unsaid: which end is the head, and whether a place is real."""

from dataclasses import replace

import numpy as np

from tracker.analysis.features.shape import centred, length_um, tangent_angles_rad
from tracker.analysis.features.timeline import STEP_S, Indices
from tracker.analysis.features.worm import Worm
from tracker.analysis.track import Flags, Track

CLEAR_MATCH = 2  # a midline must fit the one before this many times better one way round than the other
LEAST_FRAMES = 5
LEAST_TRAVEL_LENGTHS = 1.5  # longer than almost any reversal
LEAST_FORWARD_SHARE = 0.75
PINNED_LENGTHS = 0.001
LEAST_WRIGGLE_RAD = 0.1  # a body that hardly changes shape may really stay in one place


def without_false_places(track: Track) -> Track:
    """A source that centres each shape on one point, or hangs it from one end, says nothing of travel."""
    midline_um = track.midline_um[np.isfinite(track.midline_um).all(axis=1)]
    if len(midline_um) < 2:
        return track
    least_um = PINNED_LENGTHS * np.abs(np.diff(midline_um[0])).sum()
    anchors_um = np.column_stack([midline_um.mean(axis=1), midline_um[:, [0, midline_um.shape[1] // 2, -1]]])
    is_pinned = np.abs(anchors_um - anchors_um[0]).max(axis=0).min() < least_um
    if is_pinned and tangent_angles_rad(midline_um).std(axis=0).mean() > LEAST_WRIGGLE_RAD:
        return replace(track, centroid_um=np.full_like(track.centroid_um, np.nan))
    return track


@np.errstate(divide="ignore", invalid="ignore")
def with_heads_inferred(track: Track) -> Track:
    """In a run of midlines that follow on clearly, the head is the end that plainly leads."""
    frames = np.flatnonzero(~track.head_is_known)
    frames = frames[length_um(track.midline_um[frames]) > 0]
    if len(frames) < LEAST_FRAMES:
        return track
    run, is_turned = _runs(Worm(track), frames)
    unknown = np.zeros(len(track.time_s), bool)
    unknown[frames] = True
    aligned = Worm(replace(_turned(track, frames[is_turned]), head_is_known=unknown))
    samples = aligned.body.samples
    run_of_sample = run[np.searchsorted(frames, samples)]
    # A step that ends in another run may compare a head with a tail.
    step_end = np.searchsorted(track.time_s[frames], track.time_s[samples] + 0.95 * STEP_S)
    is_within = run[np.minimum(step_end, len(run) - 1)] == run_of_sample
    way = np.nan_to_num(aligned.step.crawl_lengths_per_s) * is_within * STEP_S
    net, gross = (np.bincount(run_of_sample, amounts, run[-1] + 1)[run] for amounts in (way, np.abs(way)))
    is_clear = np.abs(net) >= np.maximum(LEAST_TRAVEL_LENGTHS, (2 * LEAST_FORWARD_SHARE - 1) * gross)
    head_is_known = track.head_is_known.copy()
    head_is_known[frames[is_clear]] = True
    return replace(_turned(track, frames[is_clear & (is_turned ^ (net < 0))]), head_is_known=head_is_known)


def _runs(worm: Worm, frames: Indices) -> tuple[Indices, Flags]:
    """For each frame, its run, and whether it must be turned round to agree with the others in it."""
    points_um = centred(worm.track.midline_um[frames, ::4])
    as_is, turned = (
        np.abs(points_um[1:] - last).sum(axis=1) for last in (points_um[:-1], points_um[:-1, ::-1])
    )
    is_doubtful = np.maximum(as_is, turned) < CLEAR_MATCH * np.minimum(as_is, turned)
    is_apart = (np.diff(worm.time_s(frames)) > 2.5 * STEP_S) | (np.diff(worm.timeline.stretch[frames]) > 0)
    return np.append(0, np.cumsum(is_doubtful | is_apart)), np.append(0, np.cumsum(turned < as_is)) % 2 == 1


def _turned(track: Track, frames: Indices) -> Track:
    profiles = {}
    for name in ("midline_um", "width_um", "brightness"):
        if (profile := getattr(track, name)) is not None:
            profiles[name] = profile.copy()
            profiles[name][frames] = profile[frames, ::-1]
    return replace(track, **profiles)
