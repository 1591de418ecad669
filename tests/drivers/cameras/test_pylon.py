import os

import cv2
import numpy as np
import pytest
import tifffile

from drivers.cameras.footage.camera import FootageCamera
from drivers.cameras.pylon import PylonCamera
from drivers.cameras.settings import CameraSettings
from drivers.clock import SystemClock, VirtualClock
from drivers.errors import CameraError, InputError
from hardware_sim.pylon_emulator import EmulatedPylonCamera
from tests.drivers.cameras.helpers import PATIENCE_S, assert_images, frames_of, noise, play, pylon_camera


class Opened(PylonCamera):
    """Lets a test reach the emulator's fault switches."""

    def _before_start(self, device):
        self.sdk = device.instant_camera


def grab_for_a_while(camera):
    for _ in range(1000):
        camera.grab(PATIENCE_S)


def test_settings_reach_the_camera_under_both_names():
    keys = {"exposure_ms": 2, "gain": 6, "frame_rate_hz": 200, "bit_depth": 12, "binning": 2}
    with pylon_camera(Opened, roi_px=(8, 4, 100, 60), **keys) as camera:
        sdk, info = camera.sdk, camera.info
        assert (sdk.ExposureTime.Value, sdk.ExposureTimeAbs.Value) == (2000, 2000)
        assert (sdk.OffsetX.Value, sdk.OffsetY.Value, sdk.BinningVertical.Value) == (8, 4, 2)
        image = camera.grab(PATIENCE_S).image
        camera.adjust(exposure_ms=20, gain=3)
        assert (camera.info.exposure_s, camera.info.frame_rate_hz) == (0.02, 50)
        assert camera.info.gain == pytest.approx(3, abs=0.1)
    assert (info.bit_depth, info.frame_rate_hz, info.exposure_s) == (12, 200, 0.002)
    assert (image.shape, image.dtype) == ((60, 100), np.uint16)


@pytest.mark.parametrize("name", ["BayerRG8", "BayerGB12", "RGB8Packed", "BGR8Packed"])
def test_colour_frames_come_grey(name):
    class Colour(PylonCamera):
        def _before_start(self, device):
            device.nodes.set("PixelFormat", name)

    with pylon_camera(Colour) as camera:
        image = camera.grab(PATIENCE_S).image
    assert (image.shape, image.itemsize) == ((48, 64), 2 if "12" in name else 1)


def test_the_range_is_that_of_the_stricter_name():
    with pytest.raises(InputError, match=r"takes 0\.1 to 3000"):
        pylon_camera(exposure_ms=0.01).open()


def test_incomplete_frames_are_counted_and_never_delivered():
    with pylon_camera(Opened, frame_rate_hz=50) as camera:
        camera.grab(PATIENCE_S)
        camera.sdk.ForceFailedBufferCount.Value = 3
        camera.sdk.ForceFailedBuffer.Execute()
        frames = (camera.grab(PATIENCE_S) for _ in range(500))
        assert next(frame.lost_before for frame in frames if frame.lost_before) == 3


@pytest.mark.parametrize(
    ("strike", "message"),
    [
        (lambda sdk: sdk.FirePnPCallback.Execute(), "unplugged"),
        (lambda sdk: sdk.StreamGrabber.ImposedError.SetValue("no bandwidth"), "has stopped"),
    ],
    ids=["unplugged", "stream error"],
)
def test_a_fault_is_raised_and_reopening_finds_the_same_camera(monkeypatch, strike, message):
    with pylon_camera(Opened, exposure_ms=3) as camera:
        info = camera.info
        strike(camera.sdk)
        with pytest.raises(CameraError, match=message):
            grab_for_a_while(camera)
    monkeypatch.setenv("PYLON_CAMEMU", "2")
    with camera:
        assert camera.info == info
        assert camera.grab(PATIENCE_S).image.shape == (48, 64)


def test_a_frozen_camera_gives_none():
    class Frozen(PylonCamera):
        def _before_start(self, device):
            device.nodes.set("TriggerSelector", "FrameStart")
            device.nodes.set("TriggerMode", "On")

    with pylon_camera(Frozen) as camera:
        assert camera.grab(0.1) is None


def test_several_cameras_need_a_serial_number(monkeypatch):
    monkeypatch.setenv("PYLON_CAMEMU", "2")
    with pytest.raises(InputError, match=r'"0815-0000", Emulation "0815-0001". Set serial_number'):
        pylon_camera().open()
    with pytest.raises(CameraError, match=r'"42" was not found, only .*0815-0001'):
        pylon_camera(serial_number="42").open()
    with pylon_camera(serial_number="0815-0001") as camera:
        assert camera.info.name == "Emulation 0815-0001"


def test_an_unknown_transport_is_refused():
    with pytest.raises(InputError, match='no transport "Pigeon"'):
        PylonCamera(CameraSettings(driver="pylon", transport="Pigeon"), SystemClock()).open()


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_images_pass_through_the_emulator_exactly(tmp_path, monkeypatch, dtype):
    monkeypatch.delenv("PYLON_CAMEMU")
    images = noise(60, dtype, (37, 51))
    tifffile.imwrite(tmp_path / "a.tif", images)
    frames = frames_of(EmulatedPylonCamera(FootageCamera(tmp_path / "a.tif", VirtualClock(), 30)))
    assert_images(frames, images)
    assert [(f.id, f.time_s) for f in frames] == [(f.id, f.time_s) for f in play(tmp_path / "a.tif", 30)]
    assert "PYLON_CAMEMU" not in os.environ


def test_the_emulator_follows_a_change_of_size(tmp_path):
    images = [noise(1, shape=(20 + index // 3, 30))[0] + index for index in range(7)]
    for index, image in enumerate(images):
        cv2.imwrite(tmp_path / f"{index}.png", image)
    assert_images(frames_of(EmulatedPylonCamera(FootageCamera(tmp_path, VirtualClock(), 30))), images)
