import ctypes
import signal
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pytest
from genicam import genapi, gentl
from harvesters.core import DataStream

from drivers.cameras.gentl import pixels_of
from drivers.errors import CameraError, InputError
from tests.drivers.cameras.helpers import PATIENCE_S, needs_viky, noise, viky_camera


@needs_viky
def test_a_camera_without_exposure_or_timestamps_works_and_leaves_ctrl_c_alone():
    handler = signal.getsignal(signal.SIGINT)
    with viky_camera(serial_number=0) as camera:
        assert signal.getsignal(signal.SIGINT) is handler
        frame = camera.grab(PATIENCE_S)
    assert (camera.info.name, camera.info.exposure_s, camera.info.frame_rate_hz) == ("Viky 0", 0, 100)
    assert np.isnan(frame.camera_time_s)
    assert frame.image.shape == (100, 120)
    assert np.count_nonzero(frame.image < 128) == 20 * 20  # its black square


@needs_viky
@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"exposure_ms": 5}, "exposure_ms cannot be set"),
        ({"frame_rate_hz": 500}, "takes 1 to 200"),
        ({"roi_px": (0, 0, 50, 100)}, "from 100 to 800"),
        ({"roi_px": (8, 0, 100, 100)}, "cannot move its region"),
        ({"serial_number": None}, 'Viky "0", Viky "1", Viky "2"'),
    ],
)
def test_what_the_camera_cannot_do_is_refused(keys, message):
    with pytest.raises(InputError, match=message):
        viky_camera(**keys).open()


@needs_viky
def test_a_second_open_is_refused_and_does_no_harm():
    with viky_camera() as camera:
        with pytest.raises(CameraError, match="in use"):
            viky_camera().open()
        while camera.grab(0):
            pass
        assert camera.grab(PATIENCE_S) is not None


@needs_viky
def test_incomplete_buffers_are_counted(monkeypatch):
    verdicts = iter([False, False])
    monkeypatch.setattr(gentl.Buffer, "is_complete", lambda buffer: next(verdicts, True))
    with viky_camera(frame_rate_hz=50) as camera:
        frame = camera.grab(PATIENCE_S)
    assert (frame.id, frame.lost_before) == (2, 2)


@needs_viky
@pytest.mark.parametrize(("name", "time_s"), [("timestamp_ns", 2.5), ("timestamp", 20)])
def test_timestamps_are_in_seconds(monkeypatch, name, time_s):
    monkeypatch.setattr(gentl.Buffer, name, 2_500_000_000)
    monkeypatch.setattr(gentl.Device, "timestamp_frequency", 125_000_000)
    with viky_camera() as camera:
        assert camera.grab(PATIENCE_S).camera_time_s == time_s


@needs_viky
def test_a_stream_error_is_raised_and_reopening_recovers(monkeypatch):
    def fail(*arguments):
        raise gentl.IoException("link down")

    camera = viky_camera()
    with monkeypatch.context() as patch:
        patch.setattr(gentl.EventManagerNewBuffer, "update_event_data", fail)
        with camera, pytest.raises(CameraError, match="link down"):
            camera.grab(PATIENCE_S)
    with camera:
        assert camera.grab(PATIENCE_S) is not None


@needs_viky
@pytest.mark.parametrize("node_map", [lambda stream: None, lambda stream: genapi.NodeMap()])
def test_a_producer_need_not_describe_its_stream(monkeypatch, node_map):
    monkeypatch.setattr(DataStream, "node_map", property(node_map))
    with viky_camera() as camera:
        assert camera.grab(PATIENCE_S) is not None


@needs_viky
def test_on_windows_the_producers_libraries_are_also_looked_for_on_the_path():
    with patch("ctypes.CDLL", wraps=ctypes.CDLL) as load, patch("harvesters.core.CDLL", side_effect=OSError):
        assert viky_camera().list_connected()
    assert load.call_args.kwargs == {"winmode": 8}


def test_a_missing_or_false_producer_is_refused(tmp_path):
    (tmp_path / "text.cti").write_text("not a library")
    for cti in [None, tmp_path / "absent.cti", tmp_path / "text.cti"]:
        with pytest.raises(InputError, match="Set cti"):
            viky_camera(cti=cti).open()


def part(rows, name, padding_bytes, channels=1):
    return SimpleNamespace(
        data=rows.ravel(),
        data_format=name,
        width=6,
        height=4,
        x_padding=padding_bytes,
        num_components_per_pixel=float(channels),
    )


@pytest.mark.parametrize(
    ("name", "dtype", "channels"), [("Mono8", "u1", 1), ("Mono12", "u2", 1), ("RGB8", "u1", 3)]
)
def test_row_padding_is_removed(name, dtype, channels):
    rows = noise(1, np.dtype(dtype), (4, 6 * channels + 2))[0]
    pixels = pixels_of(part(rows, name, 2 * rows.itemsize, channels))
    np.testing.assert_array_equal(pixels, rows[:, :-2].reshape(4, 6, channels).squeeze())
    assert not np.shares_memory(pixels, rows)


def test_padded_bit_packed_rows_are_refused_rather_than_garbled():
    with pytest.raises(CameraError, match="multiple of 16"):
        pixels_of(part(np.zeros(32, np.uint16), "Mono12p", 3))
