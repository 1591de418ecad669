"""Frames as an SDK hands them over."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from drivers.camera import Image


@dataclass(frozen=True, slots=True)
class RawFrame:
    pixels: Image | None  # a copy, in the camera's pixel format; None if the frame came incomplete
    arrival_s: float
    id: int | None = None
    camera_time_s: float | None = None


class Source(ABC):
    @abstractmethod
    def start(self, buffer_count: int) -> None:
        """Start streaming, oldest frame first."""

    @abstractmethod
    def fetch(self, timeout_s: float) -> RawFrame | None: ...
