"""What every camera offers."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Self

from numpy.typing import NDArray

from drivers.errors import CameraError, InputError

type Image = NDArray[Any]  # grey, rows by columns, uint8 or uint16

FIRST_FRAME_S = 3  # starting a stream takes some cameras this long


@dataclass(frozen=True, slots=True)
class Frame:
    image: Image  # the receiver's to keep
    id: int  # rises by one for each exposure since open(), lost ones included, and never wraps
    time_s: float  # when it reached the computer, on the camera's Clock
    lost_before: int = 0  # skipped or incomplete frames since the previous one
    camera_time_s: float = math.nan  # the camera's own timestamp, where it has one


@dataclass(frozen=True)
class CameraInfo:
    """What the camera really does, which may differ from what it was asked to."""

    name: str
    width_px: int
    height_px: int
    bit_depth: int
    frame_rate_hz: float
    exposure_s: float  # 0 where unknown
    frame_count: int | None = None  # for footage that states it
    gain: float | None = None  # in the camera's own unit, where it has one


class EndOfFootage(Exception):  # noqa: N818
    """The last frame of a file has been delivered."""


class Camera(ABC):
    """A source of frames, used from one thread. It can be opened again after close(), to reconnect."""

    info: CameraInfo  # set by open()

    @abstractmethod
    def open(self) -> None:
        """Connect, apply the settings and start delivering frames."""

    @abstractmethod
    def grab(self, timeout_s: float) -> Frame | None:
        """The oldest frame not yet delivered, or None if none comes in time."""

    @abstractmethod
    def close(self) -> None:
        """Release the camera. Safe to call twice, and after a fault."""

    def await_frame(self) -> Frame:
        """For a check or a measurement, which cannot go on without one."""
        if frame := self.grab(FIRST_FRAME_S + 2 / self.info.frame_rate_hz):
            return frame
        raise CameraError(f"{self.info.name} opens, but sends no frames. Check its cable.")

    def adjust(self, exposure_ms: float | None = None, gain: float | None = None) -> None:
        """Change the exposure or the gain while frames keep coming, and update `info`."""
        raise InputError(f"The exposure and gain of {self.info.name} cannot be changed. Adjust the light.")

    def __enter__(self) -> Self:
        self.open()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
