"""Faults of the camera, the disk and the program, through the whole recorder."""

import threading
import time

import pytest

import tracker
from tests.simulation import simulate, simulated_rig
from tracker.recording import saver


@pytest.fixture
def record(tmp_path):
    def record(fault=None, duration_s=10, **options):
        rig = simulated_rig(10, seed=1, faults=[fault] if fault else [])
        return simulate(tmp_path / "a.h5", rig, duration_s, **options)

    return record


def is_at_rest(devices):
    before_um = devices.camera._stage_um_at(devices.clock.now())
    return devices.camera._stage_um_at(devices.clock.now() + 60) == before_um


@pytest.mark.parametrize("fault", ["frame-id-wrap", "clock-jump"])
def test_harmless_trouble_changes_nothing(record, fault):
    run = record(f"{fault}@1+1", duration_s=3)
    assert (run.summary.frames, run.summary.camera_frames_lost, run.events) == (6, 0, ())
    assert run["camera_frame_id"].tolist() == list(range(0, 30, 5))
    assert run.errors_um.max() < 8


@pytest.mark.parametrize("fault", ["camera-unplugged", "camera-frozen"])
def test_a_camera_outage_stops_the_stage_and_is_counted(record, fault):
    run = record(f"{fault}@1+2", duration_s=5)
    assert run.kinds[:2] == ["camera lost", "camera back"]
    assert run.summary.frames + run.summary.dropped == 10
    assert run.summary.dropped == run["dropped_before"].sum() >= 3
    assert run.summary.camera_frames_lost == pytest.approx(21, abs=2)
    assert run["camera_frame_id"] == pytest.approx(10 * run["time_s"], abs=1)
    assert run.devices.camera._stage_um_at(1.3) == run.devices.camera._stage_um_at(3)
    assert run.truths[-1].off_centre_um < 100


def test_a_camera_that_never_returns_does_not_hang_the_recording(record):
    run = record("camera-unplugged@3+999")
    assert (run.summary.frames, run.summary.dropped) == (6, 14)


@pytest.mark.parametrize(("fault", "lost"), [("incomplete-frames", 10), ("skipped-frames", 24)])
@pytest.mark.parametrize("rate_hz", [2, 10])
def test_frames_that_the_camera_loses_are_counted(record, fault, lost, rate_hz):
    run = record(f"{fault}@1+3", duration_s=5, rate_hz=rate_hz)
    assert run.summary.camera_frames_lost == lost
    assert run.summary.frames + run.summary.dropped == 5 * rate_hz
    assert run.summary.faults[0].kind == "camera frames lost"


def test_a_slow_disk_drops_counted_frames_and_leaves_steering_alone(record, monkeypatch):
    monkeypatch.setattr(saver, "MAX_QUEUED_BYTES", 600_000)
    run = record("slow-disk@2+5", rate_hz=10)
    assert run.summary.dropped == 100 - run.summary.frames > 20
    assert {fault.kind for fault in run.summary.faults} == {"slow disk", "frames dropped"}
    assert max(truth.off_centre_um for truth in run.truths) < 150


def test_a_full_disk_ends_the_recording_cleanly(record, tmp_path):
    with pytest.raises(tracker.DiskError, match="full"):
        record("full-disk@3", duration_s=60)
    with tracker.open_recording(tmp_path / "a.h5") as recording:
        assert (recording.ending, recording.complete) == ("disk full", False)
        assert len(recording) >= 5
        assert recording.crop(-1).any()


def test_too_little_room_is_refused_before_starting(record, tmp_path):
    with pytest.raises(tracker.DiskError):
        record("full-disk@0", duration_s=300)
    assert not (tmp_path / "a.h5").exists()


@pytest.mark.parametrize("where", ["callback", "camera", "stage"])
def test_an_exception_anywhere_stops_the_stage_closes_the_file_and_reaches_the_caller(
    record, tmp_path, where
):
    seen = []

    def failing(action):
        def act(*arguments):
            if seen[0].clock.now() > 3:
                raise ZeroDivisionError("on purpose")
            return action(*arguments)

        return act

    def prepare(devices):
        seen.append(devices)
        if where == "camera":
            devices.camera.grab = failing(devices.camera.grab)
        if where == "stage":
            devices.stage._watch_move = failing(devices.stage._watch_move)  # with the motors running

    on_frame = failing(lambda snapshot: None) if where == "callback" else None
    with pytest.raises(ZeroDivisionError, match="on purpose"):
        record(prepare=prepare, on_frame=on_frame)
    assert is_at_rest(seen[0])
    with tracker.open_recording(tmp_path / "a.h5") as recording:
        assert recording.ending == "error"
        assert 5 <= len(recording) <= 9
        assert "on purpose" in recording.summary().faults[0].message


