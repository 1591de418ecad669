"""A grey picture with zoom, the worm's outline and a scale bar.

Only the visible pixels are scaled, and by OpenCV, which leaves the interpreter free for the capture loop.
"""

import math
from dataclasses import dataclass

import cv2
from pyqtgraph.functions import create_qpolygonf, ndarray_from_qpolygonf
from PySide6.QtCore import QLineF, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QTransform, QWheelEvent
from PySide6.QtWidgets import QApplication, QWidget

from drivers.camera import Image
from gui.theme import AMBER
from tracker.finding.found import Found

BACKDROP, OUTLINE = "#0d0f12", "#22e07a"
MOST_ZOOM = 32
LONGEST_BAR_PX = 140


@dataclass(frozen=True)
class Picture:
    image: Image
    levels: tuple[float, float]  # drawn as black and as white
    um_per_px: float | None = None
    found: Found | None = None
    field_px: tuple[int, int] | None = None  # width and height to fit, where images differ in size


class PictureView(QWidget):
    clicked = Signal(float, float)  # a pixel of the image

    def __init__(self, note: str = "") -> None:
        super().__init__()
        self.picture: Picture | None = None
        self.note = note  # shown where there is no picture
        self.zoom = 1.0  # 1 fits the widget
        self.pictures_drawn = 0
        self._drawn: Picture | None = None
        self._pan_px = QPointF()
        self._pressed_at: QPointF | None = None
        self._is_dragging = False
        self.setMinimumSize(160, 80)
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setStyleSheet(
            f"PictureView {{ background: {BACKDROP}; }}"
        )  # Qt fills it without the interpreter
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

    def show_picture(self, picture: Picture | None, note: str = "") -> None:
        self.picture, self.note = picture, note
        self.update()

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        """What is at `about`, by default the middle, stays there."""
        before = self._to_image(about) if about else QPointF()
        self.zoom = min(max(self.zoom * factor, 1), MOST_ZOOM)
        self._pan_by(before - self._to_image(about) if about else QPointF())

    def fit(self) -> None:
        self.zoom_by(0)

    def to_widget(self) -> QTransform:
        """From the image, whose top-left pixel has its middle at 0, 0."""
        if self.picture is None:
            return QTransform()
        height_px, width_px = self.picture.image.shape
        field_px = self.picture.field_px or (width_px, height_px)
        scale = self.zoom * min(self.width() / field_px[0], self.height() / field_px[1])
        middle = QPointF(width_px - 1, height_px - 1) / 2 + self._pan_px
        transform = QTransform.fromTranslate(self.width() / 2, self.height() / 2)
        return transform.scale(scale, scale).translate(-middle.x(), -middle.y())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if (picture := self.picture) is None:
                painter.setPen("#aab2bd")
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, self.note)
                return
            transform = self.to_widget()
            self._draw_image(painter, picture, transform)
            if picture.found:
                _draw_worm(painter, picture.found, transform)
            self._draw_scale_bar(painter, picture.um_per_px, transform.m11())
        self.pictures_drawn += picture is not self._drawn
        self._drawn = picture

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(1.25 ** (event.angleDelta().y() / 120), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = event.position() if event.button() == Qt.MouseButton.LeftButton else None
        self._is_dragging = False

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = None  # a second click would move the stage twice as far

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed_at is None:
            return
        way = event.position() - self._pressed_at
        self._is_dragging |= way.manhattanLength() >= QApplication.startDragDistance()
        if self._is_dragging:
            self._pressed_at = event.position()
            self._pan_by(way / -self.to_widget().m11())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        point = self._to_image(event.position())
        is_click = self._pressed_at is not None and not self._is_dragging
        if is_click and self.picture and _extent(self.picture.image).contains(point):
            self.clicked.emit(point.x(), point.y())
        self._pressed_at = None

    def _to_image(self, point: QPointF) -> QPointF:
        return self.to_widget().inverted()[0].map(point)

    def _pan_by(self, step_px: QPointF) -> None:
        height_px, width_px = self.picture.image.shape if self.picture else (0, 0)
        reach, pan_px = (1 - 1 / self.zoom) / 2, self._pan_px + step_px
        self._pan_px = QPointF(
            min(max(pan_px.x(), -reach * width_px), reach * width_px),
            min(max(pan_px.y(), -reach * height_px), reach * height_px),
        )
        self.update()

    def _draw_image(self, painter: QPainter, picture: Picture, transform: QTransform) -> None:
        visible = transform.inverted()[0].mapRect(QRectF(self.rect())) & _extent(picture.image)
        source = visible.translated(0.5, 0.5).adjusted(0.01, 0.01, -0.01, -0.01).toAlignedRect()
        target = transform.mapRect(QRectF(source).translated(-0.5, -0.5))
        ratio = self.devicePixelRatioF()
        size = (target.size() * ratio).toSize()
        if visible.isEmpty() or size.isEmpty():
            return
        pixels = picture.image[source.top() : source.bottom() + 1, source.left() : source.right() + 1]
        smoothing = cv2.INTER_NEAREST_EXACT if self.zoom > 3 else cv2.INTER_LINEAR
        pixels = cv2.resize(pixels, (size.width(), size.height()), interpolation=smoothing)
        black, white = picture.levels
        gain = 255 / max(white - black, 1)
        grey = cv2.addWeighted(pixels, gain, pixels, 0, -gain * black, dtype=cv2.CV_8U)
        colour = cv2.cvtColor(grey, cv2.COLOR_GRAY2BGRA)
        image = QImage(colour.data, size.width(), size.height(), QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(ratio)
        painter.drawImage(target.topLeft().toPoint(), image)

    def _draw_scale_bar(self, painter: QPainter, um_per_px: float | None, scale: float) -> None:
        per_screen_px = (um_per_px or 1) / scale
        longest = min(LONGEST_BAR_PX, self.width() / 4) * per_screen_px
        decade = 10 ** math.floor(math.log10(longest))
        length = max(step * decade for step in (1, 2, 5) if step * decade <= longest)
        text = f"{length / 1000:g} mm" if length >= 1000 else f"{length:g} µm"
        bar_px = length / per_screen_px
        plate = QRectF(8, self.height() - 42, max(bar_px, 60) + 16, 34)
        painter.fillRect(plate, QColor(0, 0, 0, 150))
        painter.setPen(QPen(QColor("white"), 3, c=Qt.PenCapStyle.FlatCap))
        middle = QPointF(plate.center().x(), plate.bottom() - 7)
        painter.drawLine(QLineF(middle - QPointF(bar_px / 2, 0), middle + QPointF(bar_px / 2, 0)))
        painter.drawText(
            plate.translated(QPoint(0, -5)),
            Qt.AlignmentFlag.AlignCenter,
            text if um_per_px else f"{length:g} px",
        )


def _extent(image: Image) -> QRectF:
    return QRectF(-0.5, -0.5, image.shape[1], image.shape[0])


def _draw_worm(painter: QPainter, found: Found, transform: QTransform) -> None:
    painter.setPen(QPen(QColor(AMBER), 1))
    painter.drawRect(transform.mapRect(QRectF(*found.box).translated(-0.5, -0.5)))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(QColor(OUTLINE), 1))  # any wider line is many times slower to draw
    for outline_px in found.outlines_px():
        polygon = create_qpolygonf(len(outline_px))
        ndarray_from_qpolygonf(polygon)[:] = outline_px
        painter.drawPolygon(transform.map(polygon))
