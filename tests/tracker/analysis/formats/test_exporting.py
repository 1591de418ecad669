import json
import sys
from dataclasses import fields

import av
import cv2
import h5py
import jsonschema
import numpy as np
import pytest
import tifffile

import tracker
from tests.shared import DATA, needs_shared
from tests.simulation import simulate, simulated_rig
from tests.tracker.analysis.formats.as_tierpsy import speeds_um_per_s
from tests.tracker.bench.recordings import without_worm, write_recording
from tracker.analysis.features.worms import features_of
from tracker.analysis.formats import tiff_writer
from tracker.analysis.formats.exporting import FORMATS
from tracker.analysis.formats.tierpsy import canvas as tierpsy_canvas
from tracker.analysis.formats.wcon import writer as wcon_writer
from tracker.analysis.formats.wcon.reader import read_wcon
from tracker.analysis.posture.reading import track_of
from tracker.recording.disk import RealDisk
from tracker.recording.images import encode
from tracker.recording.schema import Ending, Outcome
from tracker.recording.writer import NewFrame, Writer
from tracker.settings.checking import changed

TYPED = {
    "strain": 'a"b\\',
    "age": "young adult",
    "food": "NaN",
    "notes": "线虫\n=1",
    "ventral_side": "clockwise",
}


@pytest.fixture(scope="module")
def worm(tmp_path_factory):
    """The camera is turned and mirrored, and the stage follows."""
    path = tmp_path_factory.mktemp("worm") / "worm.h5"
    rig = simulated_rig(fps=2, seed=1, rotation_deg=35, px_per_mm=150, width_px=320, height_px=240)
    calibration = changed(rig.calibration, um_per_px=1000 / 150, rotation_deg=35)
    run = simulate(path, changed(rig, calibration=calibration), 15)
    run.path, run.true_um = path, run["true_x_um"] + 1j * run["true_y_um"]
    return run


def altered(worm, path, frames=range(30), changes=None, recolour=lambda crop: crop, **metadata):
    with tracker.open_recording(worm.path) as source:
        writer = Writer(path, source.metadata | metadata, RealDisk())
        for frame in frames:
            row = source.row(frame)._replace(**(changes or {}).get(frame, {}))
            writer.append(
                [NewFrame(row, encode(recolour(source.crop(frame)) if row.found else None, False), None)], ()
            )
    writer.finish(Outcome(Ending.FINISHED, 0, 0))
    return path


@pytest.fixture(scope="module")
def troubled(worm):
    """Dark field at 12 bits. Frames 5 and 6 are dropped, 10 has no worm, and 20 no place."""
    changes = without_worm([10]) | {20: {"x_um": np.nan, "y_um": np.nan}}
    with tracker.open_recording(worm.path) as source:
        experiment = source.metadata["experiment"] | TYPED
    frames = [frame for frame in range(30) if frame not in (5, 6)]
    path = worm.path.with_name("troubled.h5")
    return altered(
        worm, path, frames, changes, lambda crop: (255 - crop).astype(np.uint16) * 16, experiment=experiment
    )


def test_wcon_holds_the_whole_track(troubled, tmp_path, monkeypatch):
    monkeypatch.setattr(wcon_writer, "RECORD_TIMES", 10)
    tracker.export(troubled, out := tmp_path / "a.wcon.zip", to="wcon")
    (back,) = read_wcon(out)
    with tracker.open_recording(troubled) as recording:
        track, found = track_of(recording), recording.column("found")
    assert back.details == track.details
    assert TYPED.items() <= back.details.items()
    assert np.isfinite(back.midline_um[18]).all()
    assert np.isnan(back.centroid_um[[8, 18]]).all()
    for name in {field.name for field in fields(track)} - {"details"}:
        np.testing.assert_allclose(
            getattr(back, name)[found], getattr(track, name)[found], atol=0.06, err_msg=name
        )
    assert features_of(out) == pytest.approx(features_of(troubled), rel=0.01, abs=1e-3, nan_ok=True)


def test_wcon_is_right_for_another_program(worm, tmp_path):
    details = {"worm_id": "7", "age": "Late l4", "ventral_side": "clockwise"}
    source = altered(worm, tmp_path / "a.h5", changes={29: {"x_um": np.nan}}, experiment=details)
    exported = tracker.export(source, out := tmp_path / "a.wcon", to="wcon")
    assert "unknown: 1." in str(exported)
    document = json.loads(out.read_text(), parse_constant=pytest.fail)
    (record,) = document["data"]
    assert (document["units"]["x"], document["metadata"]["stage"], record["id"]) == ("mm", "L4", "7")
    assert (record["head"][9], record["ventral"][9]) == ("L", "CCW")  # the camera is mirrored
    head_mm = complex(record["ox"][9] + record["x"][9][0], record["oy"][9] + record["y"][9][0])
    assert abs(head_mm * 1000 - worm.saved_truths[9].midline_um[0]) < 40
    # A null origin would be taken for 0, so the frame with no place must not be there.
    origins_mm = np.array(record["ox"], float) + 1j * np.array(record["oy"], float)
    np.testing.assert_allclose(origins_mm * 1000, worm.true_um[:29], atol=15)


