"""Writes one recording, on the caller's thread."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from drivers.camera import CameraInfo
from tracker.recording import contents, log
from tracker.recording.disk import Disk, DiskFullError, disk_error
from tracker.recording.files import check_folder, new_file
from tracker.recording.images import StoredImage
from tracker.recording.notes import check_no_notes_left
from tracker.recording.schema import Event, FrameRow, Outcome
from tracker.recording.sealing import seal

RESERVE_BYTES = 32_000_000  # left free for closing, and for other programs that write meanwhile
USUAL_STORED_SHARE = 0.1  # of a raw frame


def usual_stored_bytes(camera: CameraInfo) -> float:
    """For each frame, to tell beforehand whether a disk has room."""
    return camera.width_px * camera.height_px * (1 if camera.bit_depth <= 8 else 2) * USUAL_STORED_SHARE


class NewFrame(NamedTuple):
    row: FrameRow
    crop: StoredImage
    full_frame: StoredImage | None


class _Progress(NamedTuple):
    tip: log.Tip
    frames: int = 0
    events: int = 0


class Writer:
    """After a failed append() or sync(), what was synced before is intact and finish() may be tried."""

    def __init__(self, path: Path, metadata: dict[str, Any], disk: Disk, expected_bytes: int = 0) -> None:
        self._path = path
        self._folder = path.absolute().parent
        self._disk = disk
        check_no_notes_left(path)
        self._check_room_to_start(expected_bytes)
        preamble = log.new_preamble()
        batch = log.Batch(log.first_tip(preamble))
        contents.add_header(batch, metadata)
        with new_file(path) as self._file:
            disk.write(self._file, 0, log.UNFINISHED_HEAD + preamble + batch.to_bytes())
            disk.sync(self._file)
            disk.sync_folder(self._folder)
        self._written = self._synced = _Progress(batch.tip)
        self._unsynced_events: list[Event] = []

    @property
    def saved_frames(self) -> int:
        return self._synced.frames

    def append(self, frames: Sequence[NewFrame], events: Sequence[Event] = ()) -> None:
        self._unsynced_events += events
        batch = self._batch_of_events()
        for number, frame in enumerate(frames, self._written.frames):
            contents.add_frame(batch, number, frame.row, frame.crop)
            if frame.full_frame is not None:
                contents.add_full_frame(batch, number, frame.full_frame)
        self._check_room_to_close(batch, len(frames))
        self._write(batch, len(frames))

    def sync(self) -> None:
        if self._written == self._synced:
            return
        try:
            self._disk.sync(self._file)
        except OSError:
            # The system may have thrown the data away, and would then report the next sync as a success.
            self._written = self._synced
            raise
        del self._unsynced_events[: self._written.events - self._synced.events]
        self._synced = self._written

    def finish(self, outcome: Outcome, events: Sequence[Event] = ()) -> None:
        """Make the file plain HDF5. It is closed even if that fails."""
        with self._file:
            self._unsynced_events += events
            batch = self._batch_of_events()
            contents.add_end(batch, outcome)
            self._write(batch, 0)
            seal(self._file, self._path, batch.tip.offset_bytes, self._disk)

    def _batch_of_events(self) -> log.Batch:
        """A batch that begins with the events not yet written, those of a failed write included."""
        batch = log.Batch(self._written.tip, self._synced.tip.offset_bytes)
        for event in self._unsynced_events[self._written.events - self._synced.events :]:
            contents.add_event(batch, event)
        return batch

    def _write(self, batch: log.Batch, frames: int) -> None:
        self._disk.write(self._file, log.LOG_START + self._written.tip.offset_bytes, batch.to_bytes())
        events = self._synced.events + len(self._unsynced_events)
        self._written = _Progress(batch.tip, self._written.frames + frames, events)

    def _check_room_to_start(self, expected_bytes: int) -> None:
        check_folder(self._path)
        try:
            free_bytes = self._disk.free_bytes(self._folder)
        except OSError as error:
            raise disk_error(self._path, error) from error
        if free_bytes < expected_bytes + RESERVE_BYTES:
            raise DiskFullError(
                f"The recording needs about {(expected_bytes + RESERVE_BYTES) / 1e6:,.0f} MB, and the disk "
                f"of {self._path} has {free_bytes / 1e6:,.0f} MB free. "
                "Free some space, use another disk, or record for less time."
            )

    def _check_room_to_close(self, batch: log.Batch, frames: int) -> None:
        batch_bytes = batch.tip.offset_bytes - self._written.tip.offset_bytes
        tables_bytes = (self._written.frames + frames) * contents.TABLE_BYTES_PER_FRAME
        tables_bytes += self._written.events * 2 * contents.MAX_EVENT_TEXT_BYTES
        free_bytes = self._disk.free_bytes(self._folder)
        if free_bytes < batch_bytes + tables_bytes + RESERVE_BYTES:
            raise DiskFullError(
                f"The disk is nearly full ({free_bytes / 1e6:,.0f} MB free), so {self._path} ends early. "
                "Free some space or use another disk."
            )
