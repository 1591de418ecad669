"""Copies what is intact of a recording into a new, plain HDF5 file."""

from pathlib import Path

from tracker.recording import contents, log
from tracker.recording.disk import Disk, RealDisk
from tracker.recording.files import new_file, open_to_read
from tracker.recording.notes import check_no_notes_left, copy_notes
from tracker.recording.schema import Ending
from tracker.recording.sealing import is_sealed, seal

COPY_BYTES = 4_000_000


def repair(source: str | Path, destination: str | Path, disk: Disk | None = None) -> None:
    """The copy's ending is "interrupted", unless the source was closed and has lost no frame since."""
    source, destination, disk = Path(source), Path(destination), disk or RealDisk()
    check_no_notes_left(destination)
    with open_to_read(source) as original:
        was_closed = is_sealed(original)
        intact = contents.read_log(original, source)
        outcome = intact.outcome if was_closed else intact.outcome._replace(ending=Ending.INTERRUPTED)
        kept_bytes = intact.before_end.offset_bytes
        end = log.Batch(intact.before_end, synced_bytes=kept_bytes)
        contents.add_end(end, outcome)

        with new_file(destination) as copy, copy:
            for offset_bytes in range(log.PREAMBLE.size, kept_bytes, COPY_BYTES):
                data = log.read_at(original, offset_bytes, min(COPY_BYTES, kept_bytes - offset_bytes))
                disk.write(copy, log.LOG_START + offset_bytes, data)
            disk.write(copy, log.LOG_START + kept_bytes, end.to_bytes())
            disk.sync(copy)
            # Only now does the copy become a recording, so half a copy never passes for all of it.
            disk.write(copy, 0, log.UNFINISHED_HEAD + log.read_at(original, 0, log.PREAMBLE.size))
            seal(copy, destination, end.tip.offset_bytes, disk)
            disk.sync_folder(destination.absolute().parent)
            copy_notes(source, destination)
