"""Shows the rig file, and writes it."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QPlainTextEdit

from gui.jobs import DeviceJobs
from gui.setup.step import Draft, Step
from gui.widgets.dialogs import ask, choose_new_file
from gui.widgets.parts import Number, PathLabel, button, column, form, holder, label, row
from tracker.bench.rig_writer import rig_text, write_rig
from tracker.settings.calibration import Calibration


class SaveStep(Step):
    name = "Save"
    advice = "This file describes your microscope. Scripts use it too, and any text editor can change it."

    def __init__(self, draft: Draft, jobs: DeviceJobs) -> None:
        super().__init__(draft, jobs)
        self.text = QPlainTextEdit(readOnly=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self.text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.scale = Number(0, 10_000, "µm", 3)
        self.scale.setSpecialValueText("unknown")
        self.scale.valueChanged.connect(self._set_scale)
        self._scale_row = holder(row(form({"Size of one pixel on the plate": self.scale}), None))
        self._path = PathLabel()
        change = button(
            "Change…", lambda: choose_new_file(self, "Save the rig file as", draft.path, self._set_path)
        )
        place = row(label("Save as"), self._path, change, grow=self._path)
        self.setLayout(column(self._scale_row, self.text, place, self.outcome))

    def enter(self) -> None:
        self._scale_row.setVisible(not self._draft.has_stage)  # with no stage, nothing can measure it
        self._set_scale()
        self._set_path(self._draft.path)

    def finish(self, then: Callable[[], object]) -> None:
        path, rig = self._draft.path, self._draft.rig

        def write(replace: bool) -> None:
            self._wait("Saving…")
            self._jobs.run(lambda: write_rig(path, rig, replace=replace), lambda _: then(), self._fail)

        if path.exists():
            text = f"{path.name} exists already. The old one would be kept beside it, under another name."
            ask(self, "Replace the rig file?", text, "Replace", "Cancel", lambda: write(True))
        else:
            write(False)

    def _set_scale(self) -> None:
        if not self._draft.has_stage:
            self._draft.calibration = (
                Calibration(um_per_px=self.scale.value()) if self.scale.value() else None
            )
        self.text.setPlainText(rig_text(self._draft.rig))

    def _set_path(self, path: Path) -> None:
        self._draft.path = path
        self._path.show_path(path)
        self._tell("", is_done=True)
