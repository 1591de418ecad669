"""The little that the shared logic needs from a maker's SDK."""

from abc import ABC, abstractmethod
from typing import Any

from drivers.cameras.stream.source import Source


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


class Device(Source):
    """One connection to one camera."""

    model: str
    serial_number: str
    nodes: Nodes


def tick_rate_hz(nodes: Nodes) -> float:
    """Of timestamps. GigE cameras state theirs; the newer standard fixes the tick at 1 ns."""
    name = "GevTimestampTickFrequency"
    return float((nodes.readable(name) and nodes.get(name)) or 1e9)
