"""The main window: the menus, the tabs, and Stop."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QByteArray, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QShortcut
from PySide6.QtWidgets import QFrame, QMainWindow, QStackedWidget, QTabBar

from drivers.cameras.settings import CameraSettings
from gui.amending import Amending
from gui.jobs import Jobs
from gui.menus import add_menus
from gui.microscope_tab import MicroscopeTab
from gui.preferences import Preferences
from gui.report.page import ReportPage
from gui.review.page import ReviewPage
from gui.theme import Tone, icon
from gui.widgets.dialogs import ask, choose_file, choose_folder, dismiss
from gui.widgets.escape_key import EscapeKey
from gui.widgets.parts import PathLabel, button, column, holder, label, row, say
from gui.widgets.toast import Toast

RECORD_TAB, REVIEW_TAB, REPORT_TAB = 0, 1, 2
FIRST_SIZE = QSize(1440, 860)


class Window(QMainWindow):
    closed = Signal()

    def __init__(self, preferences: Preferences, camera_sources: Sequence[CameraSettings]) -> None:
        super().__init__()
        self._preferences = preferences
        self._is_shut = False
        self._files, self._exports = Jobs("files", self), Jobs("exports", self)
        amending = Amending(self._files, self)
        self.microscope = MicroscopeTab(self._files, amending, preferences, camera_sources)
        self.review = ReviewPage(self._files, self._exports, amending)
        self.report = ReportPage()
        self._lay_out()
        self.toast = Toast(self)
        add_menus(self.menuBar(), self.microscope, preferences, self.choose_recording, self.choose_report)
        self.microscope.live.review_asked.connect(self.open_recording)
        self.review.open_asked.connect(self.choose_recording)
        self.microscope.live.day.report_asked.connect(self.make_report)
        self.report.folder_asked.connect(self.choose_report)
        for news in (self.microscope.told, self.review.exporter.told, self.report.told):
            news.connect(self.toast.tell)
        for trouble in (self.microscope.complained, self._files.failed):
            trouble.connect(self.toast.complain)
        self.microscope.currentChanged.connect(self.toast.hide)
        EscapeKey(self).pressed.connect(self.microscope.stop)
        QShortcut(Qt.Key.Key_Escape, self, self._escape, context=Qt.ShortcutContext.ApplicationShortcut)
        timer = QTimer(self, interval=250)
        timer.timeout.connect(self._show_header)
        timer.start()
        self.setWindowTitle("wormtrack")
        self.setWindowIcon(icon())
        self.setAcceptDrops(True)
        self.resize(self.screen().availableSize().boundedTo(FIRST_SIZE))
        self.restoreGeometry(preferences.get("layout/window", QByteArray()))

    def open_recording(self, path: Path) -> None:
        self.tabs.setCurrentIndex(REVIEW_TAB)
        self.review.open(path)

    def choose_recording(self) -> None:
        folder = self.microscope.live.details.folder
        choose_file(self, "Open a recording", folder, "Recordings (*.h5)", self.open_recording)

    def make_report(self, folder: Path) -> None:
        self.tabs.setCurrentIndex(REPORT_TAB)
        bench = self.microscope.connection.bench
        self.report.start(folder, bench.run.path if bench and bench.run and bench.is_busy else None)

    def choose_report(self) -> None:
        folder = self.microscope.live.details.folder
        choose_folder(self, "Report on the recordings in", folder, self.make_report)

    def shut_down(self) -> None:
        """Ends any recording and waits until its file is closed."""
        if not self._is_shut:
            self._is_shut = True
            self._preferences.set("layout/window", self.saveGeometry())
            dismiss(self)
            self.hide()
            self.report.shut_down()
            self.review.shut_down()
            self.microscope.shut_down()
            self._files.shut_down()
            self._exports.shut_down()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.microscope.is_busy:
            event.ignore()
            text = "If you close the window, the recording ends. The frames recorded so far are kept."
            ask(
                self, "A recording is under way", text, "End and close", "Keep recording", self._end_and_close
            )
        elif self.report.is_busy:
            event.ignore()
            text = "If you close the window, it carries on, and opens in your browser when it is ready."
            ask(self, "A report is being made", text, "Close", "Keep open", self._end_and_close)
        else:
            self.shut_down()
            self.closed.emit()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        path = next(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile())
        (self.make_report if path.is_dir() else self.open_recording)(path)

    def _lay_out(self) -> None:
        self.tabs, pages = QTabBar(drawBase=False, expanding=False), QStackedWidget()
        for name, page in (("Record", self.microscope), ("Review", self.review), ("Report", self.report)):
            self.tabs.addTab(name)
            pages.addWidget(page)
        self.tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tabs.currentChanged.connect(pages.setCurrentIndex)
        self.microscope.currentChanged.connect(lambda: self.tabs.setCurrentIndex(RECORD_TAB))
        self.stop = button("■  Stop", self.microscope.stop, "stop", "Stop the stage at once (Esc)")
        self.stop.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._rig, self.elsewhere = PathLabel(), label(style="heading")
        self.elsewhere.setMinimumWidth(1)
        self._rig.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        bar = row(self.tabs, self.elsewhere, self._rig, self.stop, grow=self._rig)
        bar.setContentsMargins(6, 2, 6, 3)
        bar.setSpacing(16)
        header = QFrame()
        header.setObjectName("header")
        header.setLayout(bar)
        layout = column(header, pages, grow=pages)
        layout.setSpacing(0)
        self.setCentralWidget(holder(layout))

    def _show_header(self) -> None:
        source, live = self.microscope.source, self.microscope.live
        is_open = self.microscope.connection.bench is not None
        self._rig.show_path(
            (source if isinstance(source, Path) else "Simulated microscope") if is_open else ""
        )
        is_out_of_sight = self.microscope.is_busy and self.tabs.currentIndex() != RECORD_TAB
        news = f"{live.run.headline.text()}   {live.banner.headline.text()}"
        say(self.elsewhere, news if is_out_of_sight else "", Tone.BAD)

    def _escape(self) -> None:
        self.microscope.stop()
        dismiss(self)

    def _end_and_close(self) -> None:
        self.shut_down()
        self.close()
