"""Passes another camera's images through pypylon's emulator and the real pylon driver."""

import os
import tempfile
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np

from drivers.camera import Camera, Frame, Image
from drivers.cameras.genicam.device import Device
from drivers.cameras.pylon import PylonCamera, PylonDevice
from drivers.cameras.settings import CameraSettings
from drivers.clock import SystemClock
from drivers.errors import CameraError

_TIMEOUT_S = 10


class EmulatedPylonCamera(Camera):
    """Frames keep the source's ids and times, so the source may run on a virtual clock."""

    def __init__(self, source: Camera) -> None:
        self._source = source
        self._player: _Player | None = None

    def open(self) -> None:
        self._source.open()
        self.info = self._source.info
        try:
            # Now, because loading pylon would make the first frame late.
            self._player_for((self.info.height_px, self.info.width_px))
        except BaseException:
            self.close()
            raise

    def grab(self, timeout_s: float) -> Frame | None:
        frame = self._source.grab(timeout_s)
        if frame is None:
            return None
        return replace(frame, image=self._player_for(frame.image.shape).play(frame.image))

    def adjust(self, exposure_ms: float | None = None, gain: float | None = None) -> None:
        self._source.adjust(exposure_ms, gain)
        self.info = self._source.info

    def close(self) -> None:
        self._close_player()
        self._source.close()

    def _player_for(self, shape: tuple[int, ...]) -> _Player:
        if self._player is None or self._player.shape != shape:
            self._close_player()
            player = _Player(shape, self.info.bit_depth)
            player.open()
            self._player = player
        return self._player

    def _close_player(self) -> None:
        if self._player:
            self._player.close()
        self._player = None


class _Player(PylonCamera):
    """The emulator would cache a single file, but it reloads each of two as its turn comes."""

    def __init__(self, shape: tuple[int, ...], bit_depth: int) -> None:
        settings = CameraSettings(
            driver="pylon",
            transport="BaslerCamEmu",
            exposure_ms=0.1,
            frame_rate_hz=5000,
            bit_depth=8 if bit_depth == 8 else 16,
            roi_px=(0, 0, shape[1], shape[0]),
        )
        super().__init__(settings, SystemClock())
        self.shape = shape

    def play(self, image: Image) -> Image:
        _write(self._files[0], image)
        self._files.reverse()
        with self._explained("The pylon emulator took no trigger", "Open the camera again."):
            self._instant_camera.WaitForFrameTriggerReady(1000 * _TIMEOUT_S)
            self._instant_camera.ExecuteSoftwareTrigger()
        frame = self.grab(_TIMEOUT_S)
        if frame is None:
            raise CameraError(f"The pylon emulator gave no frame in {_TIMEOUT_S} s. Open the camera again.")
        return frame.image

    def _connect(self, cleanup: ExitStack) -> PylonDevice:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="wormtrack-")))
        self._files = [folder / "a.tiff", folder / "b.tiff"]
        for file in self._files:
            _write(file, np.zeros(self.shape, np.uint8))
        with patch.dict(os.environ, PYLON_CAMEMU="1"):  # left set, it would show up among real cameras
            device = super()._connect(cleanup)
        self._instant_camera = device.instant_camera
        return device

    def _before_start(self, device: Device) -> None:
        for name, value in {
            "TestImageSelector": "Off",
            "ImageFileMode": "On",
            "ImageFilename": str(self._files[0].parent),
            "TriggerSelector": "FrameStart",
            "TriggerMode": "On",
            "TriggerSource": "Software",
        }.items():
            device.nodes.set(name, value)


def _write(file: Path, image: Image) -> None:
    _, encoded = cv2.imencode(
        ".tiff", image, [cv2.IMWRITE_TIFF_COMPRESSION, cv2.IMWRITE_TIFF_COMPRESSION_NONE]
    )
    file.write_bytes(encoded.tobytes())
