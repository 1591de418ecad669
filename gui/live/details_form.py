"""Which worm this is, and how to record it."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLayout, QWidget

from gui.preferences import Preferences
from gui.widgets.detail_fields import DetailFields, Details
from gui.widgets.dialogs import choose_folder
from gui.widgets.parts import Card, Number, PathLabel, button, column, form, label, row
from tracker.bench.worm_ids import next_worm_id
from tracker.settings.checking import checked
from tracker.settings.plan import DEFAULT_DURATION_S, DEFAULT_RATE_HZ, Plan

REMEMBERED = ("strain", "age", "food", "operator")


class DetailsForm(Card):
    folder_changed = Signal()

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self._preferences = preferences
        self.folder = Path(preferences.get("folder", str(preferences.documents)))
        self.fields = DetailFields()
        self.fields.show({key: preferences.get(key, "") for key in REMEMBERED} | {"worm_id": next_worm_id()})
        self.fields.texts["worm_id"].setPlaceholderText("made for you")
        for field in self.fields.texts.values():
            field.returnPressed.connect(field.clearFocus)  # which gives the arrow keys back to the stage
        self.numbers = {
            "duration_min": Number(0.01, 43_200, "min", value=DEFAULT_DURATION_S / 60),
            "rate_hz": Number(0.01, 5000, "frames/s", value=DEFAULT_RATE_HZ),
            "settle_min": Number(0, 600, "min"),
        }
        for key, number in self.numbers.items():
            number.setValue(preferences.get(key, number.value()))
        self.numbers["settle_min"].setSpecialValueText("no wait")
        self.numbers["settle_min"].setToolTip(
            "Follow the worm this long first. The published method waits 5 min."
        )
        self._folder_label = PathLabel()
        self._folder_label.show_path(self.folder)
        change = button("…", self._choose_folder, tip="Choose another folder")
        fields: dict[str, QWidget | QLayout] = {
            **self.fields.rows,
            "Duration": self.numbers["duration_min"],
            "Rate": self.numbers["rate_hz"],
            "Settle first": self.numbers["settle_min"],
            "Save in": row(self._folder_label, change, grow=self._folder_label),
        }
        self._heading = label(style="heading")
        self.fill(column(self._heading, form(fields), None))
        self.show_use(is_busy=False, has_verdict=False)

    def show_use(self, *, is_busy: bool, has_verdict: bool) -> None:
        self.setEnabled(not is_busy)
        self._heading.setText("For the next recording" if has_verdict else "Worm and recording")

    @property
    def settle_s(self) -> float:
        return 60 * self.numbers["settle_min"].value()

    def plan(self) -> Plan:
        if not self.fields.read()["worm_id"]:
            self.fields.show({"worm_id": next_worm_id()})
        duration_s, rate_hz = 60 * self.numbers["duration_min"].value(), self.numbers["rate_hz"].value()
        values = {"duration_s": duration_s, "rate_hz": rate_hz, "experiment": self.fields.read()}
        return checked(Plan, values, "The details")

    def advance(self, recorded_id: str) -> None:
        """An id that has been typed for the next worm already stays."""
        if self.fields.read()["worm_id"] == recorded_id:
            self.fields.show({"worm_id": next_worm_id(recorded_id)})
        self.fields.show({"ventral_side": "unknown"})  # each worm lies as it pleases

    def correct(self, old: Details, new: Details, *, is_same_worm: bool) -> None:
        """What has been typed since stays, and notes on one recording pass to no other."""
        shared = {*REMEMBERED, "worm_id", "ventral_side"} if is_same_worm else set(REMEMBERED)
        typed = self.fields.read()
        self.fields.show({key: new[key] for key in shared & new.keys() if typed[key] == old[key]})

    def set_folder(self, folder: Path) -> None:
        self.folder = folder
        self._folder_label.show_path(folder)
        self._preferences.set("folder", str(folder))
        self.folder_changed.emit()

    def remember(self) -> None:
        for key in REMEMBERED:
            self._preferences.set(key, self.fields.texts[key].text())
        for key, number in self.numbers.items():
            self._preferences.set(key, number.value())

    def _choose_folder(self) -> None:
        choose_folder(self, "Save recordings in", self.folder, self.set_folder)
