"""Labels, buttons and layouts. Every label is made here, so none ever reads its text as markup."""

import html
from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QFocusEvent, QKeyEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QFrame,
    QLabel,
    QLayout,
    QProgressBar,
    QPushButton,
    QScrollArea,
    QWidget,
)

from gui.theme import Tone

Part = QWidget | QLayout | None  # None is a gap that stretches
GAP_PX = 6
PROGRESS_STEPS = 1000


def label(text: str = "", style: str = "", *, wrap: bool = False) -> QLabel:
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setObjectName(style)
    if wrap:
        made.setMinimumWidth(1)  # a long path must not widen the window
    return made


class PathLabel(QLabel):
    """One line, shortened in the middle to fit."""

    def __init__(self, style: str = "muted") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setObjectName(style)
        self.setMinimumWidth(1)

    def show_path(self, path: Path | str) -> None:
        self.setText(str(path))
        self.setToolTip(tooltip(str(path)))

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideMiddle, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


def tooltip(text: str) -> str:
    """Tooltips have no plain mode."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>"


def set_tone(widget: QWidget, tone: Tone) -> None:
    if widget.property("tone") != tone.value:
        widget.setProperty("tone", tone.value)
        widget.style().polish(widget)
        widget.update()


def say(target: QLabel, text: str, tone: Tone = Tone.PLAIN) -> None:
    target.setText(text)
    set_tone(target, tone)


def button(text: str, action: Callable[[], object], style: str = "", tip: str = "") -> QPushButton:
    made = QPushButton(text)
    made.setToolTip(tip)
    made.setObjectName(style)
    made.clicked.connect(lambda: action())
    return made


def check_box(text: str, tip: str) -> QCheckBox:
    made = QCheckBox(text)
    made.setToolTip(tip)
    return made


class Number(QDoubleSpinBox):
    """Shows no needless zeros, and reports a value only once it has been typed in full."""

    def __init__(self, low: float, high: float, unit: str, decimals: int = 2, value: float = 0) -> None:
        super().__init__(decimals=decimals, minimum=low, maximum=high, suffix=f" {unit}" if unit else "")
        self.setValue(value)
        self.setKeyboardTracking(False)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        QTimer.singleShot(0, self, self.selectAll)  # after the click, so that typing replaces words too

    def keyPressEvent(self, event: QKeyEvent) -> None:
        super().keyPressEvent(event)
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.clearFocus()  # or arrow keys meant for the stage would change the number

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling past a field must not change it."""
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()

    def textFromValue(self, value: float) -> str:  # noqa: N802
        text = super().textFromValue(value)
        return text.rstrip("0").rstrip(self.locale().decimalPoint()) if self.decimals() else text


def exposure_field() -> Number:
    field = Number(0.01, 10_000, "ms")
    field.setStepType(Number.StepType.AdaptiveDecimalStepType)
    return field


class Choice(QComboBox):
    """Changes neither by scrolling nor by arrow keys that were meant for the stage."""

    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def hidePopup(self) -> None:  # noqa: N802
        super().hidePopup()
        self.clearFocus()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Progress(QProgressBar):
    def __init__(self) -> None:
        super().__init__(textVisible=False, maximum=PROGRESS_STEPS)

    def show_share(self, share: float | None) -> None:
        """None: there is no telling."""
        self.setMaximum(0 if share is None else PROGRESS_STEPS)
        self.setValue(round(PROGRESS_STEPS * min(max(share or 0, 0), 1)))


def row(*parts: Part, grow: Part = None) -> QBoxLayout:
    return _box(QBoxLayout.Direction.LeftToRight, parts, grow)


def column(*parts: Part, grow: Part = None) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, parts, grow)


def form(fields: Mapping[str, QWidget | QLayout]) -> QFormLayout:
    layout = QFormLayout(fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    layout.setSpacing(GAP_PX)
    for name, field in fields.items():
        layout.addRow(name, field)
    return layout


def holder(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


class Card(QFrame):
    def __init__(self, layout: QLayout | None = None) -> None:
        super().__init__()
        self.setObjectName("card")
        if layout:
            self.fill(layout)

    def fill(self, layout: QLayout, margin_px: int = 10) -> None:
        layout.setContentsMargins(margin_px, margin_px, margin_px, margin_px)
        self.setLayout(layout)


class Scrolling(QScrollArea):
    """Scrolls only up and down, on a screen too low for it."""

    def __init__(self, layout: QLayout) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self._content = holder(layout)
        self._content.setObjectName("scrolled")
        self.setWidget(self._content)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def minimumSizeHint(self) -> QSize:  # noqa: N802
        bar_px = self.verticalScrollBar().sizeHint().width()
        return QSize(self._content.minimumSizeHint().width() + bar_px, 60)


def centred(widget: QWidget, width_px: int) -> QBoxLayout:
    widget.setFixedWidth(width_px)
    return column(None, row(None, widget, None), None)


def _box(direction: QBoxLayout.Direction, parts: tuple[Part, ...], grow: Part) -> QBoxLayout:
    layout = QBoxLayout(direction)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(GAP_PX)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part, part is grow)
        else:
            layout.addWidget(part, part is grow)
    return layout
