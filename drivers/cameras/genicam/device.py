"""The little that the shared logic needs from a maker's SDK."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from drivers.camera import Image


class Nodes(ABC):
    """A camera's features, by name. No node object gets out: using one after close kills the process."""

    @abstractmethod
    def readable(self, name: str) -> bool: ...

    @abstractmethod
    def writable(self, name: str) -> bool: ...

    @abstractmethod
    def get(self, name: str) -> Any: ...

    @abstractmethod
    def set(self, name: str, value: float | str) -> None: ...

    @abstractmethod
    def limits(self, name: str) -> tuple[Any, Any]:
        """The least and greatest value: ints for an integer feature, otherwise floats."""

    @abstractmethod
    def increment(self, name: str) -> int:
        """Of an integer feature."""

    @abstractmethod
    def choices(self, name: str) -> tuple[str, ...]: ...


@dataclass(frozen=True, slots=True)
class RawFrame:
    pixels: Image | None  # a copy, in the camera's pixel format; None if the frame came incomplete
    arrival_s: float
    id: int | None = None
    camera_time_s: float | None = None


class Device(ABC):
    """One connection to one camera."""

    model: str
    serial_number: str
    nodes: Nodes

    @abstractmethod
    def start(self, buffer_count: int) -> None:
        """Start streaming, oldest frame first."""

    @abstractmethod
    def fetch(self, timeout_s: float) -> RawFrame | None: ...


def tick_rate_hz(nodes: Nodes) -> float:
    """Of timestamps. GigE cameras state theirs; the newer standard fixes the tick at 1 ns."""
    name = "GevTimestampTickFrequency"
    return float((nodes.readable(name) and nodes.get(name)) or 1e9)
