"""For how long a disk has room to record."""

from pathlib import Path

from tracker.recording.disk import Disk
from tracker.recording.writer import RESERVE_BYTES


def disk_time_left_s(disk: Disk, folder: Path, bytes_per_s: float) -> float:
    """The folder need not exist yet."""
    folder = folder.absolute()
    nearest = next((parent for parent in (folder, *folder.parents) if parent.is_dir()), folder)
    return max(disk.free_bytes(nearest) - RESERVE_BYTES, 0) / bytes_per_s
