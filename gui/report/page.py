"""The Report tab: a report's progress, the files that it left out, and the way to open it."""

from pathlib import Path

from PySide6.QtCore import QTimer, QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFrame, QPlainTextEdit, QWidget

from gui.theme import Tone
from gui.widgets.parts import Card, PathLabel, Progress, button, centred, column, label, row, say
from gui.wording import for_window
from tracker.bench.report.job import ReportJob, ReportState, ReportStatus

POLL_MS = 100
WIDTH_PX = 720
INVITATION = (
    "Measures every recording in a folder, and in the folders inside it, then compares the strains. "
    "The report opens in your browser. You can go on recording meanwhile."
)
HEADLINES = {
    ReportState.WORKING: ("Making the report…", Tone.PLAIN),
    ReportState.CANCELLING: ("Cancelling…", Tone.PLAIN),
    ReportState.CANCELLED: ("Cancelled", Tone.PLAIN),
    ReportState.FAILED: ("No report could be made", Tone.BAD),
    ReportState.DONE: ("The report is ready", Tone.GOOD),
}


class ReportPage(QWidget):
    folder_asked = Signal()
    told = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.job: ReportJob | None = None
        self._folder, self._shown = Path(), ReportStatus(ReportState.CANCELLED)
        self._timer = QTimer(self, interval=POLL_MS)
        self._timer.timeout.connect(self._refresh)
        self._headline, self._detail = label("Phenotype report", "title"), label(INVITATION, wrap=True)
        self._path, self.progress = PathLabel(), Progress()
        self._left_out_count = label(style="heading")
        self.left_out = QPlainTextEdit(readOnly=True)
        self.left_out.setFrameShape(QFrame.Shape.NoFrame)
        self._choose = button("Choose a folder of recordings…", self.folder_asked.emit, "primary")
        self._choose_again = button("Choose another folder…", self.folder_asked.emit)
        self._cancel = button("Cancel report", self._give_up)
        self._open = button("Open report", lambda: self._show_file(self._shown.page), "primary")
        self._browse = button(
            "Show its folder", lambda: self._show_file(self._shown.page and self._shown.page.parent)
        )
        buttons = row(self._choose, self._open, self._browse, None, self._choose_again, self._cancel)
        parts = self._path, self._detail, self.progress, self._left_out_count, self.left_out
        layout, card = column(self._headline, *parts, buttons), Card()
        layout.setSpacing(12)
        card.fill(layout, 24)
        self.setLayout(centred(card, WIDTH_PX))
        self._path.hide()
        self._show_parts()

    @property
    def is_busy(self) -> bool:
        return self._timer.isActive()

    def start(self, folder: Path, unfinished: Path | None) -> None:
        if self.is_busy:
            self.told.emit("A report is being made already. Wait for it, or cancel it.")
            return
        self.job, self._folder = ReportJob(folder, unfinished), folder
        self._timer.start()
        self._refresh()

    def shut_down(self) -> None:
        if self.job and self.is_busy:
            self._refresh()
            self._timer.stop()
            self.job.leave()

    def _give_up(self) -> None:
        if self.job:
            self.job.cancel()

    def _refresh(self) -> None:
        if not self.job or (status := self.job.status()) == self._shown:
            return
        if status.left_out != self._shown.left_out:
            self._list(status.left_out)
        self._shown = status
        say(self._headline, *HEADLINES[status.state])
        self._path.show_path(status.page or self._folder)
        self._path.show()
        details = {
            ReportState.CANCELLED: "Recordings that were measured need not be measured again.",
            ReportState.DONE: "It opens in your browser. Its folder also holds the tables.",
        }
        self._detail.setText(details.get(status.state, for_window(status.message)))
        self.progress.show_share(status.share)
        if status.is_over:
            self._timer.stop()
            self._announce(status)
        self._show_parts()

    def _announce(self, status: ReportStatus) -> None:
        if not self.isVisible():
            self.told.emit(f"{self._headline.text()}. See the Report tab.")
        if status.page:
            self._show_file(status.page)

    def _list(self, reasons: dict[Path, str]) -> None:
        inside = f"{self._folder.absolute() / '_'}"[:-1]
        lines = [f"{path}: {for_window(reason)}".replace(inside, "") for path, reason in reasons.items()]
        self.left_out.setPlainText("\n".join(lines))
        say(self._left_out_count, f"Left out: {len(reasons)}", Tone.WARNING)

    def _show_parts(self) -> None:
        for is_shown, parts in (
            (self.is_busy, (self.progress, self._cancel)),
            (not self.is_busy and self._shown.page is None, (self._choose,)),
            (self._shown.page is not None, (self._open, self._browse, self._choose_again)),
            (bool(self._shown.left_out), (self._left_out_count, self.left_out)),
        ):
            for part in parts:
                part.setVisible(is_shown)

    def _show_file(self, path: Path | None) -> None:
        if path and not QDesktopServices.openUrl(QUrl.fromLocalFile(path)):
            self.told.emit(f"No program here would open {path}. Open it by hand.")
