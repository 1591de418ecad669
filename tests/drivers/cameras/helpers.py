"""Footage and cameras that several test files use."""

from fractions import Fraction
from pathlib import Path

import av
import genicam
import numpy as np
import pytest

from drivers.camera import EndOfFootage
from drivers.cameras.footage.camera import FootageCamera
from drivers.cameras.gentl import GentlCamera
from drivers.cameras.pylon import PylonCamera
from drivers.cameras.settings import CameraSettings
from drivers.clock import SystemClock, VirtualClock

PATIENCE_S = 30  # only a failing test waits this long
VIKY = Path(genicam.__file__).with_name("viky.cti")
needs_viky = pytest.mark.skipif(not VIKY.exists(), reason="this platform's genicam wheel has no viky.cti")


def pylon_camera(kind=PylonCamera, **keys):
    """Only the emulator's transport layer is touched, so nothing is broadcast."""
    keys = {"roi_px": (0, 0, 64, 48), "frame_rate_hz": 100} | keys
    return kind(CameraSettings(driver="pylon", transport="BaslerCamEmu", **keys), SystemClock())


def viky_camera(**keys):
    keys = {"cti": VIKY, "serial_number": "0", "roi_px": (0, 0, 120, 100), "frame_rate_hz": 100} | keys
    return GentlCamera(CameraSettings(driver="gentl", **keys), SystemClock())


def noise(count, dtype=np.uint8, shape=(48, 64)):
    return np.random.default_rng(1).integers(0, np.iinfo(dtype).max, (count, *shape), dtype, endpoint=True)


def write_video(path, images, codec="ffv1", pixel_format=None, rate=10, times_ms=None, audio_s=0, **options):
    given = "rgb24" if images.ndim == 4 else "gray" if images.itemsize == 1 else "gray16le"
    with path.open("wb") as file, av.open(file, "w", options=options) as container:
        stream = container.add_stream(codec, rate=rate)
        stream.cctx.height, stream.cctx.width = images.shape[1:3]
        stream.cctx.pix_fmt = pixel_format or given
        if times_ms:
            stream.time_base = stream.cctx.time_base = Fraction(1, 1000)
        if audio_s:
            audio = container.add_stream("aac", rate=8000, layout="mono")
            sound = av.AudioFrame.from_ndarray(np.zeros((1, 8000 * audio_s), np.float32), "fltp", "mono")
            sound.sample_rate, sound.pts = 8000, 0
            container.mux(audio.encode(sound) + audio.encode())
        for index, image in enumerate(images):
            frame = av.VideoFrame.from_ndarray(image, given)
            if times_ms:
                frame.pts, frame.time_base = times_ms[index], Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def frames_of(camera):
    frames = []
    with camera:
        while True:
            try:
                frames.append(camera.grab(1e6))
            except EndOfFootage:
                return frames


def play(path, fps=None):
    return frames_of(FootageCamera(path, VirtualClock(), fps))


def assert_images(frames, images):
    assert len(frames) == len(images)
    for frame, image in zip(frames, images, strict=True):
        np.testing.assert_array_equal(frame.image, image, strict=True)
