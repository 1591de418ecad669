"""Where a day's recordings go, the room for them, and the list of them."""

import time
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import lru_cache
from pathlib import Path

from drivers.errors import InputError
from tracker.bench.quality import Quality, judge_quality
from tracker.recording.disk import Disk
from tracker.recording.files import make_folder
from tracker.recording.notes import corrections_of
from tracker.recording.reader import open_recording
from tracker.recording.rejection import rejection_of
from tracker.recording.writer import RESERVE_BYTES
from tracker.settings.plan import Experiment
from tracker.settings.rig import Rig

SIMULATED = "-simulated"  # ends the name of a day's folder


@dataclass(frozen=True)
class Entry:
    path: Path
    started: datetime
    strain: str = ""
    worm_id: str = ""
    duration_s: float = 0
    quality: Quality | None = None  # None: the file cannot be read
    rejection: str | None = None  # the reason, if it was rejected


def day_folder(folder: Path, rig: Rig, day: date | None = None) -> Path:
    """Simulated worms get a folder of their own, so that they never mix with real ones."""
    return folder / f"{day or date.today():%Y-%m-%d}{SIMULATED if rig.uses_simulator else ''}"


def new_recording_path(folder: Path, experiment: Experiment) -> Path:
    """Makes the folder if need be."""
    make_folder(folder)
    return folder / experiment.file_name()


def disk_time_left_s(disk: Disk, folder: Path, bytes_per_s: float) -> float:
    """The folder need not exist yet."""
    folder = folder.absolute()
    nearest = next((parent for parent in (folder, *folder.parents) if parent.is_dir()), folder)
    return max(disk.free_bytes(nearest) - RESERVE_BYTES, 0) / bytes_per_s


def list_recordings(folder: Path, but: Path | None = None) -> list[Entry]:
    """The newest comes first."""
    paths = set(folder.glob("[!.]*.h5")) - {but}
    entries = (replace(_entry(path), rejection=rejection_of(path)) for path in paths)
    return sorted(entries, key=lambda entry: entry.started, reverse=True)


def _entry(path: Path) -> Entry:
    changed_s = time.time()
    try:
        stat = path.stat()
        changed_s = stat.st_mtime
        return _read_entry(path, changed_s, stat.st_size, tuple(corrections_of(path).items()))
    except InputError, OSError:  # not remembered: a backup or virus scanner may hold it only for a moment
        return Entry(path, datetime.fromtimestamp(changed_s).astimezone())


@lru_cache(maxsize=1000)
def _read_entry(path: Path, changed_s: float, size_bytes: int, corrections: object) -> Entry:
    """All but the path only say when to read again."""
    with open_recording(path) as recording:
        metadata = recording.metadata
        return Entry(
            path,
            datetime.fromisoformat(metadata["start_time"]),
            metadata["experiment"]["strain"],
            metadata["experiment"]["worm_id"],
            (len(recording) + recording.summary().dropped) / metadata["rate_hz"],
            judge_quality(recording),
        )
