"""Draws the midline and the head over the crop, and says so where they are in doubt."""

from functools import partial

from PySide6.QtCore import QPointF, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QSizePolicy, QWidget

from gui.jobs import Jobs
from gui.widgets.parts import check_box, label, row
from gui.widgets.picture_view import OUTLINE, PictureView
from tracker.analysis.posture.postures import Postures
from tracker.analysis.track import Points
from tracker.bench.review.midlines import Midlines, close_measured, measure_block
from tracker.bench.review.playback import Playback
from tracker.bench.review.worker import Worker

HEAD, HEAD_RADIUS_PX = "#ff463c", 5
SETTLE_MS = 150  # so that dragging past a block does not measure it


class MidlineView(PictureView):
    def __init__(self) -> None:
        super().__init__()
        self.midline_px: Points | None = None
        self.has_head = False

    def show_midline(self, midline_px: Points | None, has_head: bool = False) -> None:
        self.midline_px, self.has_head = midline_px, has_head
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.picture is None or self.midline_px is None:
            return
        line = self.to_widget().map(QPolygonF([QPointF(point.real, point.imag) for point in self.midline_px]))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(OUTLINE), 2))
            painter.drawPolyline(line)
            if self.has_head:
                painter.setPen(QPen(QColor(Qt.GlobalColor.white), 1))
                painter.setBrush(QColor(HEAD))
                painter.drawEllipse(line.first(), HEAD_RADIUS_PX, HEAD_RADIUS_PX)


class MidlineSwitch(QWidget):
    def __init__(self, view: MidlineView) -> None:
        super().__init__()
        self._view = view
        self._jobs = Jobs("midlines", self)
        self._playback: Playback | None = None
        self._worker: Worker | None = None
        self._midlines, self._frame, self._is_busy = Midlines(0), 0, False
        self._settling = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self._settling.timeout.connect(self._measure)
        self.switch, self.state = (
            check_box("Midline", "Draw the midline, with a red dot on the head"),
            label(style="muted"),
        )
        self.switch.setChecked(True)
        self.switch.toggled.connect(lambda: self.show_frame(self._frame))
        self.state.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        layout = row(self.switch, self.state, grow=self.state)
        layout.setSpacing(18)
        self.setLayout(layout)

    def load(self, playback: Playback) -> None:
        """The process stays for the next recording, since it takes far longer to start than to measure."""
        if self._worker:
            self._jobs.run(partial(self._worker.call, close_measured))
        self._playback, self._midlines = playback, Midlines(len(playback.recording))
        self.show_frame(0)
        self._measure()

    def show_frame(self, frame: int) -> None:
        self._frame = frame
        self._view.show_midline(None)
        is_wanted = self.switch.isChecked() and self._view.picture is not None
        self.state.setText(self._draw(*self._midlines.at(frame)) if is_wanted else "")
        if is_wanted and not self._settling.isActive():
            self._settling.start()

    def shut_down(self) -> None:
        self._settling.stop()
        self._end_worker()
        self._jobs.shut_down()

    def _draw(self, postures: Postures | str | None, its_row: int) -> str:
        if postures is None:
            return "Measuring…"
        if isinstance(postures, str):
            return f"No midline: {postures}"
        if not postures.has_midline[its_row]:
            return "Doubtful in this frame, so not drawn"
        has_head = bool(postures.head_is_known[its_row])
        self._view.show_midline(postures.midline_px[its_row], has_head)
        return "The red dot is the head" if has_head else "Which end is the head is not known"

    def _measure(self) -> None:
        block = self._midlines.wanted(self._frame)
        if self._is_busy or block is None or self._playback is None or not self.switch.isChecked():
            return
        self._worker, self._is_busy = self._worker or Worker(), True
        work = partial(self._worker.call, partial(measure_block, self._playback.recording.path, block))
        keep = partial(self._keep, self._midlines, block)
        self._jobs.run(work, keep, keep)

    def _keep(self, midlines: Midlines, block: range, result: Postures | str) -> None:
        self._is_busy = False
        if isinstance(result, str):  # the process may have died
            self._end_worker()
        midlines.keep(block, result)
        self.show_frame(self._frame)

    def _end_worker(self) -> None:
        if self._worker:
            self._worker.close()
        self._worker = None
