"""Lines of text from a port, each awaited with a deadline."""

from collections import deque

from drivers.clock import Clock
from drivers.stages.common.port import Port

LONGEST_LINE = 256


class Lines:
    """Cuts received bytes into lines, however they were split on the way."""

    def __init__(self) -> None:
        self._unfinished = b""

    def feed(self, data: bytes) -> list[bytes]:
        *lines, rest = (self._unfinished + data.translate(None, b"\0\n")).split(b"\r")
        self._unfinished = rest[-LONGEST_LINE:]
        return [line.strip() for line in lines]


class LineReader:
    def __init__(self, port: Port, clock: Clock, grace_s: float) -> None:
        self._port = port
        self._clock = clock
        self._grace_s = grace_s
        self.clear()

    def clear(self) -> None:
        self._splitter = Lines()
        self._lines: deque[bytes] = deque()

    def next_line(self, deadline_s: float) -> bytes | None:
        while not self._lines:
            remaining_s = deadline_s - self._clock.now()
            data = self._port.read(max(remaining_s, 0))
            self._lines.extend(self._splitter.feed(data))
            # What arrived while this computer was busy still counts, but endless noise does not.
            if remaining_s <= (-self._grace_s if data else 0):
                return None
        return self._lines.popleft()
