"""When each frame could first have arrived, and how many are missing before it."""

import math
import statistics
from collections import deque

from drivers.cameras.stream.frame_ids import FrameCounter
from drivers.cameras.stream.source import RawFrame

_MAX_DRIFT = 200e-6  # between two crystals
_WINDOW_S = 3.0
_MIN_WINDOW_FRAMES = 30
_PERIOD_SAMPLES = 15
_FRAMES_IN_FLIGHT = 3  # exposed before a change, and delivered after it


class ArrivalSmoother:
    """Carries the camera's timestamps to the host's clock, by the shortest delay of recent frames.

    The host only ever adds delay, so the shortest is the link's own. An older delay counts as longer
    by the most that the clocks can have drifted since.
    """

    def __init__(self, rate_hz: float) -> None:
        self._window = max(round(_WINDOW_S * rate_hz), _MIN_WINDOW_FRAMES)
        self._offsets: deque[tuple[int, float]] = deque()  # (frame, offset_s), both rising
        self._count = self._afresh_until = 0
        self._camera_time_s = -math.inf

    def start_afresh(self) -> None:
        """A timestamp marks the start of an exposure, so a longer exposure lengthens the delay."""
        self._afresh_until = self._count + _FRAMES_IN_FLIGHT

    def earliest_s(self, arrival_s: float, camera_time_s: float) -> float:
        was_reset = camera_time_s <= self._camera_time_s
        if was_reset or self._count <= self._afresh_until:
            self._offsets.clear()
        self._camera_time_s = camera_time_s
        self._count += 1
        fast_time_s = camera_time_s * (1 + _MAX_DRIFT)
        offset_s = arrival_s - fast_time_s
        while self._offsets and self._offsets[-1][1] >= offset_s:
            self._offsets.pop()
        self._offsets.append((self._count, offset_s))
        if self._offsets[0][0] <= self._count - self._window:
            self._offsets.popleft()
        return min(fast_time_s + self._offsets[0][1], arrival_s)


class Sequencer:
    """Numbers and times the good frames. A loss may show in the ids, the timestamps or a failed transfer."""

    def __init__(self, rate_hz: float) -> None:
        self.period_s: float | None = None  # as measured
        self._counter = FrameCounter()
        self._smoother = ArrivalSmoother(rate_hz)
        self._periods_s: deque[float] = deque(maxlen=_PERIOD_SAMPLES)
        self._last: RawFrame | None = None
        self._time_s = -math.inf
        self._id = -1
        self._incomplete = 0

    def expect_new_exposure(self) -> None:
        self._smoother.start_afresh()
        self._periods_s.clear()
        self.period_s = None

    def place(self, raw: RawFrame) -> tuple[int, float] | None:
        """The frame's id and time, or None if it is incomplete or a repeat."""
        if raw.pixels is None:
            self._incomplete += 1
            return None
        # A camera that has no ids gives every frame 0.
        if self._last and raw.id and raw.id == self._last.id:
            return None
        time_s = raw.arrival_s
        if raw.camera_time_s is not None:
            time_s = self._smoother.earliest_s(raw.arrival_s, raw.camera_time_s)
        time_s = max(time_s, math.nextafter(self._time_s, math.inf))
        lost = max(self._incomplete, 0 if raw.id is None else self._counter.count(raw.id)[1])
        lost = self._lost_by_time(raw, time_s, lost)
        self._id += lost + 1
        self._last, self._time_s, self._incomplete = raw, time_s, 0
        return self._id, time_s

    def _lost_by_time(self, raw: RawFrame, time_s: float, known_lost: int) -> int:
        if self._last is None:
            return known_lost
        elapsed_s = time_s - self._time_s
        lost = known_lost
        if raw.camera_time_s is not None and self._last.camera_time_s is not None:
            stamped_s = raw.camera_time_s - self._last.camera_time_s
            if self.period_s:
                # Both clocks must show the gap: the camera's may be set, and the host may stall.
                lost = max(lost, round(min(stamped_s, elapsed_s) / self.period_s) - 1)
            elapsed_s = stamped_s
        if elapsed_s > 0:
            self._periods_s.append(elapsed_s / (known_lost + 1))
        if len(self._periods_s) == _PERIOD_SAMPLES:
            self.period_s = statistics.median(self._periods_s)
        return lost
