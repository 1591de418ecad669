from dataclasses import replace

import numpy as np
import pytest

from tests.shared import DATA, needs_shared
from tests.tracker.analysis.features.scoring import score_reversals, wt2_track
from tests.tracker.analysis.features.tracks import ALONG, crawling, moved, rows, steady, waving
from tracker.analysis.features.cleaning.heads import traction_of, with_heads_inferred
from tracker.analysis.features.cleaning.places import is_pinned, without_places
from tracker.analysis.features.kinematics.eigenworm_file import read_eigenworms
from tracker.analysis.features.kinematics.states import State
from tracker.analysis.features.series import series_of
from tracker.analysis.features.table import measure_track
from tracker.analysis.track import Track


@pytest.fixture(scope="module")
def life():
    return crawling(np.arange(1200) / 2, seed=5)


@pytest.mark.parametrize("rate_hz", [1, 2, 25])
def test_states_and_speeds_of_a_scripted_worm(rate_hz):
    time_s = np.arange(30 * rate_hz) / rate_hz
    series = series_of(waving(time_s, np.interp(time_s, (0, 10, 15, 20, 30), (0, 1000, 1000, 500, 1500))))
    at = np.array([5, 12, 17, 25]) * rate_hz
    assert series.state[at].tolist() == [State.FORWARD, State.PAUSE, State.BACKWARD, State.FORWARD]
    assert series.speed_um_per_s[at] == pytest.approx([90, 0, -90, 90], abs=5)
    assert series.head_speed_um_per_s[at] == pytest.approx([93, 0, 93, 93], abs=5)


def test_curvature_is_signed_and_runs_from_the_head():
    angles_rad = 2 * np.maximum(ALONG[1:], 0.5)  # straight, and then bent at 2 rad/mm
    midline_um = np.append(0, np.exp(1j * angles_rad).cumsum() * 1000 / 48)
    midlines_um = np.array([midline_um, midline_um.conj(), midline_um])
    series = series_of(
        Track(np.arange(3.0), np.zeros(3, complex), midlines_um, np.array([True, True, False]))
    )
    assert series.curvature_per_mm[:2, [10, 36]] == pytest.approx(np.array([[0, 2], [0, -2]]))
    assert series.eigenworms_rad[0] == pytest.approx(-series.eigenworms_rad[1])
    assert np.isnan([*series.curvature_per_mm[2], *series.eigenworms_rad[2]]).all()
    assert series.amplitude_um[2] == series.amplitude_um[0]


@pytest.mark.parametrize("is_placed", [True, False], ids=["from travel", "from the wave"])
def test_reversals_are_the_true_ones(life, is_placed):
    track, behaviour = life
    if not is_placed:
        track = moved(track, lambda points: (points.T - track.midline_um[:, 0]).T)
        assert is_pinned(track)
        track = without_places(track)
    series = series_of(track)
    counts = score_reversals(series, track.time_s, behaviour)
    assert counts["true"] > 15
    assert counts["true matched"] >= 0.95 * counts["true"]
    assert counts["found matched"] >= 0.95 * counts["found"]
    assert np.isfinite(series.speed_um_per_s).any() == is_placed


def test_a_worm_followed_by_an_unrecorded_stage_keeps_its_reversals(life):
    track, behaviour = life
    stage_um = track.centroid_um + np.random.default_rng(0).normal(0, 20, (len(behaviour), 2)) @ [1, 1j]
    followed = moved(track, lambda points: (points.T - stage_um).T)
    assert [traction_of(track), traction_of(followed)] == pytest.approx([1, 0], abs=0.1)
    counts = score_reversals(series_of(followed), track.time_s, behaviour)
    assert counts["true matched"] >= 0.95 * counts["true"]
    assert counts["found matched"] >= 0.95 * counts["found"]


