"""The path and the timeline of a recording, each with a mark at the frame on show."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGraphicsItem

from gui.theme import AMBER, RED
from gui.widgets.plots import Plot, SpeedPlot
from tracker.bench.review.playback import Playback


class PathChart(Plot):
    def __init__(self) -> None:
        super().__init__("x", "y", zooms=True)
        self.item.setAspectLocked()
        self.item.showButtons()  # the way back from zooming
        self.curve = self.add_curve()
        self.mark = pg.TargetItem(size=10, symbol="o", pen=None, brush=AMBER, movable=False)
        self.item.addItem(self.mark, ignoreBounds=True)
        self._x = self._y = np.empty(0)

    def load(self, playback: Playback) -> None:
        unit, per_unit = ("mm", 1000) if playback.um_per_px else ("px", 1)
        self._x, self._y = playback.x / per_unit, playback.y / per_unit
        self.item.setLabels(bottom=f"x ({unit})", left=f"y ({unit})")
        self.item.invertY(not playback.is_mirrored)  # so that the worm turns the same way as in the picture
        self.curve.setData(*((self._x, self._y) if np.isfinite(self._x).any() else ([], [])))
        self.item.autoRange(padding=0.08)
        self.mark.hide()

    def show_frame(self, frame: int) -> None:
        self.mark.setVisible(bool(np.isfinite(self._x[frame])))
        if self.mark.isVisible():
            self.mark.setPos(self._x[frame], self._y[frame])


class Timeline(SpeedPlot):
    picked = Signal(float)  # a time

    def __init__(self) -> None:
        super().__init__(zooms=True)
        self.setMinimumHeight(125)
        self.events = {
            is_fault: pg.VTickGroup([], (0.8, 1), pg.mkPen(RED if is_fault else AMBER, width=2))
            for is_fault in (False, True)
        }
        self.cursor_line = pg.InfiniteLine(0, pen=pg.mkPen("#808890", width=2), movable=True)
        for ticks in self.events.values():
            ticks.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
            self.item.addItem(ticks, ignoreBounds=True)
        self.item.addItem(self.cursor_line, ignoreBounds=True)
        self.cursor_line.sigDragged.connect(lambda line: self.picked.emit(line.value()))
        self.item.scene().sigMouseClicked.connect(self._pick)

    def load(self, playback: Playback) -> None:
        events = playback.recording.events
        end_s = max(playback.time_s.max(initial=1), *(event.time_s for event in events), 1)
        self.item.setLabel("left", f"Speed ({playback.unit}/s)")
        self.item.setLimits(xMin=-0.01 * end_s, xMax=1.01 * end_s)
        self.show_speed(playback.time_s, playback.speed, 0, end_s)
        for is_fault, ticks in self.events.items():
            ticks.setXVals([event.time_s for event in events if event.is_fault == is_fault])
            ticks.update()

    def _pick(self, click: Any) -> None:
        self.picked.emit(self.item.getViewBox().mapSceneToView(click.scenePos()).x())
