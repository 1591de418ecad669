"""Exports a recording in the background, with progress and a way out."""

import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from drivers.errors import WormtrackError
from gui.jobs import Jobs
from gui.widgets.dialogs import choose_new_file
from gui.widgets.parts import Progress, button, row
from tracker.recording.csv_export import export_csv
from tracker.recording.reader import Recording, open_recording


class Format(NamedTuple):
    name: str
    suffix: str
    write: Callable[[Recording, Path, Callable[[float], object]], None]


FORMATS = (Format("Table of frames (CSV)", ".csv", export_csv),)


class Exporter(QWidget):
    told = Signal(str)
    _progressed = Signal(float)

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self.source = Path()
        self._jobs = jobs
        self._cancel = threading.Event()
        self.start, menu = QPushButton("Export"), QMenu(self)
        for kind in FORMATS:
            menu.addAction(f"{kind.name}…", partial(self._choose, kind))
        self.start.setMenu(menu)
        self.progress, self.cancel = Progress(), button("Cancel export", self._cancel.set)
        self._progressed.connect(self.progress.show_share)
        self.setLayout(row(self.progress, self.cancel, self.start))
        self._show_busy(False)

    def export(self, kind: Format, source: Path, out: Path) -> None:
        def work() -> None:
            with open_recording(source) as recording:
                kind.write(recording, out, self._report)

        self._cancel.clear()
        self._show_busy(True)
        self._jobs.run(work, lambda _: self._end(f"Exported to {out}"), self._end)

    def give_up(self) -> None:
        self._cancel.set()

    def _choose(self, kind: Format) -> None:
        start = self.source.with_suffix(kind.suffix)  # another recording may be opened before the answer
        choose_new_file(self, "Export to", start, partial(self.export, kind, self.source))

    def _report(self, share: float) -> None:
        if self._cancel.is_set():
            raise WormtrackError("The export was cancelled, and left no file.")
        self._progressed.emit(share)

    def _end(self, message: str) -> None:
        self._show_busy(False)
        self.told.emit(message)

    def _show_busy(self, is_busy: bool) -> None:
        self.progress.show_share(0)
        self.progress.setVisible(is_busy)
        self.cancel.setVisible(is_busy)
        self.start.setVisible(not is_busy)
