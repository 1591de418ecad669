"""Exports a recording in the background, with progress and a way out."""

import threading
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from drivers.errors import WormtrackError
from gui.jobs import Jobs
from gui.widgets.dialogs import ask_text, choose_new_file
from gui.widgets.parts import Progress, button, row
from tracker.analysis.formats.exporting import FORMATS, export
from tracker.bench.review.worker import Worker


class Exporter(QWidget):
    """`video_options` says how the recording is being shown, which is how a video of it is made."""

    told = Signal(str)
    _progressed = Signal(float)

    def __init__(self, jobs: Jobs, video_options: Callable[[], dict[str, Any]]) -> None:
        super().__init__()
        self.source, self.has_scale = Path(), False
        self._jobs, self._video_options = jobs, video_options
        self._cancel = threading.Event()
        self.start, menu = QPushButton("Export"), QMenu(self)
        for to, kind in FORMATS.items():
            menu.addAction(f"{kind.name}…", partial(self._begin, to))
        self.start.setMenu(menu)
        self.progress, self.cancel = Progress(), button("Cancel export", self._cancel.set)
        self._progressed.connect(self.progress.show_share)
        self.setLayout(row(self.progress, self.cancel, self.start))
        self._show_busy(False)

    def export(self, source: Path, out: Path, **options: Any) -> None:
        def work() -> str:
            with closing(Worker()) as worker:
                return str(worker.call(partial(export, source, out, **options), self._report))

        self._cancel.clear()
        self._show_busy(True)
        self._jobs.run(work, self._end, self._end)

    def give_up(self) -> None:
        self._cancel.set()

    def _begin(self, to: str) -> None:
        source = self.source  # another recording may be opened before the answers

        def choose(**options: Any) -> None:
            start = source.with_suffix(FORMATS[to].suffix)
            choose_new_file(self, "Export to", start, partial(self.export, source, to=to, **options))

        if to == "mp4":
            choose(**self._video_options())
        elif FORMATS[to].needs_scale and not self.has_scale:
            self._ask_scale(lambda um_per_px: choose(um_per_px=um_per_px))
        else:
            choose()

    def _ask_scale(self, then: Callable[[float], None]) -> None:
        def read(typed: str) -> None:
            try:
                um_per_px = float(typed.replace(",", "."))
            except ValueError:
                self.told.emit(f"“{typed}” is not a number. Export again, and type one such as 3.2.")
            else:
                then(um_per_px)

        ask_text(self, "This recording has no scale", "How many µm wide is one pixel?", "Continue", (), read)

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
