"""The features that take time to show: movement, bending and events."""

from functools import partial

import numpy as np

from tracker.analysis.features.kinematics import path
from tracker.analysis.features.kinematics.shape import BEND_PARTS, HEAD, MIDBODY, TAIL
from tracker.analysis.features.kinematics.spells import Spells
from tracker.analysis.features.kinematics.states import State
from tracker.analysis.features.kinematics.timeline import STEP_S
from tracker.analysis.features.kinematics.worm import Worm
from tracker.analysis.features.measures.definition import STATISTICS, Measure, Needs
from tracker.analysis.track import Reals

STILL_LENGTHS_PER_S = 0.005  # keeps a ratio of two movements finite


def _speed_in(state: State, worm: Worm) -> Reals:
    return np.where(worm.travel == state, worm.step.speed_um_per_s(MIDBODY), np.nan)


def _head_to_tail_movement(worm: Worm) -> Reals:
    head, tail = (worm.step.own_speed_um_per_s(end) / worm.length_um for end in (HEAD, TAIL))
    return np.maximum(head, STILL_LENGTHS_PER_S) / np.maximum(tail, STILL_LENGTHS_PER_S)


def _bending_deg_per_s(part: slice, worm: Worm) -> Reals:
    return worm.step.bending_deg_per_s(part)


def _durations_s(spells: Spells, least_s: float = 0) -> Reals:
    return spells.duration_s[spells.is_whole & spells.lasts(least_s)]


def _reversals_in(window_s: float, worm: Worm) -> Reals:
    return worm.reversals.per_min_in_windows(window_s)


def _reversal_turn_deg(worm: Worm) -> Reals:
    return worm.motion(10, worm.body.samples[worm.reversals.first_samples]).turn_deg


# fmt: off
CENTROID_MOVEMENT = (
    *(Measure(f"centroid speed over {span_s:g}s", "µm/s", Needs.PLACE,
              f"Straight distance covered in {span_s:g} s / that time",
              partial(path.speed_um_per_s, span_s=span_s), ("mean",) if span_s == 40 else tuple(STATISTICS))
      for span_s in (0.5, 1, 2, 5, 10, 20, 30, 40)),
    Measure("relative speed", "lengths/s", Needs.MIDLINE_AND_PLACE, "Centroid speed over 1 s / median length",
            lambda worm: path.speed_um_per_s(worm, 1) / worm.length_um),
    Measure("acceleration", "µm/s²", Needs.PLACE, "Unsigned change of centroid speed from step to step",
            path.acceleration_um_per_s2),
    *(Measure(f"straightness over {span_s}s", "", Needs.PLACE,
              f"Straight distance covered in {span_s} s / the sum of five equal legs, unless it stood still",
              partial(path.straightness, span_s=span_s))
      for span_s in (5, 20)),
    Measure("turning rate", "°/s", Needs.PLACE,
            "Unsigned change of course from one 2 s leg to the next, while moving",
            partial(path.turning_deg_per_s, span_s=2)),
    Measure("roaming share", "", Needs.MIDLINE_AND_PLACE,
            "Share of 10 s windows in which the centroid moves over half a length",
            partial(path.is_roaming, span_s=10, least_lengths=0.5), ()),
)

BODY_MOVEMENT = (
    Measure("signed speed", "µm/s", Needs.HEAD_AND_PLACE, "Of the middle third; negative going backward",
            lambda worm: worm.step.signed_speed_um_per_s(MIDBODY)),
    Measure("forward speed", "µm/s", Needs.HEAD_AND_PLACE, "Of the middle third, while going forward",
            partial(_speed_in, State.FORWARD)),
    Measure("backward speed", "µm/s", Needs.HEAD_AND_PLACE, "Of the middle third, while going backward",
            partial(_speed_in, State.BACKWARD)),
    Measure("body turning", "°/s", Needs.HEAD_AND_PLACE, "Unsigned turning of the line from tail to head",
            lambda worm: worm.step.turn_deg / STEP_S),
    Measure("head speed", "µm/s", Needs.HEAD_AND_PLACE, "Of the first sixth, on the plate",
            lambda worm: worm.step.speed_um_per_s(HEAD)),
    Measure("tail speed", "µm/s", Needs.HEAD_AND_PLACE, "Of the last sixth, on the plate",
            lambda worm: worm.step.speed_um_per_s(TAIL)),
    Measure("head movement", "µm/s", Needs.HEAD, "Speed of the first sixth relative to the centre",
            lambda worm: worm.step.own_speed_um_per_s(HEAD)),
    Measure("tail movement", "µm/s", Needs.HEAD, "Speed of the last sixth relative to the centre",
            lambda worm: worm.step.own_speed_um_per_s(TAIL)),
    Measure("head to tail movement", "", Needs.HEAD,
            "Head movement / tail movement, each taken as at least 0.005 lengths/s", _head_to_tail_movement),
)

