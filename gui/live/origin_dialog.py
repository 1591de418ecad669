"""Asks where the origin is to be."""

from collections.abc import Callable

from PySide6.QtWidgets import QRadioButton, QWidget

from gui.widgets.dialogs import ask


def ask_origin(parent: QWidget, home: Callable[[bool], object]) -> None:
    """`home` is told whether the origin is where the stage stands."""
    here = QRadioButton("Set origin here, where the stage stands")
    here.setChecked(True)
    switches = QRadioButton("Drive to the home switches. Clear the way first.")
    text = "The travel range is measured from the origin, so use the same place as at set-up."
    ask(
        parent, "Set the origin", text, "Set origin", "Cancel", lambda: home(here.isChecked()), here, switches
    )
