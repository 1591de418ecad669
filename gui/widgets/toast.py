"""A message that floats over the bottom of the window, so that nothing moves under the pointer."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QWidget

from gui.theme import Tone
from gui.widgets.parts import button, label, row, set_tone

WIDTH_PX = 560
SHOWN_MS = 12_000
LONGEST_TEXT = 800


class Toast(QFrame):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setObjectName("toast")
        self.message = label(wrap=True)
        layout = row(self.message, button("OK", self.hide), grow=self.message)
        layout.setContentsMargins(14, 10, 10, 10)
        self.setLayout(layout)
        self._timer = QTimer(self, singleShot=True, interval=SHOWN_MS)
        self._timer.timeout.connect(self.hide)
        self.hide()

    def tell(self, text: str, tone: Tone = Tone.PLAIN) -> None:
        self.message.setText(text[:LONGEST_TEXT])
        set_tone(self, tone)
        self.resize(WIDTH_PX, self.heightForWidth(WIDTH_PX))
        window = self.window()
        self.move((window.width() - WIDTH_PX) // 2, window.height() - self.height() - 24)
        self.raise_()
        self.show()
        self._timer.start()

    def complain(self, text: str) -> None:
        self.tell(text, Tone.BAD)
