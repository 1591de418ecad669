"""What the wizard's steps have in common."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from drivers.cameras.settings import CameraSettings
from drivers.stages.settings import StageSettings
from gui.jobs import DeviceJobs
from gui.theme import Tone
from gui.widgets.parts import label, say
from tracker.settings.calibration import Calibration
from tracker.settings.rig import Rig

UNKNOWN_RANGE_UM = (-100_000, 100_000)  # until it has been found by jogging, in steps that a person watches


@dataclass
class Draft:
    """What the steps have settled so far. Nothing is written until the last one."""

    path: Path
    camera: CameraSettings | None = None
    stage: StageSettings | None = None
    calibration: Calibration | None = None

    @property
    def rig(self) -> Rig:
        return Rig(camera=self.camera, stage=self.stage, calibration=self.calibration)

    @property
    def has_stage(self) -> bool:
        return self.stage is None or self.stage.driver != "none"


class Step(QWidget):
    changed = Signal()

    name: str
    advice: str
    needs_stage = False
    shows_progress = False

    def __init__(self, draft: Draft, jobs: DeviceJobs) -> None:
        super().__init__()
        self.is_done = False
        self.outcome = label(wrap=True)
        self._draft = draft
        self._jobs = jobs

    def enter(self) -> None:
        """The step has come into view."""

    def leave(self) -> None:
        """Release any device."""

    def stop(self) -> None:
        """Stop any move."""

    def finish(self, then: Callable[[], object]) -> None:
        """Next has been pressed: call `then` to go on."""
        then()

    def _tell(self, text: str, tone: Tone = Tone.PLAIN, *, is_done: bool = False) -> None:
        say(self.outcome, text, tone)
        self.is_done = is_done
        self.setEnabled(True)
        self.changed.emit()

    def _wait(self, text: str) -> None:
        """Until the next message, so that a result always belongs to the settings on show."""
        self._tell(text)
        self.window().setFocus()  # or it would pass to Cancel
        self.setEnabled(False)
        self.changed.emit()

    def _succeed(self, text: str) -> None:
        self._tell(f"✓ {text}", Tone.GOOD, is_done=True)

    def _fail(self, text: str) -> None:
        self._tell(text, Tone.BAD)
