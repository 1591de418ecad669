"""Questions. None is modal, since that would put Stop out of reach."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDialog, QFileDialog, QLineEdit, QWidget

from gui.widgets.parts import button, column, label, row


class Question(QDialog):
    """Enter and Esc both decline."""

    def __init__(self, parent: QWidget, title: str, text: str, yes: str, no: str, *fields: QWidget) -> None:
        super().__init__(parent.window())
        self.setWindowTitle("wormtrack")
        self.yes, self.no = button(yes, self.accept), button(no, self.reject)
        self.no.setDefault(True)
        parts = label(title, "headline", wrap=True), label(text, wrap=True), *fields
        layout = column(*parts, None, row(None, self.yes, self.no))
        layout.setContentsMargins(18, 16, 18, 14)
        layout.setSpacing(10)
        self.setLayout(layout)
        self.setFixedWidth(440)


def ask(
    parent: QWidget, title: str, text: str, yes: str, no: str, then: Callable[[], object], *fields: QWidget
) -> Question:
    question = Question(parent, title, text, yes, no, *fields)
    question.accepted.connect(lambda: then())
    _show(question, parent)
    return question


def ask_text(
    parent: QWidget, title: str, text: str, yes: str, choices: Sequence[str], then: Callable[[str], object]
) -> None:
    answer = QComboBox()
    answer.addItems(choices)
    answer.setLineEdit(line := QLineEdit())
    line.clear()
    ask_to_fill_in(parent, title, text, yes, lambda: then(answer.currentText()), answer, line)
    answer.setFocus()


def ask_to_fill_in(
    parent: QWidget,
    title: str,
    text: str,
    yes: str,
    then: Callable[[], object],
    fields: QWidget,
    needed: QLineEdit,
) -> None:
    """Here Enter agrees, once the needed field has some text."""
    question = ask(parent, title, text, yes, "Cancel", then, fields)
    question.yes.setDefault(True)
    needed.textChanged.connect(lambda typed: question.yes.setEnabled(bool(typed.strip())))
    question.yes.setEnabled(bool(needed.text().strip()))


def choose_file(parent: QWidget, title: str, start: Path, kind: str, then: Callable[[Path], object]) -> None:
    dialog = _chooser(parent, title, start, kind, then)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    _show(dialog, parent)


def choose_folder(parent: QWidget, title: str, start: Path, then: Callable[[Path], object]) -> None:
    dialog = _chooser(parent, title, start, "", then)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    _show(dialog, parent)


def choose_new_file(parent: QWidget, title: str, start: Path, then: Callable[[Path], object]) -> None:
    """Whoever writes the file deals with one that exists."""
    dialog = _chooser(parent, title, start.parent, f"*{start.suffix}", then)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
    dialog.setDefaultSuffix(start.suffix)
    dialog.selectFile(start.name)
    _show(dialog, parent)


def dismiss(widget: QWidget) -> None:
    for dialog in widget.window().findChildren(QDialog):
        dialog.reject()


def _chooser(
    parent: QWidget, title: str, folder: Path, kind: str, then: Callable[[Path], object]
) -> QFileDialog:
    dialog = QFileDialog(parent.window(), title, str(folder), kind)
    dialog.fileSelected.connect(lambda name: then(Path(name)))
    return dialog


def _show(dialog: QDialog, parent: QWidget) -> None:
    for earlier in parent.window().findChildren(QDialog):
        if earlier is not dialog:
            earlier.reject()
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.show()