def test_a_slow_callback_misses_frames_but_no_event_and_costs_the_recording_nothing(record, monkeypatch):
    monkeypatch.setattr("tracker.capture.recorder.WAITING_SNAPSHOT_BYTES", 0)
    seen, frames, events = [], [], []

    def on_frame(snapshot):
        frames.append(snapshot.frame)
        snapshot.frame or seen[0].clock.sleep(6)

    run = record("incomplete-frames@1+0.3", 6, prepare=seen.append, on_frame=on_frame, on_event=events.append)
    assert (frames, run.summary.frames, run.summary.dropped) == ([0, 8, 9, 10, 11], 12, 0)
    assert max(truth.off_centre_um for truth in run.truths) < 150
    assert (tuple(events), run.kinds[0]) == (run.events, "camera frames lost")


def test_one_whole_frame_is_kept_each_minute_even_after_a_gap(tmp_path, monkeypatch):
    monkeypatch.setattr("tracker.capture.take.FULL_FRAME_EVERY_S", 2)
    run = simulate(tmp_path / "a.h5", simulated_rig(2, faults=["camera-frozen@1+6"]), 12)
    with tracker.open_recording(tmp_path / "a.h5") as recording:
        assert (run["time_s"][list(recording.full_frame_indices)] // 2).tolist() == [0, 3, 4, 5]


def test_a_script_can_stop_early(record):
    stop = threading.Event()
    run = record(on_frame=lambda snapshot: snapshot.frame == 4 and stop.set(), stop=stop)
    assert (run.summary.frames, run.summary.ending, run.summary.complete) == (5, "stopped", True)
    assert is_at_rest(run.devices)


def test_frame_times_ignore_the_system_clock(tmp_path):
    dates_s, rig = [], simulated_rig(faults=["clock-jump@0+9999"])
    options = {"duration": 1, "rate": 3, "on_frame": lambda snapshot: dates_s.append(time.time())}
    summary = tracker.record(rig=rig, out=tmp_path / "a.h5", **options)
    assert time.time() - min(dates_s) > 3600
    with tracker.open_recording(summary.path) as recording:
        assert recording.column("time_s") == pytest.approx([0, 1 / 3, 2 / 3])


def test_a_computer_that_slept_is_a_fault_and_its_gap_is_counted(record):
    def prepare(devices):
        grab, naps_s = devices.camera.grab, [20]

        def grab_after_a_nap(timeout_s):
            if naps_s and devices.clock.now() > 1:
                devices.clock.sleep(naps_s.pop())
            return grab(timeout_s)

        devices.camera.grab = grab_after_a_nap

    run = record(duration_s=15, prepare=prepare)
    [slept] = [fault for fault in run.summary.faults if fault.kind == "computer slept"]
    assert "for 20 s" in slept.message
    assert (run.summary.frames, run.summary.dropped) == (2, 28)


def test_events_go_into_a_log_file(record, tmp_path):
    record("cable-pulled@0.5+1", duration_s=2)
    assert "FAULT  stage lost" in (tmp_path / "a.h5.log").read_text()


def test_a_camera_that_never_sends_a_frame_ends_the_recording(record):
    with pytest.raises(tracker.CameraError, match="sends no frames"):
        record("camera-frozen@0+9999", duration_s=300)


def test_a_disk_that_falls_behind_is_reported_before_anything_is_dropped(record):
    run = record("slow-disk@0.5+4", duration_s=5)
    assert (run.summary.frames, run.kinds) == (10, ["slow disk"])


@pytest.mark.parametrize("stops", [True, False])
def test_the_stage_rests_once_the_recording_is_over_however_long_a_callback_takes(record, stops):
    stop, seen = threading.Event(), []

    def on_frame(snapshot):
        if snapshot.frame == 3:
            stops and stop.set()
            seen[0].clock.sleep(5)

    run = record("worm-moved@3", duration_s=3, prepare=seen.append, on_frame=on_frame, stop=stop)
    assert run.devices.camera._stage_um_at(4) == run.devices.camera._stage_um_at(7)
