import itertools
import math
import os
import threading
from types import SimpleNamespace

import h5py
import numpy as np
import pytest

from drivers.clock import SystemClock, VirtualClock
from drivers.errors import DiskError, InputError
from hardware_sim.computer.disk import SimulatedDisk
from hardware_sim.faults import Fault, FaultKind, Faults
from tests.tracker.recording.crashes import TracingDisk
from tests.tracker.recording.samples import EVENT, METADATA, check_frames, frame, record
from tracker.recording import saver as saver_module
from tracker.recording.disk import RealDisk
from tracker.recording.files import WINDOWS_RESERVED
from tracker.recording.images import encode
from tracker.recording.reader import open_recording
from tracker.recording.saver import Saver
from tracker.recording.schema import Ending, Event, FrameRow

FLAT = np.full((250, 400), 9, np.uint8)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "worm.h5"


@pytest.fixture
def clock():
    return VirtualClock()


def set_real_time(monkeypatch, now):
    monkeypatch.setattr(saver_module, "time", SimpleNamespace(perf_counter=now))


def faulty_disk(clock, *fault):
    return SimulatedDisk(RealDisk(), clock, Faults(clock, [Fault(*fault)]))


def test_losses_are_totalled(path, clock):
    saver = Saver(path, METADATA, clock)
    saver.add_frame(FrameRow(0, False, dropped_before=2, camera_lost_before=10), None)
    saver.add_frame(FrameRow(1, np.False_, dropped_before=np.int64(1)), None)
    saver.close(Ending.STOPPED, dropped_after=4, camera_lost_after=20)
    saver.close(Ending.ERROR)
    assert not saver.add_frame(*frame(0))
    with open_recording(path) as recording:
        summary = recording.summary()
    assert (summary.frames, summary.dropped, summary.camera_frames_lost) == (2, 7, 30)
    assert (summary.ending, summary.complete, saver.saved_frames) == (Ending.STOPPED, True, 2)


def test_it_works_on_the_system_clock(path):
    saver = Saver(path, METADATA, SystemClock())
    assert all(saver.add_frame(*frame(number)) for number in range(50))
    saver.close(Ending.FINISHED)
    with open_recording(path) as recording:
        assert len(recording) == 50
        check_frames(recording)


@pytest.mark.parametrize("rate_hz", [0.5, 2, 100])
def test_a_frame_is_saved_within_a_quarter_of_a_second(path, clock, monkeypatch, rate_hz):
    set_real_time(monkeypatch, clock.now)
    saver = Saver(path, METADATA, clock, TracingDisk())
    for number in range(60):
        clock.sleep_until(number / rate_hz)
        assert saver.saved_frames >= math.ceil(number - 0.25 * rate_hz)
        saver.add_frame(*frame(number))
    clock.sleep(0.25)
    assert saver.saved_frames == 60
    saver.close(Ending.FINISHED)


def test_a_fast_simulation_syncs_by_real_time(path, clock, monkeypatch):
    set_real_time(monkeypatch, lambda: clock.now() / 100)
    disk = TracingDisk()
    saver = Saver(path, METADATA, clock, disk)
    for number in range(200):
        saver.add_frame(*frame(number))
        clock.sleep(0.5)
    assert saver.saved_frames >= 150
    assert sum(step.kind == "sync" for step in disk.steps) == 1 + 6
    saver.close(Ending.FINISHED)


def test_a_simulation_slower_than_real_time_still_saves_promptly(path, clock, monkeypatch):
    set_real_time(monkeypatch, lambda: clock.now() * 1000)
    saver = Saver(path, METADATA, clock, TracingDisk())
    for number in range(10):
        saver.add_frame(*frame(number))
        clock.sleep(0.001)
    assert saver.saved_frames >= 9
    saver.close(Ending.FINISHED)


def test_the_queue_never_fills_on_a_virtual_clock_that_stands_still(path, clock, monkeypatch):
    monkeypatch.setattr(saver_module, "MAX_QUEUED_BYTES", 3_000_000)
    saver = Saver(path, METADATA, clock, TracingDisk())
    for _ in range(100):
        assert saver.add_frame(FrameRow(0, True), FLAT)
        clock.sleep(0)
    saver.close(Ending.FINISHED)


