"""Features describe the worm, and not how it was filmed."""

from dataclasses import replace

import numpy as np
import pytest

from tests.tracker.analysis.features.tracks import blanked, crawling, moved, rows, steady, waving
from tracker.analysis.features.kinematics.states import State
from tracker.analysis.features.series import series_of
from tracker.analysis.features.table import FEATURES, measure_track

EVENTS = {name for name, feature in FEATURES.items() if feature.family.startswith("Reversals")}
FEW = EVENTS | {name for name in FEATURES if name.startswith("backward")}  # these rest on a few dozen steps


@pytest.fixture(scope="module")
def at_30_hz():
    return crawling(np.arange(9000) / 30, seed=1, coils_per_min=1)[0]


@pytest.fixture(scope="module")
def at_2_hz(at_30_hz):
    return rows(at_30_hz, slice(None, None, 15))


def assert_alike(features, expected, share, few_share):
    """A percentile is judged against the size of its measure, since it may itself be near 0."""
    for name, value in expected.items():
        size = max(abs(value), abs(expected.get(name[:-3] + "p90", 0)))
        assert features[name] == pytest.approx(
            value, abs=1e-9 + size * (few_share if name in FEW else share)
        ), name


@pytest.mark.parametrize("every", [1, 2, 5])
def test_frame_rate(at_30_hz, at_2_hz, every):
    assert_alike(measure_track(rows(at_30_hz, slice(None, None, every))), measure_track(at_2_hz), 0.06, 0.15)


@pytest.mark.parametrize(
    "frames",
    [
        np.arange(7, 9000, 15),
        np.arange(0, 9000, 10),
        np.arange(0, 9000, 14),
        np.arange(0, 8990, 15) + np.random.default_rng(0).integers(0, 3, 600),
        np.flatnonzero(np.random.default_rng(0).random(9000) < 0.3),
        np.append(np.arange(0, 4500, 15), np.arange(4500, 9000)),
    ],
    ids=["other moments", "3 Hz", "2.14 Hz", "jittered", "random", "changing rate"],
)
def test_other_and_irregular_times(at_30_hz, at_2_hz, frames):
    """Other moments are another sample of the same life: a brief event may be seen a step longer."""
    assert_alike(measure_track(rows(at_30_hz, frames)), measure_track(at_2_hz), 0.12, 0.4)


def test_a_slow_rate_leaves_empty_what_it_cannot_give(at_2_hz):
    slow, usual = measure_track(rows(at_2_hz, slice(None, None, 2))), measure_track(at_2_hz)
    given = {name: usual[name] for name, value in slow.items() if np.isfinite(value)}
    assert {"length_um_p10", "centroid_speed_over_1s_um_per_s_p90", "posture_change_over_5s_deg_mean"} < set(
        given
    )
    assert not set(given) & {*EVENTS, "centroid_speed_over_0.5s_um_per_s_mean", "head_speed_um_per_s_mean"}
    assert_alike(slow, given, 0.1, 0)


@pytest.mark.parametrize(
    "move", [lambda points: points * np.exp(2j) + 5e4 - 3e4j, np.conjugate], ids=["turned", "mirrored"]
)
def test_orientation(at_2_hz, move):
    assert measure_track(moved(at_2_hz, move)) == pytest.approx(measure_track(at_2_hz), abs=1e-6)


def test_the_start_of_the_clock(at_2_hz):
    later = replace(at_2_hz, time_s=at_2_hz.time_s + 1.7e9 + 0.25)
    assert measure_track(later) == pytest.approx(measure_track(at_2_hz))


def test_the_rounding_of_times(at_30_hz):
    track = rows(at_30_hz, slice(0, 1800, 2))  # every other step falls midway between two frames
    rounded = replace(track, time_s=track.time_s.round(6))
    assert measure_track(rounded) == pytest.approx(measure_track(track), rel=1e-3, nan_ok=True)


def test_recording_length():
    def life(minutes):
        time_s = np.arange(120 * minutes + 1) / 2
        track = waving(time_s, 100 * time_s + 700 * np.sin(2 * np.pi * time_s / 15))
        return {name: value for name, value in measure_track(track).items() if np.isfinite(value)}

    assert_alike(life(20), life(4), 0.04, 0.04)


@pytest.mark.parametrize("as_rows", [True, False], ids=["empty rows", "missing rows"])
@pytest.mark.parametrize(
    ("rate_hz", "gap_s", "leap_um"),
    [(2, 20, 3000), (2, 0.5, 700), (30, 0.2, 300), (30, 0, 3000), (2, 0, 3000)],
)
@pytest.mark.parametrize("speed_um_per_s", [0, 150])
def test_a_worm_refound_elsewhere_has_not_moved(rate_hz, gap_s, leap_um, speed_um_per_s, as_rows):
    whole = steady(70, speed_um_per_s, rate_hz)
    is_lost = (whole.time_s >= 35) & (whole.time_s < 35 + gap_s)
    leaps_um = -leap_um * (whole.time_s >= 35)
    track = moved(whole, lambda points, leaps_um=leaps_um: (points.T + leaps_um).T)
    track = blanked(track, is_lost) if as_rows else rows(track, ~is_lost)
    features, expected = measure_track(track), measure_track(whole)
    names = [name for name in FEATURES if ("speed" in name and "40s" not in name) or name in EVENTS]
    assert [features[name] for name in names] == pytest.approx(
        [expected[name] for name in names], rel=0.02, abs=1e-6, nan_ok=True
    )
    series = series_of(track)
    assert np.nanmax(series.centroid_speed_um_per_s) <= speed_um_per_s + 1e-6
    assert State.BACKWARD not in series.state
    assert not as_rows or (series.state[is_lost] == State.UNKNOWN).all()


def test_time_in_a_gap_thins_out_no_rate(at_2_hz):
    paused = replace(at_2_hz, time_s=at_2_hz.time_s + 600 * (at_2_hz.time_s > 150))
    for name in ("reversals_per_min", "omega_turns_per_min", "coils_per_min", "forward_share"):
        assert measure_track(paused)[name] == pytest.approx(measure_track(at_2_hz)[name], rel=0.01)


def test_a_lost_frame_splits_no_reversal():
    time_s = np.arange(120) / 2
    track = waving(time_s, 200 * time_s - 400 * np.clip(time_s - 20, 0, 6))
    features = measure_track(blanked(track, time_s == 23))
    assert (features["reversals_per_min"], features["reversal_duration_s"]) == pytest.approx((1, 6), rel=0.02)
    assert np.isfinite(features["centroid_speed_over_30s_um_per_s_mean"])


def test_frames_with_no_known_head_are_kept_out_of_what_needs_one(at_2_hz):
    is_known = at_2_hz.time_s % 20 < 15
    unsure = replace(at_2_hz, head_is_known=is_known)
    names = "midline_um", "width_um", "brightness"
    flipped = {name: getattr(unsure, name) for name in names}
    flipped = {name: np.where(is_known[:, None], values, values[:, ::-1]) for name, values in flipped.items()}
    assert measure_track(replace(unsure, **flipped)) == pytest.approx(
        measure_track(unsure), abs=1e-6, nan_ok=True
    )
