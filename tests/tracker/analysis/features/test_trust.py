"""What a recording shows is measured only where it is one animal's, on the plate and to scale."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import tifffile

import tracker
from tests.simulation import simulate, simulated_rig
from tests.tracker.analysis.features.tracks import blanked, moved, steady
from tracker.analysis.features.batch import measure_all
from tracker.analysis.features.cleaning.animals import shows_other_animal
from tracker.analysis.features.table import measure_track
from tracker.analysis.features.worms import features_of, worm_of
from tracker.analysis.posture import reading

TRACK = steady(60, 150)
TIME_S = TRACK.time_s
NEVER = TIME_S < 0
SPEED = "centroid_speed_over_10s_um_per_s_mean"


@pytest.fixture
def seen(monkeypatch):
    """From a recording whose pictures would give this track."""

    def seen(track, camera="sim", doubted_from_s=np.inf, in_contact=NEVER):
        monkeypatch.setattr(reading, "track_of", lambda *_: track)
        columns = {
            "time_s": TIME_S,
            "maybe_other_animal": doubted_from_s <= TIME_S,
            "touches_other": in_contact,
        }
        summary = SimpleNamespace(frames=len(TIME_S), found=len(TIME_S), complete=True, dropped=0)
        facts = {"events": (), "metadata": {}, "is_footage": camera is None}
        return worm_of(SimpleNamespace(column=columns.get, summary=lambda: summary, **facts))

    return seen


def refound(start_s, end_s, leap_um=0, growth=1, unseen_s=3):
    """From `start_s` to `end_s` it is elsewhere and of another size, and is unseen before each change."""
    is_in = (start_s <= TIME_S) & (end_s > TIME_S)
    track = moved(TRACK, lambda points: (points.T + 1j * leap_um * is_in).T)
    middle_um = track.centroid_um[:, None]
    midline_um = middle_um + (track.midline_um - middle_um) * np.where(is_in, growth, 1)[:, None]
    is_lost = np.any(
        [(moment_s - unseen_s <= TIME_S) & (moment_s > TIME_S) for moment_s in (start_s, end_s)], 0
    )
    return blanked(replace(track, midline_um=midline_um), is_lost)


@pytest.mark.parametrize(
    ("track", "doubted_from_s", "left_out_s"),
    [
        (refound(40, 99, 500), 40, []),
        (refound(40, 99, 5000), 40, [40, 59.5]),
        (refound(10, 99, 5000), 10, [0, 6.5]),
        (refound(40, 99, growth=0.7), 40, [40, 59.5]),
        (refound(15, 40, 9000), 15, [15, 36.5]),
        (refound(40, 99, 5000), 99, []),
        (replace(refound(40, 99, 5000), centroid_um=TRACK.centroid_um * np.nan), 40, []),
        (blanked(TRACK, TIME_S < 10), 10, []),
    ],
    ids=["near", "far", "seen longer", "smaller", "and back", "never lost", "no places", "found late"],
)
def test_which_frames_show_another_animal(track, doubted_from_s, left_out_s):
    others_s = TIME_S[shows_other_animal(track, doubted_from_s <= TIME_S, NEVER)]
    assert [*others_s[:1], *others_s[-1:]] == left_out_s


@pytest.mark.parametrize(
    "doubted_from_s", [np.inf, 10, 40], ids=["never", "since a loss", "since the contact"]
)
@pytest.mark.parametrize(("growth", "share"), [(1, 0), (0.95, 0), (0.88, 1 / 3), (1.3, 1 / 3)])
def test_after_a_brief_contact_only_an_animal_of_another_length_is_left_out(
    seen, doubted_from_s, growth, share
):
    track = refound(40, 99, growth=growth, unseen_s=0.5)
    kept, quality = seen(track, doubted_from_s=doubted_from_s, in_contact=TIME_S == 39.5)
    assert quality["maybe_other_animal_share"] == pytest.approx(share)
    assert np.isfinite(kept.centroid_um[TIME_S < 39]).all()


def test_one_poor_midline_between_contacts_does_not_make_two_animals_of_one():
    track = refound(30, 30.5, growth=0.86, unseen_s=0)
    in_contact = np.isin(TIME_S, (29.5, 30.5))
    assert not shows_other_animal(blanked(track, in_contact), NEVER, in_contact).any()


def test_a_row_is_of_one_animal(seen):
    track, quality = seen(refound(40, 99, 5000, 0.7), doubted_from_s=40)
    assert measure_track(track)["length_um_p10"] == pytest.approx(1000, rel=0.01)
    assert quality["maybe_other_animal_share"] == pytest.approx(1 / 3)


@pytest.mark.parametrize("head_is_known", [True, False])
def test_only_footage_loses_the_speeds_of_a_worm_that_gets_nowhere(seen, head_is_known):
    slipping = moved(TRACK, lambda points: (points.T - 0.9 * 132.2 * TIME_S).T)
    slipping = replace(slipping, head_is_known=np.full(len(TIME_S), head_is_known))
    assert measure_track(seen(slipping).track)[SPEED] == pytest.approx(13.2, rel=0.02)
    assert measure_track(seen(TRACK, camera=None).track)[SPEED] == pytest.approx(132, rel=0.02)
    track, quality = seen(slipping, camera=None)
    assert quality["traction"] == pytest.approx(0.1, abs=0.02)
    assert np.isnan(measure_track(track)[SPEED])
    assert measure_track(track)["forward_share"] == 1


def test_a_scale_that_the_recorder_found_wrong_is_not_used(tmp_path):
    rig = simulated_rig(2, seed=3, px_per_mm=156, width_px=320, height_px=240)  # calibrated at twice that
    run = simulate(path := tmp_path / "a.h5", rig, 5)
    assert measure_all(path, tmp_path / "t.csv").with_wrong_scale == [path]
    assert np.isnan(features_of(path)["length_um_mean"])
    true_um = np.abs(np.diff(run.truths[0].midline_um)).sum()
    assert features_of(path, 1000 / 156)["length_um_mean"] == pytest.approx(true_um, rel=0.03)
    for um_per_px, length_um in (None, np.nan), (1000 / 156, true_um):
        tracker.export(path, out := tmp_path / f"{um_per_px}.wcon", to="wcon", um_per_px=um_per_px)
        assert features_of(out)["length_um_mean"] == pytest.approx(length_um, rel=0.03, nan_ok=True)
        tracker.export(path, out := tmp_path / f"{um_per_px}.tif", to="tiff", um_per_px=um_per_px)
        with tifffile.TiffFile(out) as tiff:
            assert 1 / tiff.pages[0].resolution[0] == pytest.approx(um_per_px or 1)
