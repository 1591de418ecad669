"""Lists the ports, and tests the stage without moving it."""

from typing import Any, get_args

from PySide6.QtWidgets import QComboBox

from drivers.errors import InputError
from drivers.stages.settings import StageSettings
from gui.jobs import Jobs
from gui.setup.step import UNKNOWN_RANGE_UM, Draft, Step
from gui.widgets.parts import Number, button, column, form, holder, row
from tracker.bench.survey import Port, StageTest, check_stage, list_ports
from tracker.settings.checking import checked

NAMES = {
    "smc1n": "Parker Compumotor (SMC-1N, X language)",
    "sim": "Simulated stage, for practice",
    "none": "No stage: the camera is fixed",
}
UNWIRED = ("sim", "none")


class StageStep(Step):
    name = "Stage"
    advice = "Switch the controller on, choose its port and test it. The test does not move the stage."

    def __init__(self, draft: Draft, jobs: Jobs) -> None:
        super().__init__(draft, jobs)
        self.driver, self.port = QComboBox(), QComboBox(editable=True)
        for driver in get_args(StageSettings.model_fields["driver"].annotation):
            self.driver.addItem(NAMES.get(driver, driver), driver)
        self.baud = Number(300, 1_000_000, "baud", 0, StageSettings.model_fields["baud"].default)
        self.um_per_step = Number(0, 1000, "µm", 6)
        self.um_per_step.setSpecialValueText("see the stage's manual")
        self.um_per_step.setToolTip("The screw's pitch in µm, divided by the motor's steps per turn")
        self.test = button("Test stage", self._test)
        ports = row(self.port, button("Look again", self._look), grow=self.port)
        self._fields = form(
            {
                "Controller": self.driver,
                "Port": ports,
                "Speed of the line": self.baud,
                "Travel per step": self.um_per_step,
            }
        )
        fields = holder(self._fields)
        self._fields.setContentsMargins(0, 0, 0, 0)
        fields.setMaximumWidth(560)
        self.setLayout(column(fields, row(self.test, None), self.outcome, None))
        for signal in (
            self.driver.currentIndexChanged,
            self.port.currentTextChanged,
            self.baud.valueChanged,
            self.um_per_step.valueChanged,
        ):
            signal.connect(self._start_over)

    def enter(self) -> None:
        if not self.port.count() and not self.port.currentText():
            self._look()

    def _look(self) -> None:
        self._jobs.run(list_ports, self._show_ports, self._fail)

    def _show_ports(self, ports: list[Port]) -> None:
        typed = self.port.currentText()
        self.port.clear()
        for port in ports:
            self.port.addItem(f"{port.name}: {port.description}", port.name)
        if typed:
            self.port.setCurrentText(typed)
        if field := self.port.lineEdit():
            field.setPlaceholderText("" if ports else "none found: check the cable, or type its name")

    def _start_over(self) -> None:
        is_wired = self.driver.currentData() not in UNWIRED
        for index in range(1, self._fields.rowCount()):
            self._fields.setRowVisible(index, is_wired)
        self.test.setVisible(self.driver.currentData() != "none")
        self._draft.calibration = None
        self._draft.stage = StageSettings(driver="none") if self.driver.currentData() == "none" else None
        self._tell("", is_done=self._draft.stage is not None)

    def _settings(self) -> StageSettings:
        values: dict[str, Any] = {"driver": self.driver.currentData()}
        if values["driver"] not in UNWIRED:
            typed = self.port.currentText()
            port = self.port.itemData(self.port.findText(typed)) or typed
            if not port.strip() or not self.um_per_step.value():
                raise InputError("Fill in the port and the travel per step first.")
            values |= {
                "port": port,
                "baud": round(self.baud.value()),
                "um_per_step": self.um_per_step.value(),
            }
            values |= {"x_range_um": UNKNOWN_RANGE_UM, "y_range_um": UNKNOWN_RANGE_UM}
        return checked(StageSettings, values, "The stage")

    def _test(self) -> None:
        try:
            self._draft.stage = settings = self._settings()
        except InputError as error:
            self._fail(str(error))
            return
        self._wait("Testing the stage…")
        self._jobs.run(lambda: check_stage(settings), self._show_test, self._fail)

    def _show_test(self, test: StageTest) -> None:
        self._succeed(f"The stage answers, in {1000 * test.reply_s:.0f} ms.")
