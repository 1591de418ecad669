"""The thread that drains a camera, and the bounded queue that it fills."""

import math
import threading
from collections import deque
from dataclasses import replace

from drivers.camera import CameraInfo, Frame
from drivers.cameras.stream.pixel_formats import PixelFormat
from drivers.cameras.stream.source import Source
from drivers.cameras.stream.timing import Sequencer
from drivers.clock import Clock

_POLL_S = 0.02
_STOP_TIMEOUT_S = 3.0
_MIN_FRAMES = 4
_QUEUE_S, _QUEUE_BYTES = 2.0, 2**29
_SDK_S, _SDK_BYTES = 0.5, 2**27


def _frames_in(info: CameraInfo, duration_s: float, size_bytes: int) -> int:
    frame_bytes = info.width_px * info.height_px * math.ceil(info.bit_depth / 8)
    return max(min(math.ceil(duration_s * info.frame_rate_hz), size_bytes // frame_bytes), _MIN_FRAMES)


class Reader:
    """Starts the stream. When the queue is full its oldest frame goes, since steering needs the newest."""

    def __init__(self, source: Source, info: CameraInfo, pixel_format: PixelFormat, clock: Clock) -> None:
        self._source = source
        self._pixel_format = pixel_format
        self._clock = clock
        self._sequencer = Sequencer(info.frame_rate_hz)
        self._queue: deque[Frame] = deque(maxlen=_frames_in(info, _QUEUE_S, _QUEUE_BYTES))
        self._taken_id = -1
        self._error: Exception | None = None
        self._news = threading.Event()
        self._rate_changed = threading.Event()
        self._stopping = threading.Event()
        self._stopped = threading.Event()
        source.start(_frames_in(info, _SDK_S, _SDK_BYTES))
        self._thread = clock.start_thread("camera reader", self._run)

    def take(self, timeout_s: float) -> Frame | None:
        """Raises what ended the stream, once the frames before that have been taken."""
        deadline_s = self._clock.now() + timeout_s
        while True:
            self._news.clear()
            error = self._error
            if self._queue:
                frame = self._queue.popleft()
                lost, self._taken_id = frame.id - self._taken_id - 1, frame.id
                return replace(frame, lost_before=lost)
            if error:
                raise error
            if not self._clock.wait(self._news, deadline_s - self._clock.now()):
                return None

    def measured_rate_hz(self) -> float | None:
        period_s = None if self._rate_changed.is_set() else self._sequencer.period_s
        return 1 / period_s if period_s else None

    def expect_new_rate(self) -> None:
        self._rate_changed.set()

    def stop(self) -> bool:
        """False if the thread is stuck in the SDK, as can happen after unplugging."""
        self._stopping.set()
        if not self._clock.wait(self._stopped, _STOP_TIMEOUT_S):
            return False
        self._thread.join()
        return True

    def _run(self) -> None:
        try:
            while not self._stopping.is_set():
                self._read_one()
        except Exception as error:
            self._error = error
        finally:
            self._news.set()
            self._stopped.set()

    def _read_one(self) -> None:
        raw = self._source.fetch(_POLL_S)
        if self._rate_changed.is_set():
            self._sequencer.expect_new_exposure()
            self._rate_changed.clear()
        if raw is None or (placed := self._sequencer.place(raw)) is None:
            return
        assert raw.pixels is not None
        camera_time_s = math.nan if raw.camera_time_s is None else raw.camera_time_s
        self._queue.append(Frame(self._pixel_format.to_grey(raw.pixels), *placed, 0, camera_time_s))
        self._news.set()
