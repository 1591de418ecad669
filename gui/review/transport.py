"""Play, pause and scrub."""

import time

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QComboBox, QSlider, QWidget

from gui.widgets.parts import button, label, row
from gui.wording import clock_time
from tracker.bench.review.playback import Playback

SPEEDS = (1, 5, 25, 125)


class Transport(QWidget):
    moved = Signal(int)  # to this frame

    def __init__(self) -> None:
        super().__init__()
        self._playback: Playback | None = None
        self._time_s = self._ticked_s = 0.0
        self.play = button("Play", self._toggle, tip="Space")
        self.play.setFixedWidth(72)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.valueChanged.connect(self._show)
        self.speed = QComboBox()
        self.speed.setToolTip("Playing speed")
        for speed in SPEEDS:
            self.speed.addItem(f"{speed}×", speed)
        self.place = label()
        self._timer = QTimer(self, interval=30)
        self._timer.timeout.connect(self._advance)
        QShortcut(Qt.Key.Key_Space, self, self._toggle)
        self.setLayout(row(self.play, self.speed, self.slider, self.place, grow=self.slider))

    def load(self, playback: Playback) -> None:
        self.pause()
        self._playback = None
        last = max(len(playback.recording) - 1, 0)
        self.slider.setRange(0, last)
        self.slider.setPageStep(max(last // 20, 1))
        self.slider.setValue(0)
        self.setEnabled(len(playback.recording) > 0)
        self.place.clear()
        if len(playback.recording):
            self._playback = playback
            # As wide as it will ever need, or the slider would shift under the pointer.
            self.place.setFixedWidth(self.fontMetrics().horizontalAdvance(_place(playback, last)) + 12)
            self._show(0)

    def seek(self, time_s: float) -> None:
        if self._playback:
            self.slider.setValue(self._playback.frame_at(time_s))
            self._time_s = time_s

    def pause(self) -> None:
        self._timer.stop()
        self.play.setText("Play")

    def _toggle(self) -> None:
        if self._timer.isActive():
            self.pause()
            return
        if self.slider.value() == self.slider.maximum():
            self.seek(0)
        self._ticked_s = time.perf_counter()
        self._timer.start()
        self.play.setText("Pause")

    def _advance(self) -> None:
        earlier_s, self._ticked_s = self._ticked_s, time.perf_counter()
        if not self.slider.isSliderDown():
            self.seek(self._time_s + (self._ticked_s - earlier_s) * self.speed.currentData())
        if self.slider.value() == self.slider.maximum() or not self.isVisible():
            self.pause()

    def _show(self, frame: int) -> None:
        if self._playback:
            self._time_s = self._playback.time_s[frame]
            self.place.setText(_place(self._playback, frame))
            self.moved.emit(frame)


def _place(playback: Playback, frame: int) -> str:
    return f"{clock_time(playback.time_s[frame])} / {clock_time(playback.time_s[-1])}   frame {frame:,}"
