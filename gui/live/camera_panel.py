"""Exposure and gain, and the histogram that sets the contrast on screen."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox

from drivers.camera import CameraInfo, Image
from gui.theme import BLUE
from gui.widgets.parts import Card, Number, button, column, exposure_field, form, label, row
from gui.widgets.plots import Plot
from tracker.bench.picture import sample

BINS = 64


class CameraPanel(Card):
    adjusted = Signal(object, object)  # exposure in ms and gain; None leaves one as it is
    kept = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.exposure = exposure_field()
        self.gain = Number(-100, 10_000, "", decimals=1)
        self.exposure.valueChanged.connect(lambda exposure_ms: self.adjusted.emit(exposure_ms, None))
        self.gain.valueChanged.connect(lambda gain: self.adjusted.emit(None, gain))
        self.keep = button("Keep", self.kept.emit, tip="Save the exposure and gain in the rig file")
        self.automatic = QCheckBox("Automatic contrast")
        self.automatic.setToolTip("Or drag the histogram's edges. Contrast changes only the screen.")

        histogram = Plot()
        histogram.setFixedHeight(56)
        histogram.item.setRange(xRange=(-0.02, 1.02), yRange=(0, 1.05), padding=0)
        self._bars = pg.PlotCurveItem([0, 1], [0], stepMode="center", fillLevel=0, brush=BLUE, pen=None)
        self.window_shares = pg.LinearRegionItem(
            (0, 1), bounds=(0, 1), brush="#80808028", pen=pg.mkPen("#808890", width=2)
        )
        self.window_shares.sigRegionChanged.connect(self._take_over)
        self.automatic.clicked.connect(lambda: self.window_shares.setRegion((0, 1)))
        histogram.item.addItem(self._bars)
        histogram.item.addItem(self.window_shares)
        fields = form({"Exposure": self.exposure, "Gain": self.gain})
        self.fill(column(row(label("Camera", "heading"), None, self.keep), fields, histogram, self.automatic))
        self._shown: tuple[float, float | None] | None = None

    def levels(self, camera: CameraInfo) -> tuple[float, float]:
        low, high = self.window_shares.getRegion()
        return low * (2**camera.bit_depth - 1), high * (2**camera.bit_depth - 1)

    def show_camera(self, camera: CameraInfo, is_locked: bool) -> None:
        self.exposure.setEnabled(not is_locked)
        self.gain.setEnabled(not is_locked and camera.gain is not None)
        if self._shown != (camera.exposure_s, camera.gain):
            self._shown = camera.exposure_s, camera.gain
            with QSignalBlocker(self.exposure), QSignalBlocker(self.gain):
                self.exposure.setValue(1000 * camera.exposure_s)
                self.gain.setValue(camera.gain or 0)

    def read_again(self) -> None:
        """The camera may have refused or rounded what was typed."""
        self._shown = None

    def show_histogram(self, image: Image, bit_depth: int) -> None:
        shares = sample(image).ravel() / (2**bit_depth - 1)
        counts = np.log1p(np.bincount(np.minimum(shares * BINS, BINS - 1).astype(int), minlength=BINS))
        self._bars.setData(np.linspace(0, 1, BINS + 1), counts / counts.max())
        if self.automatic.isChecked():
            self.window_shares.setRegion(np.percentile(shares, (0.05, 99.95)))

    def _take_over(self) -> None:
        if self.window_shares.moving or any(line.moving for line in self.window_shares.lines):
            self.automatic.setChecked(False)
