"""Lays the live panels out, passes their requests to the bench, and redraws them on timers."""

from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path

from PySide6.QtCore import QByteArray, Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QScrollArea, QSplitter, QWidget

from gui.amending import Amending
from gui.connection import Connection
from gui.jobs import Jobs
from gui.live.banner import Banner, advise
from gui.live.camera_panel import CameraPanel
from gui.live.routine import Routine
from gui.live.speed import LiveSpeed
from gui.live.stage_panel import StagePanel
from gui.live.view import LiveView
from gui.preferences import Preferences
from gui.widgets.parts import GAP_PX, Card, Scrolling, column, holder, label, row
from gui.wording import for_window
from tracker.bench.bench import Bench
from tracker.bench.run import Phase
from tracker.recording.schema import Event

FRAME_MS, RUN_MS, PANELS_MS, PLOTS_MS, DISK_MS = 28, 50, 200, 500, 5000
SHOWN_IN_BANNER = ("camera lost", "stage lost", "error")


class LivePage(QWidget):
    complained = Signal(str)
    review_asked = Signal(Path)

    def __init__(
        self, connection: Connection, files: Jobs, amending: Amending, preferences: Preferences
    ) -> None:
        super().__init__()
        self._connection, self._preferences = connection, preferences
        self._last_event: Event | None = None
        self.banner, self.view, self.speed = Banner(), LiveView(), LiveSpeed()
        self.stage, self.camera = StagePanel(), CameraPanel()
        self._routine = routine = Routine(connection, files, amending, preferences)
        self.details, self.run, self.day = routine.details, routine.run, routine.day
        self._lay_out()
        self.view.picture.clicked.connect(lambda x, y: self.order(lambda bench: bench.point_at((x, y))))
        self.stage.pad.nudged.connect(lambda way, um: self.order(lambda bench: bench.nudge(way, um)))
        self.stage.find_asked.connect(lambda: self.order(Bench.find_worm))
        self.stage.origin_asked.connect(lambda: self.order(Bench.go_to_origin))
        self.camera.adjusted.connect(self._adjust_camera)
        routine.complained.connect(self.complained)
        routine.plate_changed.connect(self.stage.map.clear)
        self.run.review_asked.connect(self.review_asked)
        self.day.chosen.connect(self.review_asked)
        connection.opened.connect(self._start_afresh)
        connection.jobs.failed.connect(self.camera.read_again)
        # Each has a timer of its own, so that a fault in one leaves the others working.
        self._every(FRAME_MS, self._show_frame)
        self._every(PANELS_MS, self._show_state)
        self._every(RUN_MS, self._routine.show_run)
        self._every(PLOTS_MS, self._show_plots)
        self._every(DISK_MS, self._routine.show_disk_time)

    def order(self, give: Callable[[Bench], Future[None]]) -> None:
        if bench := self._connection.bench:
            self._connection.jobs.order(lambda: give(bench))

    def remember(self) -> None:
        self.details.remember()
        for name, splitter in self._splitters.items():
            self._preferences.set(name, splitter.saveState())

    def _lay_out(self) -> None:
        left = Scrolling(column(self.stage, self.camera, grow=self.stage))
        right = holder(column(scrolled := Scrolling(column(self.details)), self.run, grow=scrolled))
        top = holder(column(self.banner, self.view, grow=self.view))
        speed = Card(
            column(label("Speed (µm/s) over time (s)", "heading", wrap=True), self.speed, grow=self.speed)
        )
        below = _splitter(Qt.Orientation.Horizontal, (speed, 300, 1), (self.day, 460, 1))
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

    def _every(self, interval_ms: int, show: Callable[[Bench], None]) -> None:
        def tick() -> None:
            if bench := self._connection.bench:
                show(bench)

        timer = QTimer(self, interval=interval_ms, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(tick)
        timer.start()

    def _start_afresh(self, bench: Bench) -> None:
        self.stage.map.clear()
        self.camera.read_again()
        for show in (self._show_frame, self._show_state, self._show_plots, self._routine.show_disk_time):
            show(bench)

    def _show_frame(self, bench: Bench) -> None:
        if self.isVisible():
            status = bench.session.status()
            um_per_px = bench.rig.calibration.um_per_px if bench.rig.calibration else None
            self.view.show_frame(status, self.camera.levels(status.camera), um_per_px)

    def _show_state(self, bench: Bench) -> None:
        status = bench.session.status()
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

    def _show_plots(self, bench: Bench) -> None:
        if not self.isVisible():
            return
        status = bench.session.status()
        self.view.show_checks(status)
        if status.shot:
            self.camera.show_histogram(status.shot.frame.image, status.camera.bit_depth)
        self.speed.show_run(self.run.run)

    def _adjust_camera(self, exposure_ms: float | None, gain: float | None) -> None:
        self.order(lambda bench: bench.session.adjust_camera(exposure_ms, gain))


def _splitter(orientation: Qt.Orientation, *panes: tuple[QWidget, int, int]) -> QSplitter:
    """Each pane comes with its first size, and its share of any more room."""
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=GAP_PX)
    for index, (pane, _, share) in enumerate(panes):
        splitter.addWidget(pane)
        splitter.setStretchFactor(index, share)
    splitter.setSizes([size_px for _, size_px, _ in panes])
    return splitter
