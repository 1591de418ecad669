"""Lays the live panels out, passes their requests to the bench, and redraws them on timers."""

from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path

from PySide6.QtCore import QByteArray, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QFrame, QScrollArea, QSplitter, QWidget

from drivers.errors import WormtrackError
from gui.connection import Connection
from gui.jobs import Jobs
from gui.live.banner import Banner, advise
from gui.live.camera_panel import CameraPanel
from gui.live.day_list import DayList
from gui.live.details_form import DetailsForm
from gui.live.run_panel import RunPanel
from gui.live.speed import LiveSpeed
from gui.live.stage_panel import StagePanel
from gui.live.view import LiveView
from gui.preferences import Preferences
from gui.rejecting import Rejecting
from gui.widgets.dialogs import ask
from gui.widgets.parts import GAP_PX, Card, Scrolling, column, holder, label, row
from gui.wording import explain, for_window
from tracker.bench.bench import Bench
from tracker.bench.daybook import day_folder, list_recordings
from tracker.bench.run import Phase
from tracker.capture.status import Status
from tracker.recording.schema import Event

FRAME_MS, PANELS_MS, PLOTS_MS, DISK_MS = 28, 200, 500, 5000
SHOWN_IN_BANNER = ("camera lost", "stage lost", "error")


class LivePage(QWidget):
    complained = Signal(str)
    review_asked = Signal(Path)

    def __init__(
        self,
        connection: Connection,
        devices: Jobs,
        files: Jobs,
        rejecting: Rejecting,
        preferences: Preferences,
    ) -> None:
        super().__init__()
        self._connection, self._devices, self._files = connection, devices, files
        self._preferences = preferences
        self._last_event: Event | None = None
        self.banner, self.view, self.speed = Banner(), LiveView(), LiveSpeed()
        self.stage, self.camera, self.day = StagePanel(), CameraPanel(), DayList()
        self.details, self.run = DetailsForm(preferences), RunPanel(rejecting)
        self._lay_out()
        self.view.picture.clicked.connect(lambda x, y: self.order(lambda bench: bench.point_at((x, y))))
        self.stage.pad.nudged.connect(lambda way, um: self.order(lambda bench: bench.nudge(way, um)))
        self.stage.find_asked.connect(lambda: self.order(Bench.find_worm))
        self.stage.origin_asked.connect(lambda: self.order(Bench.go_to_origin))
        self.camera.adjusted.connect(self._adjust_camera)
        self.run.record_asked.connect(self._check_id)
        self.run.next_asked.connect(self._next_worm)
        self.run.review_asked.connect(self.review_asked)
        self.day.chosen.connect(self.review_asked)
        self.details.folder_changed.connect(self._list_day)
        rejecting.changed.connect(self._list_day)
        connection.opened.connect(self._start_afresh)
        devices.failed.connect(self.camera.read_again)
        # Each has a timer of its own, so that a fault in one leaves the others working.
        self._every(FRAME_MS, self._show_frame)
        self._every(PANELS_MS, self._show_state)
        self._every(PANELS_MS, self._show_run)
        self._every(PLOTS_MS, self._show_plots)
        self._every(DISK_MS, self._show_disk_time)

    def order(self, give: Callable[[Bench], Future[None]]) -> None:
        if bench := self._connection.bench:
            self._devices.order(lambda: give(bench))

    def remember(self) -> None:
        self.details.remember()
        for name, splitter in self._splitters.items():
            self._preferences.set(name, splitter.saveState())

    def _lay_out(self) -> None:
        left = Scrolling(column(self.stage, self.camera, grow=self.stage))
        right = holder(column(scrolled := Scrolling(column(self.details)), self.run, grow=scrolled))
        top = holder(column(self.banner, self.view, grow=self.view))
        below = _splitter(
            Qt.Orientation.Horizontal,
            (
                Card(
                    column(
                        label("Speed (µm/s) over time (s)", "heading", wrap=True), self.speed, grow=self.speed
                    )
                ),
                330,
                1,
            ),
            (self.day, 430, 1),
        )
        middle = _splitter(Qt.Orientation.Vertical, (top, 490, 3), (below, 170, 1))
        whole = _splitter(Qt.Orientation.Horizontal, (left, 250, 0), (middle, 770, 1), (right, 310, 0))
        below.setChildrenCollapsible(True)
        middle.setCollapsible(1, True)
        whole.setCollapsible(0, True)
        self._splitters = {"layout/below": below, "layout/middle": middle, "layout/whole": whole}
        for name, splitter in self._splitters.items():
            splitter.restoreState(self._preferences.get(name, QByteArray()))
        panes = QScrollArea(widgetResizable=True)  # on a tiny screen these give way, and not Stop
        panes.setFrameShape(QFrame.Shape.NoFrame)
        panes.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        panes.setWidget(whole)
        layout = row(panes)
        layout.setContentsMargins(GAP_PX, GAP_PX, GAP_PX, GAP_PX)
        self.setLayout(layout)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # a click on the background leaves a text field

    def _every(self, interval_ms: int, show: Callable[[Bench, Status], None]) -> None:
        def tick() -> None:
            if bench := self._connection.bench:
                show(bench, bench.session.status())

        timer = QTimer(self, interval=interval_ms, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(tick)
        timer.start()

    def _start_afresh(self, bench: Bench) -> None:
        self.stage.map.path_um.clear()
        self.camera.read_again()
        self._list_day()
        for show in (self._show_frame, self._show_state, self._show_plots, self._show_disk_time):
            show(bench, bench.session.status())

    def _show_frame(self, bench: Bench, status: Status) -> None:
        if self.isVisible():
            um_per_px = bench.rig.calibration.um_per_px if bench.rig.calibration else None
            self.view.show_frame(status, self.camera.levels(status.camera), um_per_px)

    def _show_state(self, bench: Bench, status: Status) -> None:
        self.banner.show_advice(advise(bench, status.state))
        self.camera.show_camera(
            status.camera, is_locked=bool(bench.run and bench.run.phase is Phase.RECORDING)
        )
        faults = [
            event for event in bench.events.copy() if event.is_fault and event.kind not in SHOWN_IN_BANNER
        ]
        if faults and faults[-1] is not self._last_event:
            self._last_event = faults[-1]
            self.complained.emit(for_window(faults[-1].message))
        self.stage.show_status(bench, status)

    def _show_run(self, bench: Bench, status: Status) -> None:
        has_verdict = bool(self.run.run and self.run.run.quality)
        self.details.show_use(is_busy=bench.is_busy, has_verdict=has_verdict)
        if self.run.refresh():
            self._list_day()
            QApplication.alert(self)

    def _show_plots(self, bench: Bench, status: Status) -> None:
        if not self.isVisible():
            return
        self.view.show_checks(status)
        if status.shot:
            self.camera.show_histogram(status.shot.frame.image, status.camera.bit_depth)
        self.speed.show_run(self.run.run)

    def _show_disk_time(self, bench: Bench, status: Status) -> None:
        folder, numbers = self.details.folder, self.details.numbers
        rate_hz, needed_s = numbers["rate_hz"].value(), 60 * numbers["duration_min"].value()
        if bench.run and bench.is_busy:
            needed_s -= max(bench.run.elapsed_s, 0)
        self._files.run(
            lambda: bench.disk_time_left_s(folder, rate_hz),
            lambda left_s: self.run.show_disk_time(left_s, needed_s),
            self.run.disk.setText,
        )

    def _list_day(self) -> None:
        if bench := self._connection.bench:
            folder = day_folder(self.details.folder, bench.rig)
            unfinished = bench.run.path if bench.run and bench.is_busy else None
            self._files.run(lambda: list_recordings(folder, unfinished), self.day.show_entries)

    def _adjust_camera(self, exposure_ms: float | None, gain: float | None) -> None:
        self.order(lambda bench: bench.session.adjust_camera(exposure_ms, gain))

    def _check_id(self) -> None:
        """After Again, the same id is meant."""
        strain, worm_id = (self.details.texts[key].text().strip() for key in ("strain", "worm_id"))
        if (strain, worm_id) in self.day.animals and worm_id != self.run.repeated_id:
            text = "Recordings with one strain and id count as one animal. If this is another, change the id."
            ask(self, "This id was used today", text, "It is the same worm", "Cancel", self._check_worm)
        else:
            self._check_worm()

    def _check_worm(self) -> None:
        bench = self._connection.bench
        if bench and (shot := bench.session.status().shot) and not shot.found and bench.can_move:
            text = "The stage will search for one. Until it finds one, the frames are empty."
            ask(self, "No worm is in view", text, "Search and record", "Cancel", self._record)
        else:
            self._record()

    def _record(self) -> None:
        if bench := self._connection.bench:
            self.run.setFocus()  # which commits a number that is still being typed
            try:
                self.run.show_run(
                    bench.record(self.details.folder, self.details.plan(), self.details.settle_s)
                )
            except WormtrackError as error:
                self.complained.emit(explain(error))
            self.details.remember()

    def _next_worm(self, recorded_id: str) -> None:
        self.details.advance(recorded_id)
        if bench := self._connection.bench:
            self.run.record.setEnabled(False)
            self._devices.run(bench.next_worm)
            self._devices.run(lambda: None, self._await_worm)

    def _await_worm(self, _: None) -> None:
        self.run.record.setEnabled(True)
        self.stage.map.path_um.clear()


def _splitter(orientation: Qt.Orientation, *panes: tuple[QWidget, int, int]) -> QSplitter:
    """Each pane comes with its first size, and its share of any more room."""
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=GAP_PX)
    for index, (pane, _, share) in enumerate(panes):
        splitter.addWidget(pane)
        splitter.setStretchFactor(index, share)
    splitter.setSizes([size_px for _, size_px, _ in panes])
    return splitter
