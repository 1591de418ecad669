"""Works out which end is the head, where a source leaves it unsaid."""

from dataclasses import replace

import numpy as np

from tracker.analysis.features.kinematics.shape import centred, length_um
from tracker.analysis.features.kinematics.timeline import Indices
from tracker.analysis.features.kinematics.worm import Worm
from tracker.analysis.track import Flags, Track

CLEAR_MATCH = 2  # a midline must fit the one before this many times better one way round than the other
LEAST_FRAMES = 5
LEAST_TRAVEL_LENGTHS = 1.5  # longer than almost any reversal
LEAST_FORWARD_SHARE = 0.75


@np.errstate(divide="ignore", invalid="ignore")
def traction_of(track: Track) -> float:
    """It is the same from either end, so where few heads are known the midlines are only lined up."""
    worm = Worm(track)
    if 2 * worm.has_head.sum() < worm.has_midline.sum():
        frames = np.flatnonzero(worm.has_midline)
        worm = _lined_up(track, frames, _runs(worm, frames)[1])
    return worm.motion(worm.timeline.step_s).traction


@np.errstate(divide="ignore", invalid="ignore")
def with_heads_inferred(track: Track) -> Track:
    """In a run of midlines that follow on clearly, the head is the end that plainly leads."""
    frames = np.flatnonzero(~track.head_is_known)
    frames = frames[length_um(track.midline_um[frames]) > 0]
    if len(frames) < LEAST_FRAMES:
        return track
    run, is_turned = _runs(Worm(track), frames)
    aligned = _lined_up(track, frames, is_turned)
    samples, step_s = aligned.body.samples, aligned.timeline.step_s
    run_of_sample = run[np.searchsorted(frames, samples)]
    # A step that ends in another run may compare a head with a tail.
    step_end = np.searchsorted(track.time_s[frames], track.time_s[samples] + 0.95 * step_s)
    is_within = run[np.minimum(step_end, len(run) - 1)] == run_of_sample
    way = np.nan_to_num(aligned.motion(step_s).crawl_lengths_per_s) * is_within * step_s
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
    is_apart = np.diff(worm.time_s(frames)) > 2.5 * worm.timeline.step_s
    is_apart |= np.diff(worm.timeline.stretch[frames]) > 0
    return np.append(0, np.cumsum(is_doubtful | is_apart)), np.append(0, np.cumsum(turned < as_is)) % 2 == 1


def _lined_up(track: Track, frames: Indices, is_turned: Flags) -> Worm:
    """With the first end taken for the head in these frames, and with no head in the rest."""
    is_chosen = np.zeros(len(track.time_s), bool)
    is_chosen[frames] = True
    return Worm(replace(_turned(track, frames[is_turned]), head_is_known=is_chosen))


def _turned(track: Track, frames: Indices) -> Track:
    profiles = {}
    for name in ("midline_um", "width_um", "brightness"):
        if (profile := getattr(track, name)) is not None:
            profiles[name] = profile.copy()
            profiles[name][frames] = profile[frames, ::-1]
    return replace(track, **profiles)
