"""The fields that describe a worm: for the next recording, or for correcting one."""

from typing import get_args

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from gui.widgets.parts import Choice
from gui.wording import detail_name
from tracker.settings.plan import Experiment

type Details = dict[str, str]  # by the field names of Experiment

HINTS = {
    "strain": "such as N2",
    "worm_id": "",
    "age": "such as day 1 adult",
    "food": "such as OP50",
    "operator": "",
}


class DetailFields:
    def __init__(self) -> None:
        self.texts = {key: QLineEdit(placeholderText=hint, maxLength=200) for key, hint in HINTS.items()}
        self.side = Choice()
        self.side.addItems(get_args(Experiment.model_fields["ventral_side"].annotation))
        self.side.setCurrentText("unknown")
        self.notes = QPlainTextEdit(tabChangesFocus=True)
        self.notes.setFixedHeight(46)
        fields: dict[str, QWidget] = {**self.texts, "ventral_side": self.side, "notes": self.notes}
        self.rows = {detail_name(key): field for key, field in fields.items()}

    def read(self) -> Details:
        texts = {key: field.text().strip() for key, field in self.texts.items()}
        return texts | {"ventral_side": self.side.currentText(), "notes": self.notes.toPlainText()}

    def show(self, details: Details) -> None:
        """Fields that are not named stay as they are."""
        for key in details.keys() & self.texts.keys():
            self.texts[key].setText(details[key])
        if "ventral_side" in details:
            self.side.setCurrentText(details["ventral_side"])
        if "notes" in details:
            self.notes.setPlainText(details["notes"])
