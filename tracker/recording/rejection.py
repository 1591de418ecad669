"""Marks a recording as rejected, so that analysis leaves it out."""

from pathlib import Path

from drivers.errors import InputError
from tracker.recording.disk import disk_error
from tracker.recording.notes import REJECTION, note_of


def reject(recording: str | Path, reason: str) -> None:
    if not reason.strip():
        raise InputError("Give a reason for rejecting the recording.")
    if not Path(recording).is_file():
        raise InputError(f"There is no recording at {recording}. Check the path.")
    note = note_of(recording, REJECTION)
    try:
        with note.open("a", encoding="utf-8", errors="backslashreplace") as file:
            file.write(f"{reason.strip()}\n")
    except OSError as error:
        raise disk_error(note, error) from error


def unreject(recording: str | Path) -> None:
    note = note_of(recording, REJECTION)
    try:
        note.unlink(missing_ok=True)
    except OSError as error:
        raise disk_error(note, error) from error


def rejection_of(recording: str | Path) -> str | None:
    """The reasons given, one a line, or None for a recording that is kept."""
    note = note_of(recording, REJECTION)
    try:
        return note.read_text(encoding="utf-8-sig", errors="replace").strip() or "No reason given"
    except OSError:  # also where the longer name is too long to exist
        return None