BENDING = (
    *(Measure(f"{name} bending", "°/s", Needs.HEAD,
              f"Mean unsigned rate of change of the bends in fifth {number} of the body",
              partial(_bending_deg_per_s, part))
      for number, (name, part) in enumerate(BEND_PARTS.items(), 1)),
    Measure("posture change over 0.5s", "°", Needs.HEAD,
            "Standard deviation of how far the arms turn in 0.5 s",
            lambda worm: worm.step.posture_change_deg),
    Measure("posture change over 5s", "°", Needs.HEAD, "Standard deviation of how far the arms turn in 5 s",
            lambda worm: worm.motion(5).posture_change_deg),
    Measure("wave speed", "lengths/s", Needs.HEAD, "Of the body wave; positive towards the tail",
            lambda worm: worm.step.wave_lengths_per_s),
    Measure("wave frequency", "Hz", Needs.HEAD, "Cycles of the body wave, in either direction; under 1 Hz",
            lambda worm: worm.step.wave_hz),
)

EVENTS = (
    Measure("forward share", "", Needs.HEAD, "Share of the time spent going forward",
            lambda worm: worm.forward_runs.share, ()),
    Measure("forward run duration", "s", Needs.HEAD, "Mean duration of a spell of going forward",
            lambda worm: _durations_s(worm.forward_runs), ()),
    Measure("backward share", "", Needs.HEAD, "Share of the time spent going backward",
            lambda worm: worm.reversals.share, ()),
    Measure("reversals", "1/min", Needs.HEAD, "Spells of going backward",
            lambda worm: worm.reversals.per_min(), ()),
    Measure("long reversals", "1/min", Needs.HEAD, "Reversals of 1.5 s or more",
            lambda worm: worm.reversals.per_min(1.5), ()),
    *(Measure(f"reversals over {window_s}s", "1/min", Needs.HEAD,
              f"Reversals that begin in a sliding window of {window_s} s",
              partial(_reversals_in, window_s), statistics)
      for window_s, statistics in ((20, ("p90",)), (60, ("p10", "p90")))),
    Measure("reversal duration", "s", Needs.HEAD, "Mean duration of a reversal",
            lambda worm: _durations_s(worm.reversals), ()),
    Measure("reversal distance", "lengths", Needs.HEAD, "Mean way backed along the body's own line",
            lambda worm: worm.reversals.total(-worm.step.crawl_lengths_per_s)[worm.reversals.is_whole], ()),
    Measure("reversal turn", "°", Needs.HEAD_AND_PLACE,
            "Mean turn of the line from tail to head in the 10 s after a reversal begins",
            _reversal_turn_deg, ()),
    Measure("sharp turns", "1/min", Needs.PLACE,
            "Changes of the centroid's course by over 120°; a reversal usually makes two",
            lambda worm: path.sharp_turns(worm).per_min(), ()),
    Measure("pauses", "1/min", Needs.HEAD_OR_PLACE, "Pauses of 1 s or more",
            lambda worm: worm.pauses.per_min(1), ()),
    Measure("pause duration", "s", Needs.HEAD_OR_PLACE, "Mean duration of those pauses",
            lambda worm: _durations_s(worm.pauses, 1), ()),
    Measure("long pause share", "", Needs.HEAD_OR_PLACE, "Share of the time spent in those pauses",
            lambda worm: worm.pauses.share_of(worm.pauses.lasts(1)), ()),
    Measure("omega turns", "1/min", Needs.MIDLINE, "Spells of the omega posture",
            lambda worm: worm.omegas.per_min(), ()),
    Measure("omega share", "", Needs.MIDLINE, "Share of the time spent in that posture",
            lambda worm: worm.omegas.share, ()),
    Measure("coils", "1/min", Needs.IMAGE, "Spells in which the body touches itself",
            lambda worm: worm.coils.per_min(), ()),
    Measure("coil share", "", Needs.IMAGE, "Share of the time spent so", lambda worm: worm.coils.share, ()),
    Measure("coil duration", "s", Needs.IMAGE, "Mean duration of a coil",
            lambda worm: _durations_s(worm.coils), ()),
)
# fmt: on
