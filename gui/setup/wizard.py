"""Leads through steps, inside the main window, so that Stop stays where it always is."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from drivers.cameras.settings import CameraSettings
from gui.jobs import DeviceJobs
from gui.setup.calibrate_step import CalibrateStep
from gui.setup.camera_step import CameraStep
from gui.setup.range_step import RangeStep
from gui.setup.save_step import SaveStep
from gui.setup.stage_step import StageStep
from gui.setup.step import Draft, Step
from gui.widgets.parts import Card, Progress, Scrolling, button, column, label, row


def set_up_steps(draft: Draft, jobs: DeviceJobs, camera_sources: Sequence[CameraSettings]) -> list[Step]:
    later = (StageStep, RangeStep, CalibrateStep, SaveStep)
    return [CameraStep(draft, jobs, camera_sources), *(step(draft, jobs) for step in later)]


class Wizard(QWidget):
    finished = Signal()
    cancelled = Signal()

    def __init__(self, draft: Draft, steps: Sequence[Step]) -> None:
        super().__init__()
        self.draft, self.step = draft, steps[0]
        self._all_steps = steps
        self._stack = QStackedWidget()
        self._title, self._advice = label(style="title"), label(wrap=True)
        self._place, self._busy = label(style="muted"), Progress()
        self._busy.show_share(None)
        self.back = button("Back", lambda: self._go(-1))
        self.next = button("Next", lambda: self.step.finish(lambda: self._go(1)), "primary")
        self.cancel = button("Cancel", self.cancelled.emit)
        for step in steps:
            self._stack.addWidget(step)
            step.changed.connect(self._refresh)
        body = Scrolling(column(self._stack))
        buttons = row(self.cancel, None, self._busy, None, self.back, self.next)
        content = column(row(self._title, None, self._place), self._advice, body, buttons, grow=body)
        content.setSpacing(12)
        card = Card()
        card.fill(content, 20)
        card.setMaximumSize(1000, 720)
        middle = row(None, card, None)
        middle.setStretch(1, 100)
        layout = column(None, middle, None)
        layout.setStretch(1, 100)
        layout.setContentsMargins(12, 12, 12, 12)
        self.setLayout(layout)
        self._enter(steps[0])

    @property
    def _steps(self) -> list[Step]:
        return [step for step in self._all_steps if self.draft.has_stage or not step.needs_stage]

    def _go(self, by: int) -> None:
        index = self._steps.index(self.step) + by
        self.step.leave()
        if index == len(self._steps):
            self.finished.emit()
        else:
            self._enter(self._steps[index])

    def _enter(self, step: Step) -> None:
        self.step = step
        self._stack.setCurrentWidget(step)
        self._title.setText(step.name)
        self._advice.setText(step.advice)
        step.enter()
        self._refresh()

    def _refresh(self) -> None:
        index, count, is_idle = self._steps.index(self.step), len(self._steps), self.step.isEnabled()
        self._place.setText(f"Step {index + 1} of {count}" if count > 1 else "")
        self._busy.setVisible(not is_idle and not self.step.shows_progress)
        self.back.setVisible(index > 0)
        self.back.setEnabled(is_idle)
        self.next.setText("Finish" if index == count - 1 else "Next")
        self.next.setEnabled(self.step.is_done)
