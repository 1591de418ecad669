"""The reader thread and the connection, on a scripted device."""

import threading
from functools import partial

import pytest

from drivers.cameras.stream import reader
from drivers.errors import CameraError, InputError
from tests.drivers.cameras.fake_camera import INCOMPLETE, FakeCamera, OldGigeNodes, SdkError, raw
from tests.drivers.cameras.helpers import PATIENCE_S


def drained(camera):
    return list(iter(lambda: camera.grab(0), None))


def test_losses_are_counted_across_the_id_wrap():
    with FakeCamera() as camera:
        camera.device.send(raw(65533), INCOMPLETE, raw(65535), raw(65535), raw(1), raw(4))
        assert [(f.id, f.lost_before) for f in drained(camera)] == [(0, 0), (2, 1), (3, 0), (6, 2)]


def test_a_full_queue_keeps_the_newest_two_seconds_and_counts_the_rest():
    with FakeCamera(frame_rate_hz=10) as camera:
        camera.device.send(*map(raw, range(1, 51)))
        frames = drained(camera)
    assert [(f.id, f.lost_before) for f in frames] == [(30, 30)] + [(i, 0) for i in range(31, 50)]


def test_the_queue_is_bounded_in_bytes_too(monkeypatch):
    monkeypatch.setattr(reader, "_QUEUE_BYTES", 10 * 1280 * 1024)
    with FakeCamera(bit_depth=12) as camera:
        camera.device.send(*map(raw, range(1, 51)))
        assert len(drained(camera)) == 5


def test_the_frames_before_a_fault_are_delivered():
    with FakeCamera() as camera:
        camera.device.send(raw(1, 3.0, 70.0))
        camera.device.then(SdkError("link\ndown"))
        frame = camera.grab(PATIENCE_S)
        assert (frame.time_s, frame.camera_time_s) == (pytest.approx(3), 70)
        for _ in range(2):
            with pytest.raises(CameraError, match=r"Old 7 has stopped \(link down\)"):
                camera.grab(PATIENCE_S)
    assert camera.device.released


def test_timestamps_correct_the_stated_rate():
    with FakeCamera() as camera:
        camera.device.send(*(raw(n, n / 20, n / 20) for n in range(1, 20)))
        drained(camera)
        assert camera.info.frame_rate_hz == pytest.approx(20)


@pytest.mark.parametrize(
    ("without", "rate_hz"), [([], 30), (["AcquisitionFrameRateAbs", "ResultingFrameRateAbs"], 20)]
)
def test_arrival_times_give_the_rate_only_where_none_is_stated(without, rate_hz):
    with FakeCamera(partial(OldGigeNodes, without)) as camera:
        camera.device.send(*(raw(n, n / 20) for n in range(1, 20)))
        drained(camera)
        assert camera.info.frame_rate_hz == pytest.approx(rate_hz)


def test_a_longer_exposure_is_not_mistaken_for_lost_frames():
    with FakeCamera() as camera:
        camera.device.send(*(raw(n, n / 30, n / 30) for n in range(1, 31)))
        camera.adjust(exposure_ms=350)
        camera.device.send(*(raw(30 + n, 1 + n * 0.35, 1 + n * 0.35) for n in range(1, 21)))
        assert [frame.id for frame in drained(camera)] == list(range(50))
        assert camera.info.frame_rate_hz == pytest.approx(1 / 0.35)


def test_frames_are_not_timed_early_after_a_longer_exposure():
    exposures_s = [0.005] * 32 + [0.025] * 8  # two frames were on their way at the change
    raws = [raw(n + 1, n / 30 + exposure_s, n / 30) for n, exposure_s in enumerate(exposures_s)]
    with FakeCamera() as camera:
        camera.device.send(*raws[:30])
        camera.adjust(exposure_ms=25)
        camera.device.send(*raws[30:])
        assert [frame.time_s for frame in drained(camera)] == pytest.approx([r.arrival_s for r in raws])


@pytest.mark.parametrize("gain", [9999, float("nan")])
def test_a_refused_adjustment_changes_nothing(gain):
    with FakeCamera(exposure_ms=7) as camera:
        with pytest.raises(InputError, match="300 to 850"):
            camera.adjust(exposure_ms=14, gain=gain)
        assert camera.device.nodes.get("ExposureTimeAbs") == 7000


def test_reconnecting_restores_adjustments():
    camera = FakeCamera(roi_px=(8, 4, 64, 32))
    with camera:
        camera.adjust(exposure_ms=14)
        camera.adjust(gain=500)
        before = camera.device.nodes.values
    with camera:
        assert camera.device.nodes.values == before
        assert (camera.info.exposure_s, camera.info.gain) == (0.014, 500)


def test_closing_does_not_hang_with_the_sdk_or_destroy_the_device_under_it(monkeypatch):
    monkeypatch.setattr(reader, "_STOP_TIMEOUT_S", 0)
    stuck, freed = threading.Event(), threading.Event()

    def hang():
        stuck.set()
        freed.wait()

    with FakeCamera() as camera:
        camera.device.then(hang)
        assert stuck.wait(PATIENCE_S)
    assert not camera.device.released
    (thread,) = [thread for thread in threading.enumerate() if thread.name == "camera reader"]
    freed.set()
    thread.join()
