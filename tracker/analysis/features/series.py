"""What a worm does at each frame."""

from dataclasses import dataclass

import numpy as np

from tracker.analysis.features.kinematics.motion import Motion
from tracker.analysis.features.kinematics.shape import ARM, HEAD, MIDBODY, TAIL, Shape, tangent_angles_rad
from tracker.analysis.features.kinematics.states import State, States, travel_states
from tracker.analysis.features.kinematics.timeline import Indices
from tracker.analysis.features.kinematics.worm import Worm
from tracker.analysis.track import Reals, Track

BLOCK_FRAMES = 1000  # bounds the working memory


@dataclass(frozen=True)
class Series:
    """Each array has a row for each time, and NaN where the value is unknown."""

    time_s: Reals
    speed_um_per_s: Reals  # of the middle third; negative going backward
    centroid_speed_um_per_s: Reals  # unsigned, and so needs no head
    head_speed_um_per_s: Reals
    tail_speed_um_per_s: Reals
    wave_speed_lengths_per_s: Reals  # positive towards the tail
    length_um: Reals
    amplitude_um: Reals
    curvature_per_mm: Reals  # times × POINTS from the head, in rad/mm; NaN within an arm of either end
    eigenworms_rad: Reals  # times × 6
    state: States  # values of State


@np.errstate(divide="ignore", invalid="ignore")
def series_of(track: Track, eigenworms: Reals | None = None) -> Series:
    worm, frames = Worm(track, eigenworms), np.arange(len(track.time_s))
    span_s = worm.timeline.step_s
    blocks = [_block(worm, some, span_s) for some in np.array_split(frames, len(frames) // BLOCK_FRAMES + 1)]
    joined = {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}
    return Series(time_s=track.time_s, state=_states(worm, span_s), **joined)


def _block(worm: Worm, frames: Indices, span_s: float) -> dict[str, Reals]:
    (body_um, centre_um, centroid_um), (next_body_um, next_centre_um, next_centroid_um) = (
        [signal.at(frames, offset_s, span_s) for signal in (worm.body, worm.centre, worm.path)]
        for offset_s in (-span_s / 2, span_s / 2)
    )
    if_head = np.where(worm.has_head[frames, None], 1, np.nan)
    if_placed = np.where(np.isfinite(worm.track.centroid_um[frames]), 1, np.nan)
    shift_um = (next_centre_um - centre_um) * if_placed
    motion = Motion(Shape(body_um * if_head), Shape(next_body_um), shift_um, span_s)
    shape = Shape(np.where(worm.has_midline[frames, None], worm.track.midline_um[frames], np.nan))
    ends = (0, 0), (ARM, ARM)
    return {
        "speed_um_per_s": motion.signed_speed_um_per_s(MIDBODY),
        "centroid_speed_um_per_s": np.abs(next_centroid_um - centroid_um) / span_s * if_placed,
        "head_speed_um_per_s": motion.speed_um_per_s(HEAD),
        "tail_speed_um_per_s": motion.speed_um_per_s(TAIL),
        "wave_speed_lengths_per_s": motion.wave_lengths_per_s,
        "length_um": shape.length_um,
        "amplitude_um": shape.amplitude_um,
        "curvature_per_mm": np.pad(shape.curvature_per_mm * if_head, ends, constant_values=np.nan),
        "eigenworms_rad": tangent_angles_rad(shape.points_um) @ worm.eigenworms * if_head,
    }


def _states(worm: Worm, span_s: float) -> States:
    """Each frame takes the state of the step that it lies in, so these agree with the features."""
    samples = worm.body.samples
    travel = travel_states(worm.time_s(samples), worm.motion(span_s).crawl_lengths_per_s)
    states = _spread(worm, samples[travel != State.UNKNOWN], travel[travel != State.UNKNOWN], span_s)
    states[~worm.has_head] = State.UNKNOWN
    is_omega = _spread(worm, worm.frames, worm.is_omega.astype(np.int8), span_s).astype(bool)
    states[is_omega & worm.has_midline & (states != State.BACKWARD)] = State.OMEGA
    return states


def _spread(worm: Worm, samples: Indices, values: States, span_s: float) -> States:
    """From samples to the frames that follow them closely; 0 elsewhere."""
    time_s, stretch = worm.track.time_s, worm.timeline.stretch
    if not len(samples):
        return np.zeros(len(time_s), np.int8)
    latest = np.maximum(np.searchsorted(time_s[samples], time_s, "right") - 1, 0)
    is_near = np.abs(time_s - time_s[samples[latest]]) < 1.5 * span_s
    return np.where(is_near & (stretch == stretch[samples[latest]]), values[latest], np.int8(0))
