"""What every exporter is given, and what it gives back."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from tracker.recording.reader import Recording


class Request(NamedTuple):
    recording: Recording
    out: Path
    um_per_px: float | None  # the recording's own if it has a right one, or else the user's
    speed: float
    midline: bool
    on_progress: Callable[[float], object]


class Exported(NamedTuple):
    files: tuple[Path, ...]
    contents: str  # such as "600 frames"
    notes: tuple[str, ...] = ()  # what the user should know before using it

    def __str__(self) -> str:
        first, *others = self.files
        where = f"{len(self.files)} files, {first} to {others[-1].name}" if others else first
        return "\n".join([f"Wrote {self.contents} to {where}.", *self.notes])
