"""Lists the ports, and tests the stage without moving it."""

from pathlib import Path
from typing import Any, get_args

from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from drivers.errors import InputError
from drivers.stages.settings import NEEDED_KEYS, StageSettings
from gui.jobs import DeviceJobs
from gui.setup.step import UNKNOWN_RANGE_UM, Draft, Step
from gui.widgets.dialogs import choose_file
from gui.widgets.parts import Number, button, column, form, holder, row
from tracker.bench.survey import Port, StageTest, check_stage, list_ports
from tracker.settings.checking import checked

NAMES = {
    "smc1n": "Parker Compumotor (SMC-1N, X language)",
    "zaber": "Zaber",
    "grbl": "GRBL",
    "micromanager": "Any stage, through Micro-Manager",
    "sim": "Simulated stage, for practice",
    "none": "No stage: the camera is fixed",
}
LABELS = {"port": "Port", "baud": "Line speed", "um_per_step": "Travel per step", "config": "Configuration"}


class StageStep(Step):
    name = "Stage"
    advice = "Switch the controller on, choose its port and test it. The test sends no move."

    def __init__(self, draft: Draft, jobs: DeviceJobs) -> None:
        super().__init__(draft, jobs)
        self.driver, self.port, self.config = QComboBox(), QComboBox(editable=True), QLineEdit()
        for driver in get_args(StageSettings.model_fields["driver"].annotation):
            self.driver.addItem(NAMES.get(driver, driver), driver)
        self.baud = Number(0, 1_000_000, "baud", 0)
        self.baud.setSpecialValueText("the controller's usual")
        self.um_per_step = Number(0, 1000, "µm", 6)
        self.um_per_step.setSpecialValueText("see the stage's manual")
        self.um_per_step.setToolTip("The screw's pitch in µm, divided by the motor's steps per turn")
        self.test = button("Test stage", self._test)
        self._rows: dict[str, QWidget] = {
            "port": holder(row(self.port, button("Look again", self._look), grow=self.port)),
            "baud": self.baud,
            "um_per_step": self.um_per_step,
            "config": holder(row(self.config, button("Choose…", self._choose_config))),
        }
        self._form = form(
            {"Controller": self.driver} | {LABELS[key]: field for key, field in self._rows.items()}
        )
        fields = holder(column(self._form))
        fields.setMaximumWidth(560)
        self.setLayout(column(fields, row(self.test, None), self.outcome, None))
        self.driver.currentIndexChanged.connect(self._start_over)
        self.port.currentTextChanged.connect(self._start_over)
        for field in (self.baud, self.um_per_step, self.config):
            field.textChanged.connect(self._start_over)
        self._start_over()

    def enter(self) -> None:
        if (camera := self._draft.camera) and camera.config and not self.config.text():
            self.config.setText(str(camera.config))
        if not self.port.currentText():
            self._look()

    @property
    def _needed(self) -> tuple[str, ...]:
        return NEEDED_KEYS.get(self.driver.currentData(), ())

    def _look(self) -> None:
        self._wait("Looking for ports…")
        self._jobs.run(list_ports, self._show_ports, self._fail)

    def _show_ports(self, ports: list[Port]) -> None:
        typed = self.port.currentText()
        self.port.clear()
        for port in ports:
            self.port.addItem(f"{port.name}: {port.description}".removesuffix(": n/a"), port.name)
        if typed:
            self.port.setCurrentText(typed)
        if field := self.port.lineEdit():
            field.setPlaceholderText("" if ports else "none found: check the cable, or type its name")
        self._start_over()

    def _choose_config(self) -> None:
        kind = "Micro-Manager configurations (*.cfg)"
        choose_file(
            self, "The stage's configuration", Path.home(), kind, lambda path: self.config.setText(str(path))
        )

    def _start_over(self) -> None:
        for key, field in self._rows.items():
            self._form.setRowVisible(field, ("port" if key == "baud" else key) in self._needed)
        is_fixed = self.driver.currentData() == "none"
        self.test.setVisible(not is_fixed)
        self._draft.calibration = None
        self._draft.stage = StageSettings(driver="none") if is_fixed else None
        self._tell("", is_done=is_fixed)

    def _settings(self) -> StageSettings:
        port = self.port.currentText()
        typed: dict[str, Any] = {
            "port": self.port.itemData(self.port.findText(port)) or port.strip(),
            "um_per_step": self.um_per_step.value(),
            "config": self.config.text().strip(),
            "x_range_um": UNKNOWN_RANGE_UM,
            "y_range_um": UNKNOWN_RANGE_UM,
        }
        if missing := [LABELS[key].lower() for key in self._needed if not typed[key]]:
            raise InputError(f"Fill in the {' and the '.join(missing)} first.")
        values = {"driver": self.driver.currentData()} | {key: typed[key] for key in self._needed}
        if "port" in values and self.baud.value():
            values["baud"] = round(self.baud.value())
        return checked(StageSettings, values, "The stage")

    def _test(self) -> None:
        try:
            self._draft.stage = settings = self._settings()
        except InputError as error:
            self._fail(str(error))
            return
        self._wait("Testing the stage…")
        self._jobs.run(lambda: check_stage(settings, self._jobs.port), self._show_test, self._fail)

    def _show_test(self, test: StageTest) -> None:
        self._succeed(f"The stage answers, in {1000 * test.reply_s:.0f} ms.")
