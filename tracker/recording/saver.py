"""Saves a recording on its own thread, so that the disk never holds up the capture loop."""

import threading
import time
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import Any

from drivers.camera import Image
from drivers.clock import Clock, Worker
from tracker.recording.disk import Disk, DiskFullError, RealDisk, disk_error
from tracker.recording.images import encode
from tracker.recording.schema import Ending, Event, FrameRow, Outcome
from tracker.recording.writer import NewFrame, Writer

MAX_QUEUED_BYTES = 256_000_000
MAX_QUEUED_EVENTS = 10_000
FRAME_OVERHEAD_BYTES = 4_000  # charged to every queued frame, which bounds their count too
BATCH_BYTES = 2_000_000
POLL_S = 0.2
SYNC_INTERVAL_S = 0.15  # of real time, since a fast simulation would otherwise do little but sync
MAX_COMPRESSED_BYTES_PER_S = 20_000_000  # of crops: a fraction of what one core can compress
MAX_COMPRESSING_S = 0.1  # in one batch, so that a busy computer does not delay saving


class Saver:
    """add_frame() and close() are for one thread; add_event() is for any."""

    def __init__(
        self,
        path: Path,
        metadata: dict[str, Any],
        clock: Clock,
        disk: Disk | None = None,
        expected_bytes: int = 0,
    ) -> None:
        self.error: BaseException | None = None
        self._path = path
        self._text_log = Path(f"{path.absolute()}.log")
        self._clock = clock
        self._rate_hz = float(metadata.get("rate_hz") or 0)
        self._frames: deque[tuple[FrameRow, Image | None, Image | None]] = deque()
        self._added_s: deque[float] = deque()
        self._events: deque[Event] = deque()
        self._skipped_events = 0
        # Each of these two is changed by one thread only, so they need no lock.
        self._added_bytes = self._done_bytes = 0
        self._frames_due = self._camera_frames_lost = 0
        self._last_time_s = 0.0
        self._ending = Ending.INTERRUPTED
        self._wake = threading.Event()
        self._closing = threading.Event()
        self._writer = Writer(path, metadata, disk or RealDisk(), expected_bytes)
        self._woke_real_s = self._synced_real_s = time.perf_counter()
        self._worker = Worker(clock, "saver", self._run)

    @property
    def saved_frames(self) -> int:
        """How many frames would survive a power cut now."""
        return self._writer.saved_frames

    @property
    def delay_s(self) -> float:
        """How long the oldest frame that is not yet written has waited."""
        try:
            return self._clock.now() - self._added_s[0]
        except IndexError:
            return 0

    def add_frame(self, row: FrameRow, crop: Image | None, full_frame: Image | None = None) -> bool:
        """Queue a frame without waiting. False: there is no room, or saving has stopped."""
        size_bytes = _queued_bytes(crop, full_frame)
        backlog_bytes = self._backlog_bytes()
        if self.error or self._closing.is_set() or backlog_bytes + size_bytes > MAX_QUEUED_BYTES:
            return False
        self._added_s.append(self._clock.now())
        self._frames.append((row, _own(crop), _own(full_frame)))
        self._added_bytes += size_bytes
        self._frames_due += 1 + row.dropped_before
        self._camera_frames_lost += row.camera_lost_before
        self._last_time_s = row.time_s
        # On a virtual clock that runs slower than real time, the next poll may be far off.
        if backlog_bytes + size_bytes >= BATCH_BYTES or time.perf_counter() - self._woke_real_s > POLL_S:
            self._wake.set()
        return True

    def add_event(self, event: Event) -> None:
        if len(self._events) < MAX_QUEUED_EVENTS:
            self._events.append(event)
        else:
            self._skipped_events += 1

    def close(self, ending: Ending, dropped_after: int = 0, camera_lost_after: int = 0) -> None:
        """Save what is queued and finish the file. If saving failed, the file's ending says so instead."""
        if self._closing.is_set():
            return
        self._ending = ending
        self._frames_due += dropped_after
        self._camera_frames_lost += camera_lost_after
        self._closing.set()
        self._wake.set()
        self._worker.join()
        # Not on the saver's thread: a script that is looping over an h5py group holds h5py's lock.
        try:
            self._finish()
        except Exception as error:
            self._fail(error)
            self._take_events()
        if self.error:
            raise self.error

    def _backlog_bytes(self) -> int:
        return self._added_bytes - self._done_bytes

    def _run(self) -> None:
        try:
            self._save_until_closed()
        except BaseException as error:
            self._fail(error)
            self._frames.clear()
            with suppress(OSError):
                self._writer.sync()

    def _save_until_closed(self) -> None:
        closing = False
        while not closing:
            self._clock.wait(self._wake, POLL_S)
            self._wake.clear()
            closing = self._closing.is_set()
            while self._frames or self._events:
                self._write_batch()
                self._sync_if_due()
                if not closing and self._backlog_bytes() < BATCH_BYTES:
                    break  # let a batch gather: each write makes this thread queue for the interpreter
            self._sync_if_due()
            self._woke_real_s = time.perf_counter()
        self._writer.sync()

    def _write_batch(self) -> None:
        frames, size_bytes = [], 0
        deadline_s = self._clock.now() + MAX_COMPRESSING_S
        for _ in range(len(self._frames)):
            if size_bytes >= 2 * BATCH_BYTES:
                break
            row, crop, full_frame = self._frames.popleft()
            compress = self._clock.now() < deadline_s and (
                _queued_bytes(crop) * self._rate_hz <= MAX_COMPRESSED_BYTES_PER_S
            )
            stored_full_frame = None if full_frame is None else encode(full_frame, compress)
            frames.append(NewFrame(row, encode(crop, compress), stored_full_frame))
            size_bytes += _queued_bytes(crop, full_frame)
        self._writer.append(frames, self._take_events())
        self._done_bytes += size_bytes
        for _ in frames:
            self._added_s.popleft()

    def _sync_if_due(self) -> None:
        if time.perf_counter() - self._synced_real_s >= SYNC_INTERVAL_S:
            self._writer.sync()
            self._synced_real_s = time.perf_counter()

    def _take_events(self) -> list[Event]:
        events = [self._events.popleft() for _ in range(len(self._events))]
        if events:
            _append_to_text_log(self._text_log, events)
        return events

    def _fail(self, error: BaseException) -> None:
        if isinstance(error, OSError):
            cause, error = error, disk_error(self._path, error)
            error.__cause__ = cause
        self._events.append(Event(self._last_time_s, "saving failed", str(error), is_fault=True))
        self.error = self.error or error

    def _finish(self) -> None:
        ending = self._ending
        if self.error:
            ending = Ending.DISK_FULL if isinstance(self.error, DiskFullError) else Ending.ERROR
        if self._skipped_events:
            message = f"{self._skipped_events} events came too fast to be stored."
            self._events.append(Event(self._last_time_s, "events skipped", message, is_fault=True))
        outcome = Outcome(ending, self._frames_due - self.saved_frames, self._camera_frames_lost)
        self._writer.finish(outcome, self._take_events())


def _queued_bytes(*images: Image | None) -> int:
    return FRAME_OVERHEAD_BYTES + sum(image.nbytes for image in images if image is not None)


def _own(image: Image | None) -> Image | None:
    if image is None:
        return None
    if image.ndim != 2 or image.dtype.kind != "u" or image.itemsize > 2:
        raise ValueError(f"A recording takes grey uint8 or uint16 images, not {image.dtype} {image.shape}.")
    # A view would keep its whole camera frame in memory while it waits.
    return image if image.base is None else image.copy()


def _append_to_text_log(path: Path, events: list[Event]) -> None:
    # The events are in the recording too, so trouble here must not end it.
    with suppress(OSError), path.open("a", encoding="utf-8", errors="backslashreplace") as file:
        for event in events:
            level = "FAULT" if event.is_fault else "note "
            file.write(f"{event.time_s:10.3f} s  {level}  {event.kind}: {' '.join(event.message.split())}\n")
