"""What is said of a recording afterwards lies in files beside it. The recording itself is never touched."""

import json
import os
import shutil
from pathlib import Path

from drivers.errors import InputError

REJECTION, CORRECTION = ENDINGS = ".rejected.txt", ".corrected.json"
CORRECTION_VERSION = 1


def note_of(recording: str | Path, ending: str) -> Path:
    return Path(f"{recording}{ending}")


def corrections_of(recording: str | Path) -> dict[str, str]:
    """The details of the experiment that now differ from those recorded."""
    if not os.path.lexists(note := note_of(recording, CORRECTION)):
        return {}
    try:
        match json.loads(note.read_bytes()):
            case {"version": version, "experiment": {**details}} if version == CORRECTION_VERSION:
                return {str(name): str(text) for name, text in details.items()}
        cause = "it is not as this version of wormtrack writes it"
    except (OSError, ValueError, RecursionError) as error:
        cause = str(error)
    raise InputError(f"Cannot read {note}: {cause}. Delete it, and correct the recording's details again.")


def check_no_notes_left(new_recording: Path) -> None:
    """Or the new recording would be rejected or renamed by what was said of another."""
    for note in _notes_of(new_recording):
        if not new_recording.exists():
            raise InputError(
                f"{note} is left from an earlier recording of this name. Delete it, or choose another name."
            )


def copy_notes(source: Path, destination: Path) -> None:
    for note in _notes_of(source):
        shutil.copyfile(note, note_of(destination, note.name.removeprefix(source.name)))


def _notes_of(recording: Path) -> list[Path]:
    return [note for ending in ENDINGS if os.path.lexists(note := note_of(recording, ending))]
