"""A page with one message and the ways on from it: a welcome, a wait or a failure."""

from collections.abc import Callable, Mapping

from PySide6.QtWidgets import QPushButton, QWidget

from gui.theme import Tone
from gui.widgets.parts import Card, Progress, button, centred, column, label, row, say

type Choices = Mapping[str, Callable[[], object]]  # the first is the usual one


class Notice(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.title, self.text = label(style="title", wrap=True), label(wrap=True)
        self.buttons: dict[str, QPushButton] = {}
        self._progress, self._row = Progress(), row(None)
        layout = column(self.title, self.text, self._progress, self._row)
        layout.setSpacing(18)
        card = Card()
        card.fill(layout, 32)
        self.setLayout(centred(card, 620))

    def show_choice(self, title: str, text: str, choices: Choices, tone: Tone = Tone.PLAIN) -> None:
        say(self.title, title, tone)
        self.text.setText(text)
        self._progress.hide()
        for old in self.buttons.values():
            old.hide()
            old.deleteLater()
        self.buttons = {name: button(name, action) for name, action in choices.items()}
        for index, new in enumerate(self.buttons.values()):
            new.setObjectName("primary" if index == 0 and new.text() != "Cancel" else "")
            new.setMinimumHeight(36)
            self._row.insertWidget(index, new)

    def show_trouble(self, title: str, text: str, choices: Choices) -> None:
        self.show_choice(title, text, choices, Tone.BAD)

    def show_waiting(self, title: str, text: str, cancel: Callable[[], object]) -> None:
        self.show_choice(title, text, {"Cancel": cancel})
        self._progress.show_share(None)
        self._progress.show()
