"""Corrects the details that were typed for a recording, since a worm cannot be recorded again."""

import json
from pathlib import Path

from drivers.errors import InputError
from tracker.recording.disk import disk_error
from tracker.recording.files import replace_text
from tracker.recording.notes import CORRECTION, CORRECTION_VERSION, note_of
from tracker.recording.reader import open_recording
from tracker.settings.checking import checked
from tracker.settings.plan import Experiment


def correct(recording: str | Path, **details: str) -> None:
    """Takes fields of `Experiment`. The others stay as they are, earlier corrections included."""
    if not details.get("worm_id", "kept").strip():
        raise InputError("The worm id cannot be empty. Give one, or leave it as it is.")
    with open_recording(recording) as opened:
        wanted = checked(Experiment, opened.metadata["experiment"] | details).model_dump()
        changes = {name: text for name, text in wanted.items() if text != opened.recorded_details.get(name)}
    note = note_of(recording, CORRECTION)
    try:
        if changes:
            replace_text(note, json.dumps({"version": CORRECTION_VERSION, "experiment": changes}, indent=2))
        else:
            note.unlink(missing_ok=True)
    except OSError as error:
        raise disk_error(note, error) from error
