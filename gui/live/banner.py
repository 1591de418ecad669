"""What the microscope is doing, and the next step."""

from enum import StrEnum
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from gui.theme import Tone
from gui.widgets.parts import button, column, label, row, set_tone
from gui.wording import for_window
from tracker.bench.bench import IN_DOUBT, Bench
from tracker.bench.run import Phase
from tracker.capture.status import State


class Remedy(StrEnum):
    FIND = "Find worm"
    SET_ORIGIN = "Set origin…"
    CALIBRATE = "Calibrate…"
    RECONNECT = "Reconnect"


class Advice(NamedTuple):
    headline: str
    step: str
    tone: Tone
    remedy: Remedy | None = None


_RETURNS = "Check its cable and power. It reconnects by itself."
ADVICE = {
    State.CAMERA_LOST: Advice("Camera lost", _RETURNS, Tone.BAD),
    State.STAGE_LOST: Advice("Stage lost", _RETURNS, Tone.BAD),
    State.NO_ORIGIN: Advice(
        "The stage has no origin",
        "Move to the place chosen at set-up, then set it.",
        Tone.BAD,
        Remedy.SET_ORIGIN,
    ),
    State.NOT_CALIBRATED: Advice(
        "Calibration needed", "The camera or zoom is new, or has changed.", Tone.BAD, Remedy.CALIBRATE
    ),
    State.HOLDING: Advice(
        "Stage at rest", "Click a worm to follow it, or click the plate to centre that spot.", Tone.PLAIN
    ),
    State.SEARCHING: Advice(
        "Searching for the worm", "The stage is moving. Click the worm if you see it.", Tone.WARNING
    ),
    State.NO_WORM: Advice(
        "Worm lost", "Click the worm if you see it. If not, check the light and focus.", Tone.WARNING
    ),
    State.FOLLOWING: Advice("Following the worm", "The stage keeps it in the middle.", Tone.GOOD),
}
FIXED_CAMERA = {
    State.FOLLOWING: Advice("Worm in view", "Click another worm to take that one instead.", Tone.GOOD),
    State.NO_WORM: Advice("No worm in view", "Move the plate, or check the light and focus.", Tone.WARNING),
}
_UNPLACED = "The recording goes on, without the worm's place on the plate."
WHILE_RECORDING = {
    State.HOLDING: Advice(
        "Stage stopped", "The recording goes on, but the worm is not followed.", Tone.WARNING, Remedy.FIND
    ),
    State.NO_ORIGIN: Advice("The stage has lost its origin", f"{_UNPLACED} Set it afterwards.", Tone.BAD),
    State.NOT_CALIBRATED: Advice("The calibration is wrong", f"{_UNPLACED} Calibrate afterwards.", Tone.BAD),
}


def advise(bench: Bench, state: State) -> Advice:
    if bench.has_failed:
        cause = for_window(bench.events[-1].message) if bench.events else ""
        return Advice("The microscope has stopped", cause, Tone.BAD, Remedy.RECONNECT)
    phase = bench.run.phase if bench.run else None
    if phase is Phase.SETTLING and state in IN_DOUBT:
        return Advice(WHILE_RECORDING[state].headline, "The recording cannot start. Press Cancel.", Tone.BAD)
    if phase in (Phase.SETTLING, Phase.RECORDING) and state in WHILE_RECORDING:
        return WHILE_RECORDING[state]
    return (ADVICE if bench.can_move else ADVICE | FIXED_CAMERA)[state]


class Banner(QFrame):
    remedy_chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.headline, self.step = label(style="headline"), label(wrap=True)
        self.remedy = button("", lambda: self.remedy_chosen.emit(self.remedy.text()), "primary")
        texts = column(self.headline, self.step)
        texts.setSpacing(0)
        layout = row(texts, self.remedy, grow=texts)
        layout.setContentsMargins(10, 5, 8, 5)
        self.setLayout(layout)

    def show_advice(self, advice: Advice) -> None:
        self.headline.setText(advice.headline)
        self.step.setText(advice.step)
        self.remedy.setText(advice.remedy or "")
        self.remedy.setVisible(advice.remedy is not None)
        set_tone(self, advice.tone)