def test_a_slow_disk_drops_frames_but_never_holds_up_the_caller(path, clock, monkeypatch):
    monkeypatch.setattr(saver_module, "MAX_QUEUED_BYTES", 520_000)
    disk = faulty_disk(clock, FaultKind.SLOW_DISK, 0.9, 5)
    saver = Saver(path, METADATA | {"rate_hz": 1000}, clock, disk)
    accepted = []
    for number in range(20):
        assert clock.now() == number / 2
        accepted.append(saver.add_frame(FrameRow(number / 2, True), FLAT))
        clock.sleep(0.5)
    saver.close(Ending.FINISHED)
    assert accepted[:12] == [True] * 7 + [False] * 5
    assert accepted[13:] == [True] * 7
    assert saver.saved_frames == sum(accepted)


def test_frames_with_no_worm_fill_the_queue_too(path, clock, monkeypatch):
    monkeypatch.setattr(saver_module, "MAX_QUEUED_BYTES", 400_000)
    saver = Saver(path, METADATA, clock)
    assert sum(saver.add_frame(FrameRow(0, False), None) for _ in range(1000)) == 100
    saver.close(Ending.FINISHED)


def test_a_filling_disk_ends_in_a_finished_file(path, clock):
    saver = Saver(path, METADATA, clock, faulty_disk(clock, FaultKind.FULL_DISK, 2.3))
    for number in itertools.takewhile(lambda _: not saver.error, range(100)):
        assert saver.add_frame(*frame(number))
        clock.sleep(0.5)
    assert not saver.add_frame(*frame(6))
    saver.add_event(EVENT)
    with pytest.raises(DiskError, match="nearly full"):
        saver.close(Ending.ERROR, dropped_after=1)
    assert h5py.is_hdf5(path)
    with open_recording(path) as recording:
        check_frames(recording)
        summary = recording.summary()
    assert (summary.frames, summary.dropped, summary.ending) == (5, 2, Ending.DISK_FULL)
    assert [fault.kind for fault in summary.faults] == ["saving failed", "stage"]


def test_the_simulated_full_disk_really_runs_out(path, clock):
    disk = faulty_disk(clock, FaultKind.FULL_DISK, 0)
    with path.open("wb", buffering=0) as file:
        disk.write(file, 0, bytes(1000))
        assert disk.free_bytes(path.parent) == 7_999_000
        with pytest.raises(OSError, match="No space"):
            disk.write(file, 1000, bytes(7_999_001))


def test_a_recording_that_would_not_fit_is_refused(path, clock):
    with pytest.raises(DiskError, match="needs about 1,000,000,000,032 MB"):
        Saver(path, METADATA, clock, expected_bytes=10**18)
    assert not list(path.parent.iterdir())


def test_a_second_writer_is_refused_and_does_no_harm(path, clock):
    first = Saver(path, METADATA, clock)
    first.add_frame(*frame(0))
    clock.sleep(0.5)
    with pytest.raises(InputError, match=r"worm\.h5 already exists"):
        Saver(path, METADATA, clock)
    first.add_frame(*frame(1))
    first.close(Ending.FINISHED)
    with open_recording(path) as recording:
        assert len(recording) == 2
        check_frames(recording)


def test_places_that_cannot_take_a_file_are_refused(tmp_path, clock):
    with pytest.raises(InputError, match="no folder"):
        Saver(tmp_path / "missing" / "worm.h5", METADATA, clock)
    with pytest.raises(InputError, match=r"already exists|Cannot create"):
        Saver(tmp_path, METADATA, clock)
    with pytest.raises(InputError, match="Cannot create"):
        Saver(tmp_path / ("w" * 300), METADATA, clock)


def test_an_unwritable_folder_is_refused(tmp_path, clock):
    tmp_path.chmod(0o500)
    try:
        if os.access(tmp_path, os.W_OK):
            pytest.skip("this user may write anywhere")
        with pytest.raises(InputError, match="Permission denied"):
            Saver(tmp_path / "worm.h5", METADATA, clock)
    finally:
        tmp_path.chmod(0o700)


