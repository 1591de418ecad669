"""Rejects a recording or corrects its details, from whichever page shows it, and tells all the others."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from gui.jobs import Jobs
from gui.widgets.detail_fields import DetailFields, Details
from gui.widgets.dialogs import ask_text, ask_to_fill_in
from gui.widgets.parts import form, holder
from tracker.recording.correction import correct
from tracker.recording.reader import open_recording
from tracker.recording.rejection import reject, unreject

EDIT = "Edit details…"
REASONS = (
    "Worm was lost",
    "Worm left the food",
    "Worm is injured or not moving",
    "Touched another worm",
    "Out of focus or badly lit",
)


class Amending(QObject):
    rejection_changed = Signal(Path, object)  # with the reason, or None
    corrected = Signal(Path, object, object)  # with the details that changed: as they were, and as they are

    def __init__(self, files: Jobs, window: QWidget) -> None:
        super().__init__(window)
        self._files = files
        self._window = window

    def toggle_rejection(self, path: Path, rejection: str | None) -> None:
        def store(reason: str) -> None:
            self._files.run(lambda: reject(path, reason), lambda _: self.rejection_changed.emit(path, reason))

        if rejection:
            self._files.run(lambda: unreject(path), lambda _: self.rejection_changed.emit(path, None))
        else:
            text = "Choose or type a reason. The file stays, and the reason is saved beside it."
            ask_text(self._window, "Reject this recording?", text, "Reject", REASONS, store)

    def edit_details(self, path: Path) -> None:
        self._files.run(lambda: _details_of(path), lambda details: self._ask_details(path, details))

    def _ask_details(self, path: Path, details: Details) -> None:
        fields = DetailFields()
        fields.show(details)
        shown = fields.read()  # a field may not show a script's text exactly, and that is no edit

        def store() -> None:
            new = {key: text for key, text in fields.read().items() if text != shown[key]}
            old = {key: shown[key] for key in new}
            self._files.run(lambda: correct(path, **new), lambda _: self.corrected.emit(path, old, new))

        text = "The changes are saved beside the file, which keeps its name."
        rows = holder(form(fields.rows))
        ask_to_fill_in(self._window, "Edit details", text, "Save", store, rows, fields.texts["worm_id"])
        fields.texts["strain"].setFocus()


def reject_text(rejection: str | None) -> str:
    return "Keep after all" if rejection else "Reject…"


def _details_of(path: Path) -> Details:
    with open_recording(path) as recording:
        return dict(recording.metadata["experiment"])
