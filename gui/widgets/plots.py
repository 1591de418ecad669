"""Plots that follow the theme. Their labels are read as markup, so they never hold users' text."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtWidgets import QGraphicsItem, QWidget

from gui.theme import LINE_BLUE, Colours, colours
from gui.widgets.parts import column
from tracker.bench.speed import Series


class Plot(QWidget):
    def __init__(self, x_label: str = "", y_label: str = "", *, zooms: bool = False) -> None:
        super().__init__()
        self.canvas = pg.PlotWidget(background=None, enableMenu=False)
        self.canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.canvas.setAcceptDrops(False)  # so that a dropped recording reaches the window
        self.item = self.canvas.getPlotItem()
        self.item.setMouseEnabled(zooms, zooms)
        self.item.hideButtons()
        self.item.layout.setContentsMargins(
            1, 8 if y_label else 1, 6 if x_label else 1, 1
        )  # for the end ticks
        for side, text in (("bottom", x_label), ("left", y_label)):
            self.item.getAxis(side).enableAutoSIPrefix(False)
            self.item.getAxis(side).setStyle(maxTickLevel=1)
            self.item.setLabel(side, text)
            self.item.showAxis(side, bool(text))
        self.setLayout(column(self.canvas))
        self.setMinimumSize(120, 70)
        self._colours: Colours | None = None
        self._restyle()

    def sizeHint(self) -> QSize:
        return self.minimumSize()

    def add_curve(self, **style: Any) -> Any:
        """It is drawn again only when it or the range changes, however often a marker passes over it."""
        curve = self.item.plot(
            pen=pg.mkPen(LINE_BLUE, width=round(self.devicePixelRatioF())), connect="finite", **style
        )
        curve.curve.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        return curve

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self._restyle()

    def _restyle(self) -> None:
        """It is slow, and the style also changes whenever a plot is put in a layout."""
        if self._colours == colours():
            return
        self._colours = colours()
        for side in ("bottom", "left"):
            self.item.getAxis(side).setPen(colours().line)
            self.item.getAxis(side).setTextPen(colours().muted)


class SpeedPlot(Plot):
    def __init__(self, *, zooms: bool = False) -> None:
        super().__init__("Time (s)", "Speed (µm/s)")
        self.item.setMouseEnabled(zooms, False)
        self.curve = self.add_curve(autoDownsample=True, downsampleMethod="subsample", antialias=True)
        self.show_speed(np.empty(0), np.empty(0), 0, 60)

    def show_speed(self, time_s: Series, speed: Series, from_s: float, to_s: float) -> None:
        self.curve.setData(time_s, speed)
        known = speed[np.isfinite(speed)]
        # One jump to another worm must not flatten all the rest.
        top = max(1.15 * np.percentile(known, 99.5), 1) if known.size else 400
        self.item.setRange(xRange=(from_s, max(to_s, from_s + 1)), yRange=(0, top), padding=0.01)