@needs_shared
def test_wcon_is_valid(worm, tmp_path):
    schema = json.loads((DATA / "wcon-spec" / "wcon_schema.json").read_text())
    changes = without_worm([1]) | {2: {"x_um": np.nan}, 3: {"touches_other": True}}
    for frames in range(4), []:
        source = altered(worm, tmp_path / f"{len(frames)}.h5", frames, changes, experiment=TYPED)
        tracker.export(source, out := source.with_suffix(".wcon"), to="wcon")
        jsonschema.Draft7Validator(schema).validate(json.loads(out.read_text(), parse_constant=pytest.fail))


def test_tierpsy_gets_the_true_speed_through_trouble(worm, troubled, tmp_path):
    exported = tracker.export(troubled, out := tmp_path / "a.hdf5", to="tierpsy")
    assert "unknown: 1." in str(exported)
    speeds = speeds_um_per_s(out)
    assert np.flatnonzero(np.isnan(speeds)).tolist() == [4, 5, 6, 9, 10, 19, 20]
    assert np.nanmax(abs(speeds - 2 * abs(np.diff(worm.true_um)))) < 25
    with h5py.File(out) as file:
        assert (file["mask"].dtype, len(file["mask"]), file["mask"].attrs["is_light_background"]) == (
            "u1",
            28,
            0,
        )
        assert "COMPRESS" in file["provenance_tracking"]
        assert (file["full_data"][0] == file["mask"][0]).all()


@pytest.mark.parametrize(
    ("time_s", "rate_hz"),
    [
        (np.arange(12) * 4.0, 0.25),
        (np.round(np.arange(12) * 1.4) / 7, 5),  # the camera's rate is no multiple of the recording's
        (np.arange(12) / 2.04, 2),
        (np.append([0, 0.5], np.arange(2, 12.0)), 2),  # most are dropped
    ],
)
def test_tierpsy_gets_the_true_rate(worm, tmp_path, time_s, rate_hz):
    changes = {frame: {"time_s": time} for frame, time in enumerate(time_s)}
    source = altered(worm, tmp_path / "a.h5", range(12), changes, rate_hz=rate_hz)
    exported = tracker.export(source, out := tmp_path / "a.hdf5", to="tierpsy")
    assert ("compression_buff" in str(exported)) == (rate_hz < 1)
    steps_um, speeds = abs(np.diff(worm.true_um[:12])), speeds_um_per_s(out)
    true_speed = steps_um[0] * 2 if len(speeds) > 11 else steps_um.sum() / time_s[-1]
    assert np.nanmean(speeds) == pytest.approx(true_speed, rel=0.1 if len(speeds) > 11 else 0.03)


def test_a_wide_path_is_split_into_all_its_files_or_none(worm, tmp_path, monkeypatch):
    monkeypatch.setattr(tierpsy_canvas, "MAX_CANVAS_PX", 250 * 250)
    (in_the_way := tmp_path / "a_part2.hdf5").write_text("mine")
    with pytest.raises(tracker.InputError, match=r"a_part2\.hdf5 already exists"):
        tracker.export(worm.path, tmp_path / "a.hdf5", to="tierpsy")
    assert (list(tmp_path.iterdir()), in_the_way.read_text()) == ([in_the_way], "mine")
    files = tracker.export(worm.path, tmp_path / "b.hdf5", to="tierpsy").files
    speeds = np.concatenate([np.append(speeds_um_per_s(file), np.nan) for file in files])[:-1]
    assert np.isnan(speeds).sum() == len(files) - 1 > 0
    assert np.nanmax(abs(speeds - 2 * abs(np.diff(worm.true_um)))) < 25


@pytest.mark.parametrize(
    ("time_s", "dropped", "rate_hz", "slices"),
    [
        (np.array([0, 1, 2, 4, 5, 6]) / 30, {}, 25, 6),  # a camera at 30 Hz, with nothing dropped
        ([0, 0.5, 2.35, 2.5, 3], {2: 2}, 2, 7),  # the camera comes back late in a tick
        ([0, 0.033, 0.067, 0.133, 0.167], {}, 30, 6),  # footage with a gap, timed to the millisecond
    ],
)
def test_only_a_missing_frame_is_a_gap(tmp_path, time_s, dropped, rate_hz, slices):
    changes = {n: {"time_s": time, "dropped_before": dropped.get(n, 0)} for n, time in enumerate(time_s)}
    source = write_recording(tmp_path / "a.h5", len(time_s), changes, rate_hz=rate_hz)
    tracker.export(source, out := tmp_path / "a.tif", to="tiff")
    with tifffile.TiffFile(out) as tiff:
        said = tiff.imagej_metadata
    assert (said["frames"], said["finterval"]) == pytest.approx((slices, 1 / rate_hz), rel=0.01)


