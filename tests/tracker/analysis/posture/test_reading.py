import numpy as np
import pytest

from drivers.errors import InputError
from tests.simulation import simulate, simulated_rig
from tests.tracker.analysis.posture.specimens import crawl, crops_of, errors, save
from tracker import open_recording
from tracker.analysis.posture.curves import lengths
from tracker.analysis.posture.reading import postures_of, silhouettes, track_of

SCALE = {"um_per_px": 1.0}


@pytest.fixture(scope="module")
def troubled(tmp_path_factory):
    crops, truths = crops_of(crawl()[:12])
    crops[2] = None
    changes = {4: {"touches_edge": True}, 6: {"touches_other": True}, 8: {"x_um": np.nan, "y_um": np.nan}}
    with open_recording(save(tmp_path_factory.mktemp("p") / "a.h5", crops, SCALE, changes)) as recording:
        yield recording, truths


@pytest.mark.parametrize("method", ["auto", "published"])
def test_the_track_lies_on_the_plate_through_a_turned_and_mirrored_camera(tmp_path, method):
    run = simulate(tmp_path / "a.h5", simulated_rig(fps=2, seed=3), 5, method=method)
    shares = []
    with open_recording(tmp_path / "a.h5") as recording:
        track = track_of(recording, um_per_px=99, on_progress=shares.append)  # its own scale stands
    assert errors(track.midline_um, np.array([truth.midline_um for truth in run.saved_truths])).max() < 0.015
    assert np.abs(track.centroid_um - run["true_x_um"] - 1j * run["true_y_um"]).max() < 10
    assert np.median(track.width_um[:, 24]) == pytest.approx(70, rel=0.1)
    assert track.head_is_known.all()
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_cut_crowded_and_empty_frames_give_nothing(troubled):
    track = track_of(troubled[0])
    for values in (track.midline_um[:, 0], track.width_um[:, 0], track.area_um2):
        assert np.flatnonzero(np.isnan(values)).tolist() == [2, 4, 6]
    assert np.flatnonzero(np.isnan(track.centroid_um)).tolist() == [2, 4, 6, 8]
    assert not track.confidence[[2, 4, 6]].any()


def test_with_no_position_the_shape_lies_round_zero(troubled):
    recording, truths = troubled
    midline_um = track_of(recording).midline_um[8]
    assert midline_um.mean() == pytest.approx(0, abs=1e-6)
    assert errors(midline_um, truths[8] - truths[8].mean()) < 0.01


def test_details(troubled):
    details = track_of(troubled[0]).details
    assert (details["strain"], details["worm_id"], details["food"]) == ("N2", "7", "")
    assert details["start_time"] == "2027-01-02T09:30:00+01:00"


@pytest.mark.parametrize("frames", [range(3, 9), range(11, 0, -4), range(5, -1, -1), range(4, 4)])
def test_some_frames_are_as_they_are_among_all(troubled, frames):
    whole, part = postures_of(troubled[0]), postures_of(troubled[0], frames)
    assert np.array_equal(part.midline_px, whole.midline_px[list(frames)], equal_nan=True)


def test_frames_that_are_not_there(troubled):
    with pytest.raises(InputError, match="has 12"):
        postures_of(troubled[0], range(10, 13))


def test_silhouettes(troubled):
    recording, truths = troubled
    first, none = silhouettes(recording, range(1, 3))
    assert none is None
    assert np.array_equal(first[0], recording.crop(1))
    assert first[1][truths[1, 1:-3].imag.round().astype(int), truths[1, 1:-3].real.round().astype(int)].all()


def test_the_published_mask_can_be_chosen(troubled):
    own, published = (postures_of(troubled[0], mask=mask) for mask in ("auto", "published"))
    assert 0.7 < np.nanmedian(lengths(published.midline_px) / lengths(own.midline_px)) < 0.99


def test_a_missing_scale_is_asked_for_and_used(tmp_path):
    crops, truths = crops_of(crawl()[:4])
    with open_recording(save(tmp_path / "a.h5", crops)) as recording:
        for wrong in (None, 0, -1, np.nan):
            with pytest.raises(InputError, match="--um-per-px"):
                track_of(recording, um_per_px=wrong)
        track = track_of(recording, um_per_px=5)
    assert errors(track.midline_um, (truths - (200 + 150j)) * 5).max() < 0.01


@pytest.mark.parametrize(
    ("crops", "midlines"),
    [([], 0), ([None], 0), ([np.zeros((1, 1), np.uint8), np.zeros((30, 30), np.uint8)], 0), (None, 1)],
)
def test_the_shortest_recordings(tmp_path, crops, midlines):
    crops = crops_of(crawl()[:1])[0] if crops is None else crops
    with open_recording(save(tmp_path / "a.h5", crops, SCALE)) as recording:
        track = track_of(recording)
        assert sum(found is not None for found in silhouettes(recording)) == midlines
    assert track.midline_um.shape == (len(crops), 49)
    assert np.isfinite(track.centroid_um).sum() == np.isfinite(track.midline_um[:, 0]).sum() == midlines


def test_crops_in_bulk_are_those_read_singly(troubled):
    recording, frames = troubled[0], [0, 1, 2, 11, 3, -1, 3]
    for frame, crop in zip(frames, recording.crops(frames), strict=True):
        assert np.array_equal(crop, recording.crop(frame))
