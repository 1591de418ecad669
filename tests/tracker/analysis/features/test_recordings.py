"""From pictures to features."""

import json

import cv2
import numpy as np
import pandas as pd
import pytest

import tracker
from drivers.errors import InputError
from tests.tracker.analysis.features.tracks import steady
from tracker.analysis.features.batch import measure_all
from tracker.analysis.features.table import FEATURES
from tracker.analysis.features.worms import features_of
from tracker.recording.rejection import reject


def filmed(folder, um_per_px, turn=1, has_worm=True, is_followed=False):
    """A recording with no scale, of a worm with a pale blunt head."""
    folder.mkdir()
    noise = np.random.default_rng(0)
    for number, midline_um in enumerate(steady(7 if is_followed else 6, 150).midline_um):
        size_px = round(2000 / um_per_px)
        image = np.full((size_px, size_px), 200, np.uint8)
        middle_um = midline_um.mean() if is_followed else 800
        points = ((midline_um - middle_um) * turn + 1000 + 1000j) / um_per_px * 16
        for point in range(48 * has_worm):
            ends = [(round(end.real), round(end.imag)) for end in points[point : point + 2]]
            cv2.line(image, *ends, 110 if point < 8 else 70, round(64 / um_per_px), cv2.LINE_AA, 4)
        cv2.imwrite(str(folder / f"{number}.bmp"), image + noise.integers(0, 4, image.shape, np.uint8))
    return tracker.record(video=folder, fps=2, out=folder.with_suffix(".h5")).path


def test_magnification_and_a_missing_scale(tmp_path):
    near, far = filmed(tmp_path / "near", 4), filmed(tmp_path / "far", 8, np.exp(1j))
    with pytest.raises(InputError, match=r"no scale.*--um-per-px"):
        features_of(near)
    features, expected = features_of(far, 8), features_of(near, um_per_px=4)
    assert expected["centroid_speed_over_2s_um_per_s_mean"] == pytest.approx(150 * 0.88, rel=0.03)
    stems = "length_um", "amplitude_um", "eccentricity", "angle_change_rate_deg_per_mm", "wavelength_lengths"
    for stem in (*stems, "centroid_speed_over_0.5s_um_per_s", "midbody_brightness"):
        assert features[f"{stem}_mean"] == pytest.approx(expected[f"{stem}_mean"], rel=0.04), stem


def test_rows_carry_details_and_quality_and_no_worm_gets_no_values(tmp_path):
    summary = tracker.record(sim=True, fast=True, fps=2, duration=6, strain="unc-2", out=tmp_path / "a.h5")
    empty, before = filmed(tmp_path / "empty", 10, has_worm=False), summary.path.read_bytes()
    assert measure_all(tmp_path, tmp_path / "t.csv", um_per_px=10).without_worm == [empty]
    worm, nothing = pd.read_csv(tmp_path / "t.csv").to_dict("records")
    assert (worm["strain"], worm["day"]) == ("unc-2", worm["start_time"][:10])
    assert (worm["quality_frames"], worm["quality_found_share"], worm["quality_complete"]) == (12, 1, 1)
    assert 1000 < worm["length_um_mean"] < 1400  # by its own scale
    assert nothing["quality_found_share"] == 0
    assert np.isnan([nothing[name] for name in FEATURES]).all()
    assert summary.path.read_bytes() == before


def test_an_export_beside_its_recording_is_not_a_second_worm(tmp_path):
    recording, export = tmp_path / "a.h5", tmp_path / "a.wcon"
    tracker.record(sim=True, fast=True, fps=2, duration=3, out=recording)
    tracker.export(recording, export, to="wcon")
    batch = measure_all(tmp_path, tmp_path / "t.csv")
    assert (batch.rows, batch.left_out) == (1, {export: f"it is an export of {recording}"})
    assert measure_all([recording, export], tmp_path / "both.csv").rows == 2
    reject(recording, "hurt")
    assert measure_all(tmp_path, tmp_path / "none.csv").rows == 0


def test_footage_is_exported_as_filmed_and_gives_no_false_speed_when_read_back(tmp_path):
    path = filmed(tmp_path / "followed", 8, is_followed=True)
    exported = tracker.export(path, tmp_path / "a.wcon", to="wcon", um_per_px=8)
    assert "within its picture" in str(exported)
    (record,) = json.loads(exported.files[0].read_text())["data"]
    assert record["ox"] == pytest.approx([0] * 14, abs=0.03)
    assert features_of(tmp_path / "a.wcon") == pytest.approx(features_of(path, 8), rel=0.01, nan_ok=True)