def test_names_that_windows_takes_for_devices_are_known():
    bad = ["NUL", "con.h5", "Com4.tar.h5", "lpt1 .h5", "worm 12:30.h5", "worm.", "worm.h5 "]
    good = ["control.h5", "com10.h5", "null.h5", "worm.con"]
    assert [name for name in bad + good if WINDOWS_RESERVED.fullmatch(name)] == bad


def test_a_non_ascii_path_works(tmp_path):
    with open_recording(str(record(tmp_path / "Würmer 线虫 #1.h5"))) as recording:
        check_frames(recording)


@pytest.mark.parametrize(("rate_hz", "compressed"), [(2, 1), (100, 1), (1000, 0), (None, 1)])
def test_compression_is_skipped_at_high_rates(path, clock, rate_hz, compressed):
    saver = Saver(path, METADATA | {"rate_hz": rate_hz}, clock)
    saver.add_frame(FrameRow(0, True), FLAT)
    saver.close(Ending.FINISHED)
    with h5py.File(path) as file:
        assert file["crops/compressed"][0] == compressed


def test_compression_is_skipped_when_it_would_delay_saving(path, clock, monkeypatch):
    def encode_slowly(image, compress):
        clock.sleep(0.06)
        return encode(image, compress)

    monkeypatch.setattr(saver_module, "encode", encode_slowly)
    saver = Saver(path, METADATA, clock)
    for _ in range(4):
        saver.add_frame(FrameRow(0, True), FLAT)
    saver.close(Ending.FINISHED)
    with h5py.File(path) as file:
        assert file["crops/compressed"][:].tolist() == [1, 1, 0, 0]


@pytest.mark.parametrize("image", [np.zeros((4, 4)), np.zeros((4, 4, 3), np.uint8), np.zeros((4, 4), "i2")])
def test_an_image_that_would_not_come_back_the_same_is_refused(path, clock, image):
    saver = Saver(path, METADATA, clock)
    with pytest.raises(ValueError, match="grey uint8 or uint16"):
        saver.add_frame(FrameRow(0, True), image)
    saver.close(Ending.ERROR)


def test_a_fault_in_the_writer_reaches_the_caller_and_the_file_is_closed(path, clock):
    saver = Saver(path, METADATA, clock)
    saver.add_frame(*frame(0))
    clock.sleep(0.5)
    saver.add_frame(FrameRow(0.5, True, crop_x_px=1.5), None)
    with pytest.raises(Exception, match="not an integer"):
        saver.close(Ending.FINISHED)
    with open_recording(path) as recording:
        assert (len(recording), recording.summary().dropped, recording.ending) == (1, 1, Ending.ERROR)


def test_events_go_to_a_text_log_too(finished):
    text = finished.with_name("finished.h5.log").read_text("utf-8")
    assert text == "     1.000 s  FAULT  stage: Stalled at 12 µm.\n"


def test_trouble_with_the_text_log_does_no_harm(path):
    path.with_name("worm.h5.log").mkdir()
    with open_recording(record(path)) as recording:
        assert (recording.events, recording.complete) == ((EVENT,), True)


def test_awkward_event_text_is_stored(path, clock):
    saver = Saver(path, METADATA, clock)
    saver.add_event(Event(np.float32(2), "", "bad \udcff name\0\n" + "µ" * 5000))
    saver.close(Ending.FINISHED)
    with open_recording(path) as recording:
        assert recording.events == (Event(2.0, "", "bad \\udcff name \n" + "µ" * 991),)


def test_a_flood_of_events_is_bounded_and_counted(path, clock, monkeypatch):
    monkeypatch.setattr(saver_module, "MAX_QUEUED_EVENTS", 3)
    saver = Saver(path, METADATA, clock)
    thread = threading.Thread(target=lambda: [saver.add_event(EVENT) for _ in range(10)])
    thread.start()
    thread.join()
    saver.close(Ending.FINISHED)
    with open_recording(path) as recording:
        assert recording.events[:-1] == (EVENT,) * 3
        assert recording.events[-1].message == "7 events came too fast to be stored."
