"""Features have the values that geometry gives them."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import j0

from tests.tracker.analysis.features.tracks import ALONG, crawling, rows, steady, waving
from tracker.analysis.features.kinematics.shape import Shape
from tracker.analysis.features.measures.definition import Needs
from tracker.analysis.features.table import FAMILIES, FEATURES, measure_track
from tracker.analysis.tables.columns import why_not_a_feature
from tracker.analysis.track import Track


def held(midline_um, **more):
    midlines_um = np.tile(midline_um, (30, 1))
    return Track(np.arange(30) / 2, midlines_um.mean(axis=1), midlines_um, np.ones(30, bool), **more)


def test_there_are_253_each_with_a_name_of_its_own():
    assert list(measure_track(steady())) == list(FEATURES)
    assert len(FEATURES) == len({feature.label for feature in FEATURES.values()}) == 253
    assert not any(map(why_not_a_feature, FEATURES))


def test_a_half_circle():
    features = measure_track(held(300 * np.exp(1j * np.pi * ALONG)))
    expected = {
        "length_um_mean": 300 * np.pi,
        "amplitude_um_mean": 300,
        "amplitude_ratio_mean": 0,
        "rectangle_length_um_mean": 600,
        "rectangle_width_um_mean": 300,
        "eccentricity_mean": np.sqrt(8) / np.pi,
        "end_to_end_lengths_mean": 2 / np.pi,
        "angle_change_rate_deg_per_mm_mean": np.degrees(1 / 0.3),
        "neck_bend_deg_p90": 15,
        "curl_deg_mean": 165,
        "bend_count": 1,
        "centroid_speed_over_5s_um_per_s_mean": 0,
        "long_pause_share": 1,
        "reversals_per_min": 0,
    }
    assert {name: features[name] for name in expected} == pytest.approx(expected, rel=0.01, abs=1e-9)


def test_widths_and_brightness_are_read_from_the_right_end():
    profile = np.tile(np.select([ALONG < 0.2, ALONG > 0.8], [0.4, 0.2], 0.5), (30, 1))
    track = held(1000 * ALONG + 0j, width_um=100 * profile, brightness=profile, area_um2=np.full(30, 42e3))
    features = measure_track(track)
    expected = {
        "head_width_um": 40,
        "tail_width_um": 20,
        "thickness": 0.05,
        "head_thickness": 0.04,
        "tail_thickness": 0.02,
        "fatness_um": 42,
        "rectangle_fill": 0.8,
        "body_brightness": 0.5,
        "head_brightness": 0.6,
        "head_to_tail_brightness": 0.75,
        "tail_to_midbody_brightness": 1.6,
    }
    assert {name: features[f"{name}_mean"] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize("speed_um_per_s", [40, 200, -200, 350])
def test_a_steady_wave(speed_um_per_s):
    features = measure_track(steady(40, speed_um_per_s))
    over_ground_um_per_s = abs(speed_um_per_s) * j0(0.7)
    assert features["centroid_speed_over_30s_um_per_s_p10"] == pytest.approx(over_ground_um_per_s, rel=0.01)
    assert features["signed_speed_um_per_s_mean"] == pytest.approx(speed_um_per_s * 0.9, rel=0.04)
    assert features["wavelength_lengths_mean"] == pytest.approx(0.5, rel=0.01)
    assert features["wave_frequency_hz_mean"] == pytest.approx(abs(speed_um_per_s) / 500, rel=0.07)
    assert features["wave_speed_lengths_per_s_mean"] == pytest.approx(speed_um_per_s / 1000, rel=0.07)
    assert features["straightness_over_20s_mean"] == pytest.approx(1, abs=0.01)
    assert features["forward_share" if speed_um_per_s > 0 else "backward_share"] == 1


def test_percentiles_are_the_10th_and_the_90th():
    track = held(ALONG + 0j)
    lengths_um = np.random.default_rng(0).uniform(900, 1100, 30)
    features = measure_track(replace(track, midline_um=track.midline_um * lengths_um[:, None]))
    assert [features["length_um_p10"], features["length_um_p90"]] == pytest.approx(
        np.percentile(lengths_um, [10, 90])
    )


def test_events_are_counted_and_timed():
    time_s = np.arange(241) / 2
    speeds = np.select(
        [time_s % 30 < 20, time_s % 30 < 23, time_s % 30 < 26, time_s % 30 < 28], [200, -150, 200, 0], 200
    )
    features = measure_track(waving(time_s, np.append(0, speeds[:-1].cumsum() / 2)))
    expected = {
        "reversals_per_min": 2,
        "long_reversals_per_min": 2,
        "reversals_over_60s_per_min_p10": 2,
        "reversals_over_20s_per_min_p90": 3,
        "reversal_duration_s": 3,
        "reversal_distance_lengths": 0.45,
        "backward_share": 0.1,
        "sharp_turns_per_min": 4,
        "pauses_per_min": 2,
        "pause_duration_s": 2,
        "long_pause_share": 2 / 30,
        "omega_turns_per_min": 0,
    }
    assert {name: features[name] for name in expected} == pytest.approx(expected, rel=0.04)


@pytest.mark.parametrize("frames", [0, 1, 3])
def test_a_short_recording_gives_only_what_it_can(frames):
    features = measure_track(rows(steady(), slice(frames)))
    assert np.isfinite(features["length_um_mean"]) == (frames > 0)
    assert np.isfinite(features["centroid_speed_over_1s_um_per_s_mean"]) == (frames > 2)
    assert np.isnan([features["length_um_p90"], features["reversals_per_min"]]).all()


@pytest.mark.parametrize(
    ("lacks", "taken_away"),
    [
        (["head"], lambda track: {"head_is_known": ~track.head_is_known}),
        (["place"], lambda track: {"centroid_um": track.centroid_um * np.nan}),
        (["outline"], lambda track: {"width_um": None, "area_um2": None}),
        (["image"], lambda track: {"brightness": None, "is_touching": None}),
        (
            ["midline", "head", "outline", "image"],
            lambda track: {"midline_um": track.midline_um * np.nan, "is_touching": None},
        ),
    ],
)
def test_exactly_what_a_source_cannot_give_is_empty(lacks, taken_away):
    track, _ = crawling(np.arange(200) / 2, seed=3, coils_per_min=3)
    features = measure_track(replace(track, **taken_away(track)))
    assert {name for name, value in features.items() if np.isnan(value)} == {
        name
        for measures in FAMILIES.values()
        for measure in measures
        for name in measure.labels
        if measure.needs != Needs.HEAD_OR_PLACE and any(word in measure.needs for word in lacks)
    }


def test_none_is_constant_or_follows_from_another():
    draw, cohort = np.random.default_rng(0), []
    for seed in range(16):
        traits = {"length_um": 1100, "width_um": 70, "speed_um_per_s": 150, "bend_rad": 0.8}
        traits = {name: usual * draw.uniform(0.6, 1.4) for name, usual in traits.items()}
        track, _ = crawling(np.arange(200) / 2, seed, coils_per_min=3, reversals_per_min=5, **traits)
        # What the camera would add: each animal has its own build and shade, and each frame its own error.
        width, shade = (
            draw.normal(1, 0.1, 49) * draw.normal(1, draw.uniform(0, 0.1), (200, 49)) for _ in range(2)
        )
        track = replace(track, width_um=track.width_um * width, brightness=track.brightness * shade)
        area_um2 = track.area_um2 * draw.normal(1, 0.03 * draw.uniform(0.5, 2), 200)
        midline_um = track.midline_um * draw.normal(1, 0.02 * draw.uniform(0.5, 2), (200, 1))
        midline_um += (track.centroid_um - midline_um.mean(axis=1))[:, None]
        cohort.append(list(measure_track(replace(track, area_um2=area_um2, midline_um=midline_um)).values()))
    table = np.ma.masked_invalid(cohort)
    assert [name for name, spread in zip(FEATURES, table.std(axis=0), strict=True) if not spread > 1e-6] == []
    alike = np.abs(np.triu(np.corrcoef(table.filled(table.mean(axis=0)).T), 1)) > 0.99995
    assert [tuple(np.array(list(FEATURES))[pair]) for pair in np.argwhere(alike)] == []


@settings(max_examples=25)
@given(st.lists(st.floats(-0.3, 0.3), min_size=48, max_size=48), st.floats(0, 6.3))
def test_any_shape_measures_the_same_from_either_end_and_at_any_angle(turns_rad, angle_rad):
    midline_um = np.append(0, 20 * np.exp(1j * np.cumsum(turns_rad)).cumsum())
    shape = Shape(np.array([midline_um, midline_um[::-1].conj() * np.exp(1j * angle_rad)]))
    for values in (shape.amplitude_um, shape.eccentricity, shape.opening_deg, shape.wavelength_lengths):
        assert values[0] == pytest.approx(values[1], abs=1e-4)
    assert shape.amplitude_um[0] <= shape.length_um[0]
    assert 0 <= shape.amplitude_ratio[0] <= 1
