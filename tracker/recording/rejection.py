"""Marks a recording as rejected, in a text file beside it. The recording itself is never touched."""

from pathlib import Path

from drivers.errors import InputError
from tracker.recording.disk import disk_error


def reject(recording: str | Path, reason: str) -> None:
    if not reason.strip():
        raise InputError("Give a reason for rejecting the recording.")
    if not Path(recording).is_file():
        raise InputError(f"There is no recording at {recording}. Check the path.")
    try:
        with _note(recording).open("a", encoding="utf-8", errors="backslashreplace") as note:
            note.write(f"{reason.strip()}\n")
    except OSError as error:
        raise disk_error(_note(recording), error) from error


def unreject(recording: str | Path) -> None:
    try:
        _note(recording).unlink(missing_ok=True)
    except OSError as error:
        raise disk_error(_note(recording), error) from error


def rejection_of(recording: str | Path) -> str | None:
    """The reasons given, one a line, or None for a recording that is kept."""
    try:
        return _note(recording).read_text(encoding="utf-8-sig", errors="replace").strip() or "No reason given"
    except OSError:  # also where the longer name is too long to exist
        return None


def check_no_stale_rejection(new_recording: Path) -> None:
    """Or the new recording would be left out of every analysis, for a reason that was another's."""
    if rejection_of(new_recording) is not None and not new_recording.exists():
        raise InputError(
            f"{_note(new_recording)} is left from an earlier recording of this name. "
            "Delete it, or choose another name."
        )


def _note(recording: str | Path) -> Path:
    return Path(f"{recording}.rejected.txt")
