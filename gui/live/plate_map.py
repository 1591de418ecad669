"""The plate from above: the stage's range, the field of view and the worm's path."""

import math
from collections import deque

import numpy as np
from pyqtgraph import arrayToQPath
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QPolygonF, QTransform
from PySide6.QtWidgets import QWidget

from drivers.geometry import Rectangle, Vector
from gui.theme import AMBER, LINE_BLUE, colours
from tracker.capture.status import Status
from tracker.settings.calibration import Calibration

KEPT_PLACES = 5000
LEAST_STEP_UM = 30
GAP = math.nan, math.nan


class PlateMap(QWidget):
    """Turned and mirrored as the picture is, to the nearest quarter, so that left is left in both."""

    def __init__(self) -> None:
        super().__init__()
        self._path_um: deque[tuple[float, float]] = deque(maxlen=KEPT_PLACES)
        self.shows_range = True
        self._range_um = QRectF()
        self._field_um = QPolygonF()
        self._turn = QTransform()
        self.setMinimumHeight(130)

    def clear(self) -> None:
        self._path_um.clear()

    def show_status(self, status: Status, range_um: Rectangle, calibration: Calibration | None) -> None:
        worm_um = status.worm_um
        if worm_um is None and self._path_um and self._path_um[-1] is not GAP:
            self._path_um.append(GAP)
        elif worm_um and not (self._path_um and math.dist(self._path_um[-1], worm_um) < LEAST_STEP_UM):
            self._path_um.append((worm_um.x, worm_um.y))
        calibration = calibration or Calibration(um_per_px=1)
        half_x, half_y = status.camera.width_px / 2, status.camera.height_px / 2
        corners_px = (Vector(x * half_x, y * half_y) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1)))
        self._field_um = QPolygonF([QPointF(*status.stage_um + calibration.to_um(px)) for px in corners_px])
        self._range_um = QRectF(QPointF(range_um.x[0], range_um.y[0]), QPointF(range_um.x[1], range_um.y[1]))
        quarters = round(calibration.rotation_deg / 90)
        self._turn = QTransform.fromScale(1, -1 if calibration.mirrored else 1).rotate(-90 * quarters)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._field_um.isEmpty():
            return
        path_um = arrayToQPath(*np.reshape(np.array(self._path_um), (-1, 2)).T, connect="finite")
        shown_um = self._field_um.boundingRect() | path_um.boundingRect()
        shown_um = self._turn.mapRect(shown_um | self._range_um if self.shows_range else shown_um)
        scale = min((self.width() - 8) / shown_um.width(), (self.height() - 8) / shown_um.height())
        to_widget = QTransform.fromTranslate(self.width() / 2, self.height() / 2).scale(scale, scale)
        to_widget = self._turn * to_widget.translate(-shown_um.center().x(), -shown_um.center().y())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(colours().muted), 1, Qt.PenStyle.DashLine))
            painter.setBrush(QColor(colours().window))
            painter.drawRect(to_widget.mapRect(self._range_um) & QRectF(self.rect()).adjusted(-2, -2, 2, 2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.setPen(colours().muted)
            origin = to_widget.map(QPointF())
            for arm in (QPointF(4, 0), QPointF(0, 4)):
                painter.drawLine(origin - arm, origin + arm)
            painter.setPen(QPen(QColor(LINE_BLUE), 0))
            painter.drawPath(to_widget.map(path_um))
            painter.setPen(QPen(QColor(AMBER), 1.5))
            painter.drawPolygon(to_widget.map(self._field_um))
