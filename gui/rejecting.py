"""Rejects a recording, or takes that back, from whichever page shows it."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from gui.jobs import Jobs
from gui.widgets.dialogs import ask_text
from tracker.recording.rejection import reject, unreject

REASONS = (
    "Worm was lost",
    "Worm left the food",
    "Worm is injured or not moving",
    "Touched another worm",
    "Out of focus or badly lit",
    "Wrong strain or details",
)


class Rejecting(QObject):
    changed = Signal(Path, object)  # with the reason, or None

    def __init__(self, files: Jobs, window: QWidget) -> None:
        super().__init__(window)
        self._files = files
        self._window = window

    def toggle(self, path: Path, rejection: str | None) -> None:
        def store(reason: str) -> None:
            self._files.run(lambda: reject(path, reason), lambda _: self.changed.emit(path, reason))

        if rejection:
            self._files.run(lambda: unreject(path), lambda _: self.changed.emit(path, None))
        else:
            text = "Choose or type a reason. The file stays, and the reason is saved beside it."
            ask_text(self._window, "Reject this recording?", text, "Reject", REASONS, store)


def button_text(rejection: str | None) -> str:
    return "Keep after all" if rejection else "Reject…"
