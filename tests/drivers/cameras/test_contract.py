"""What every camera must do. A new driver adds one line to CAMERAS."""

import math
from itertools import pairwise

import cv2
import numpy as np
import pytest
import tifffile

from drivers.cameras.footage.camera import FootageCamera
from drivers.cameras.micromanager import MicroManagerCamera
from drivers.cameras.settings import CameraSettings
from drivers.clock import SystemClock, VirtualClock
from drivers.errors import CameraError, InputError
from drivers.micromanager import Configuration
from hardware_sim.microscope import SimulatedMicroscope
from hardware_sim.pylon_emulator import EmulatedPylonCamera
from hardware_sim.settings import SimSettings
from tests.drivers.cameras.helpers import (
    PATIENCE_S,
    needs_viky,
    noise,
    pylon_camera,
    viky_camera,
    write_video,
)
from tests.hardware import demo_config


def video(folder, clock):
    return FootageCamera(write_video(folder / "clip.avi", noise(12)), clock)


def tiff_stack(folder, clock):
    tifffile.imwrite(folder / "stack.tif", noise(12, np.uint16))
    return FootageCamera(folder / "stack.tif", clock, fps=10)


def image_folder(folder, clock):
    for index, image in enumerate(noise(12)):
        cv2.imwrite(folder / f"{index}.png", image)
    return FootageCamera(folder, clock, fps=10)


def simulated(folder, clock):
    return SimulatedMicroscope(clock, SimSettings(seed=1)).camera


def micromanager(folder, clock):
    settings = CameraSettings(driver="micromanager", config=demo_config(folder), frame_rate_hz=100)
    return MicroManagerCamera(settings, clock, Configuration(settings.config))


CAMERAS = [
    pytest.param((SystemClock, micromanager), id="micromanager"),
    pytest.param((SystemClock, lambda folder, clock: pylon_camera()), id="pylon"),
    pytest.param((SystemClock, lambda folder, clock: viky_camera()), id="gentl", marks=needs_viky),
    pytest.param((VirtualClock, video), id="video"),
    pytest.param((VirtualClock, tiff_stack), id="tiff-stack"),
    pytest.param((VirtualClock, image_folder), id="folder"),
    pytest.param((VirtualClock, simulated), id="simulated"),
    pytest.param((VirtualClock, lambda *place: EmulatedPylonCamera(simulated(*place))), id="emulated-pylon"),
]


@pytest.fixture(params=CAMERAS)
def clock_and_camera(request, tmp_path):
    make_clock, make_camera = request.param
    clock = make_clock()
    camera = make_camera(tmp_path, clock)
    yield clock, camera
    camera.close()


@pytest.fixture
def camera(clock_and_camera):
    return clock_and_camera[1]


def test_frames_match_the_info_and_are_the_receivers_to_keep(camera):
    with camera:
        first = camera.grab(PATIENCE_S)
        kept = first.image.copy()
        frames = [camera.grab(PATIENCE_S) for _ in range(8)]
    info = camera.info
    assert info.name
    assert 0 < info.frame_rate_hz < math.inf
    assert 0 <= info.exposure_s <= 1 / info.frame_rate_hz
    for frame in frames:
        assert frame.image.shape == (info.height_px, info.width_px)
        assert frame.image.dtype == (np.uint8 if info.bit_depth == 8 else np.uint16)
        assert int(frame.image.max()) < 2**info.bit_depth
        assert frame.image.flags.c_contiguous
        frame.image[:] = 0
    np.testing.assert_array_equal(first.image, kept)


def test_ids_and_times_rise_and_account_for_every_frame(clock_and_camera):
    clock, camera = clock_and_camera
    before_s = clock.now()
    with camera:
        frames = []
        for _ in range(8):
            frames.append(camera.grab(PATIENCE_S))
            assert before_s <= frames[-1].time_s <= clock.now() + 1e-9
    assert frames[0].id == frames[0].lost_before
    for earlier, later in pairwise(frames):
        assert later.lost_before >= 0
        assert later.id == earlier.id + 1 + later.lost_before
        assert later.time_s > earlier.time_s


def test_a_zero_timeout_does_not_wait(camera):
    with camera:
        assert any(camera.grab(0) is None for _ in range(1000))
        assert camera.grab(PATIENCE_S) is not None


def test_it_can_be_closed_at_any_time_and_opened_again(camera):
    camera.close()
    with camera:
        info = camera.info
        for _ in range(3):
            camera.grab(PATIENCE_S)
    camera.close()
    with pytest.raises(CameraError):
        camera.grab(0)
    with camera:
        assert camera.info == info
        frame = camera.grab(PATIENCE_S)
    assert frame.id == frame.lost_before


def test_the_exposure_is_changed_or_the_change_is_refused(camera):
    with camera:
        expected_s = 0.002
        try:
            camera.adjust(exposure_ms=2)
        except InputError:
            expected_s = camera.info.exposure_s
        assert camera.info.exposure_s == pytest.approx(expected_s)
        assert camera.grab(PATIENCE_S) is not None