def test_omegas_come_with_the_true_turns(life):
    track, behaviour = life
    is_turning = np.isin(behaviour, ("omega", "coil"))
    is_omega = series_of(track).state == State.OMEGA
    in_the_body = np.convolve(is_turning, np.ones(16))[: len(is_turning)] > 0  # a turn takes time to pass
    assert in_the_body[is_omega].mean() > 0.9
    coil_ends = np.flatnonzero(np.diff(1 * (behaviour == "coil")) < 0)
    assert len(coil_ends) >= 3
    assert all(is_omega[end - 2 : end + 3].any() for end in coil_ends)


@pytest.mark.parametrize(("deepest_deg", "expected"), [(70, (1, 0.1)), (78, (0, 0))])
def test_an_omega_must_close_to_75_degrees_and_lasts_while_under_90(deepest_deg, expected):
    opening_deg = np.full(120, 150.0)
    opening_deg[50:62] = 80
    opening_deg[[53, 58]] = deepest_deg
    midline_um = 1000 * np.abs(ALONG - 0.5) * np.exp(1j * np.outer(np.radians(opening_deg), ALONG > 0.5))
    features = measure_track(
        Track(np.arange(120) / 2, np.zeros(120, complex), midline_um, np.ones(120, bool))
    )
    assert (features["omega_turns_per_min"], features["omega_share"]) == pytest.approx(expected)


def test_a_wave_too_quick_for_the_frames_turns_no_state_round():
    assert set(series_of(steady(30, 350, rate_hz=1)).state[:-1]) == {State.FORWARD}


def test_a_twitch_is_no_reversal():
    time_s = np.arange(60) / 2
    assert set(series_of(waving(time_s, 15 * (np.arange(60) % 2))).state) == {State.PAUSE}


def test_the_head_is_inferred_from_the_way_that_the_worm_mostly_goes(life):
    track, _ = life
    is_flipped = np.random.default_rng(0).random((len(track.time_s), 1)) < 0.5
    names = "midline_um", "width_um"
    flipped = {
        name: np.where(is_flipped, getattr(track, name)[:, ::-1], getattr(track, name)) for name in names
    }
    inferred = with_heads_inferred(replace(track, head_is_known=~track.head_is_known, **flipped))
    known = inferred.head_is_known
    assert known.mean() > 0.9
    assert (inferred.midline_um[known] == track.midline_um[known]).all()
    assert (inferred.width_um[known] == track.width_um[known]).all()


@pytest.mark.parametrize("way_um", [0 * ALONG, -900 * ALONG, 2000 * np.sin(3 * np.pi * ALONG / 2)])
def test_no_head_is_guessed_from_weak_evidence(way_um):
    track = waving(np.arange(49) / 2, way_um)
    assert not with_heads_inferred(replace(track, head_is_known=~track.head_is_known)).head_is_known.any()


@pytest.mark.parametrize("speed_um_per_s", [0, 5, 200])
def test_a_real_place_is_kept(speed_um_per_s):
    assert not is_pinned(steady(30, speed_um_per_s))


@pytest.mark.parametrize("frames", [0, 1])
def test_a_track_with_next_to_no_frames(frames):
    assert series_of(rows(steady(), slice(frames))).state.tolist() == [State.UNKNOWN] * frames


@needs_shared
def test_a_real_worm_measures_as_it_did_in_worm_tracker_2():
    track, theirs = wt2_track()
    basis = read_eigenworms(DATA / "eigenworm-bases" / "openworm" / "master_eigen_worms_N2.mat")
    series = series_of(track, basis)
    assert pytest.approx(theirs["posture"]["eigenProjection"], nan_ok=True) == series.eigenworms_rad.T
    their_speed = np.nanmean(theirs["locomotion"]["velocity"]["midbody"]["speed"])
    assert measure_track(track)["signed_speed_um_per_s_mean"] == pytest.approx(their_speed, rel=0.03)
    assert set(series.state) == {State.FORWARD, State.UNKNOWN}