@pytest.mark.parametrize("is_huge", [False, True])
def test_tiff_keeps_every_pixel_and_the_timing(troubled, tmp_path, monkeypatch, is_huge):
    if is_huge:
        monkeypatch.setattr(tiff_writer, "PLAIN_TIFF_BYTES", 1000)
    tracker.export(troubled, out := tmp_path / "a.tif", to="tiff")
    with tifffile.TiffFile(out) as tiff, tracker.open_recording(troubled) as recording:
        stack, said = tiff.asarray(), tiff.imagej_metadata
        assert (len(tiff.pages), said["frames"], said["unit"]) == (1 if is_huge else 30, 30, "micron")
        assert (said["finterval"], 1 / tiff.pages[0].resolution[0]) == pytest.approx((0.5, 1000 / 150), 0.002)
        assert [number for number in range(30) if not stack[number].any()] == [5, 6, 10]
        for number, frame in (0, 0), (29, 27):
            crop = recording.crop(frame)
            top, left = (np.subtract(stack.shape[1:], crop.shape)) // 2
            assert (stack[number, top : top + len(crop), left : left + crop.shape[1]] == crop).all()
    assert 0 < said["min"] < np.median(crop) < crop.max() < said["max"] < 4500
    assert said["Labels"][6] == "dropped"
    assert said["Labels"][7].startswith("frame 5, 3.500 s")


def decoded(path):
    with av.open(path) as video:
        stream = video.streams.video[0]
        assert (stream.cctx.name, stream.cctx.pix_fmt) == ("h264", "yuv420p")
        return [frame.to_ndarray(format="rgb24") for frame in video.decode(stream)], video.duration / 1e6


def test_mp4_is_steady_and_true_in_time_and_scale(worm, tmp_path):
    source = altered(worm, tmp_path / "a.h5", [0, 1, 2, 4, 5, 6], without_worm([6]))
    name = "é ü.mp4" if sys.platform == "win32" else "é: ü.mp4"  # FFmpeg takes a colon for a protocol
    tracker.export(source, out := tmp_path / name, to="mp4", midline=True)
    assert out.read_bytes().index(b"moov") < out.read_bytes().index(b"mdat")
    pictures, duration_s = decoded(out)
    assert (len(pictures), duration_s) == (7, 3.5)
    bar_px = np.flatnonzero(pictures[0][720 + 32, ::-1, 0][21:] < 128)[0] + 1
    for picture, frame in zip(pictures, [0, 1, 2, 2, 4, 5], strict=False):
        red, green, _ = picture[:720].astype(int).transpose(2, 0, 1)
        y, x = np.nonzero((red < 130) | (red - green > 100))
        assert abs(complex(x.mean(), y.mean()) - (360 + 360j)) < 20
        head = cv2.moments((red - green > 100).astype(np.uint8))
        head_px = complex(head["m10"], head["m01"]) / head["m00"] - (360 + 360j)
        true_um = abs(worm.saved_truths[frame].midline_um[0] - worm.true_um[frame])
        assert abs(head_px) * 200 / bar_px == pytest.approx(true_um, rel=0.1)  # the bar says 200 µm
    tracker.export(source, out := tmp_path / "fast.mp4", to="mp4", speed=100)
    assert decoded(out)[1] == pytest.approx(0.035, abs=1 / 60)


@pytest.mark.parametrize("to", FORMATS)
def test_nothing_is_overwritten_and_cancelling_leaves_nothing(worm, tmp_path, to):
    def cancel(share):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tracker.export(worm.path, out := tmp_path / "out", to=to, on_progress=cancel)
    assert not list(tmp_path.iterdir())
    out.write_text("mine")
    with pytest.raises(tracker.InputError, match="never overwritten"):
        tracker.export(worm.path, out, to=to)
    assert out.read_text() == "mine"


@pytest.mark.parametrize("to", ["tierpsy", "tiff", "mp4"])
def test_a_failing_disk_is_named_and_leaves_nothing(worm, tmp_path, to):
    resource = pytest.importorskip("resource")
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)

    def shrink_disk(share):
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, usual[1]))

    try:
        with pytest.raises(tracker.WormtrackError, match=r"Cannot write to .*out"):
            tracker.export(worm.path, tmp_path / "out", to=to, on_progress=shrink_disk)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("oddity", "options", "words"),
    [
        ({}, {"to": "avi"}, "Choose from: csv, wcon"),
        ({}, {"to": "tiff", "midline": True}, "only for --to mp4"),
        ({}, {"to": "mp4", "speed": 0}, "--speed must"),
        ({"calibration": None}, {"to": "wcon"}, "Give --um-per-px"),
        ({"calibration": None}, {"to": "tierpsy", "um_per_px": np.nan}, "--um-per-px must"),
        ({"calibration": None}, {"to": "tiff", "um_per_px": 1e-12}, "--um-per-px must"),
        ({"frames": 0}, {"to": "mp4"}, "holds a worm"),
        ({"frames": 1, "changes": {0: {"x_um": np.nan}}}, {"to": "tierpsy"}, "known place"),
    ],
)
def test_refusals(tmp_path, oddity, options, words):
    source = write_recording(tmp_path / "a.h5", **{"frames": 2} | oddity)
    with pytest.raises(tracker.InputError, match=words):
        tracker.export(source, tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()
