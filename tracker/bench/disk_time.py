"""For how long a disk has room to record."""

from pathlib import Path

from drivers.camera import CameraInfo
from tracker.capture.session import USUAL_STORED_SHARE
from tracker.recording.disk import Disk
from tracker.recording.writer import RESERVE_BYTES


def usual_bytes_per_s(camera: CameraInfo, rate_hz: float) -> float:
    frame_bytes = camera.width_px * camera.height_px * (1 if camera.bit_depth <= 8 else 2)
    return frame_bytes * USUAL_STORED_SHARE * rate_hz


def disk_time_left_s(disk: Disk, folder: Path, bytes_per_s: float) -> float:
    """The folder need not exist yet."""
    folder = folder.absolute()
    nearest = next((parent for parent in (folder, *folder.parents) if parent.is_dir()), folder)
    return max(disk.free_bytes(nearest) - RESERVE_BYTES, 0) / bytes_per_s
