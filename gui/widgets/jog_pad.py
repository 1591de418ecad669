"""Four arrows and a step size, worked by mouse or by the arrow keys."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import (
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QButtonGroup,
    QComboBox,
    QGridLayout,
    QLineEdit,
    QPlainTextEdit,
    QRadioButton,
    QToolButton,
    QWidget,
)

from drivers.geometry import Vector
from gui.widgets.parts import column, row

STEPS_UM = {"1 mm": 1000, "200 µm": 200, "20 µm": 20}
ARROWS = {
    "up": (Qt.ArrowType.UpArrow, Qt.Key.Key_Up, Vector(0, -1)),
    "left": (Qt.ArrowType.LeftArrow, Qt.Key.Key_Left, Vector(-1, 0)),
    "right": (Qt.ArrowType.RightArrow, Qt.Key.Key_Right, Vector(1, 0)),
    "down": (Qt.ArrowType.DownArrow, Qt.Key.Key_Down, Vector(0, 1)),
}
USES_ARROWS = QLineEdit | QPlainTextEdit | QAbstractSpinBox | QComboBox | QAbstractItemView | QAbstractSlider


class JogPad(QWidget):
    nudged = Signal(Vector, float)  # the direction, and the step in µm

    def __init__(self) -> None:
        super().__init__()
        self.arrows: dict[str, QToolButton] = {}
        self._keys = []
        grid = QGridLayout()
        grid.setSpacing(2)
        for name, (arrow_type, key, direction) in ARROWS.items():
            arrow = self.arrows[name] = QToolButton(arrowType=arrow_type)
            arrow.setObjectName("pad")
            arrow.setToolTip(f"Move the view {name} (arrow key)")
            arrow.setAccessibleName(f"Move {name}")
            arrow.setFixedSize(38, 30)
            arrow.setAutoRepeat(True)
            arrow.setAutoRepeatInterval(200)
            arrow.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
            arrow.clicked.connect(partial(self._nudge, direction))
            grid.addWidget(arrow, 0 if name == "up" else 1, round(direction.x) + 1)
            self._keys.append(QShortcut(key, self, partial(self._nudge, direction)))
        self._steps = QButtonGroup(self)
        for text, step_um in STEPS_UM.items():
            self._steps.addButton(QRadioButton(text, self), step_um)
        self._steps.button(200).setChecked(True)
        steps = column(*self._steps.buttons())
        steps.setSpacing(0)
        self.setLayout(row(grid, None, steps))
        if isinstance(app := QApplication.instance(), QApplication):
            app.focusChanged.connect(self._yield_keys)

    def _nudge(self, direction: Vector, *checked: bool) -> None:
        self.nudged.emit(direction, self._steps.checkedId())

    def _yield_keys(self, earlier: QWidget | None, focused: QWidget | None) -> None:
        for key in self._keys:
            key.setEnabled(not isinstance(focused, USES_ARROWS))
