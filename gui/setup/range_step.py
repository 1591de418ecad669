"""Sets the origin and the travel range, with a live picture to steer by."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QGridLayout

from drivers.errors import InputError
from drivers.geometry import Vector
from gui.connection import Connection
from gui.jobs import DeviceJobs
from gui.setup.step import UNKNOWN_RANGE_UM, Draft, Step
from gui.widgets.dialogs import ask
from gui.widgets.jog_pad import JogPad
from gui.widgets.parts import Number, button, column, exposure_field, form, holder, label, row
from gui.widgets.picture_view import Picture, PictureView
from gui.wording import place_text
from tracker.bench.bench import Bench
from tracker.capture.status import State
from tracker.settings.checking import changed

FRAME_MS = 40
ENDS = (("x", "from"), ("x", "to"), ("y", "from"), ("y", "to"))


class RangeStep(Step):
    name = "Origin and range"
    advice = (
        "Put a plate on the stage, and focus. Move to its middle and set the origin: the stage returns there "
        "after each worm. Then type how far the stage may go from there, or move to each end and press Here."
    )
    needs_stage = True

    def __init__(self, draft: Draft, jobs: DeviceJobs) -> None:
        super().__init__(draft, jobs)
        self.connection = Connection(jobs, self)
        self.connection.opened.connect(self._begin)
        self.connection.failed.connect(self._fail)
        self.preview, self.pad, self.position = PictureView(), JogPad(), label(style="muted")
        self.pad.nudged.connect(self._nudge)
        self.exposure = exposure_field()
        self.exposure.editingFinished.connect(self._expose)
        self.here = button("Set origin here", partial(self._home, True))
        self.switches = button(
            "Drive to switches…", self._ask_to_drive, tip="Put the origin at the home switches"
        )
        self._taken: set[tuple[str, str]] = set()  # ends that were measured from the present origin
        self.ends = {
            end: Number(UNKNOWN_RANGE_UM[0] / 1000, UNKNOWN_RANGE_UM[1] / 1000, "mm") for end in ENDS
        }
        grid = QGridLayout()
        for index, ((axis, side), end_mm) in enumerate(self.ends.items()):
            end_mm.valueChanged.connect(self._check)
            grid.addWidget(label(f"{axis} {side}"), index, 0)
            grid.addWidget(end_mm, index, 1)
            grid.addWidget(button("Here", partial(self._take_end, axis, side)), index, 2)
        grid.setColumnStretch(1, 1)
        parts = (
            form({"Exposure": self.exposure}),
            self.pad,
            self.position,
            row(self.here, self.switches),
            grid,
            button("Go to origin", self._go_to_origin),
        )
        self._controls = holder(column(*parts, None))
        body = row(self._controls, self.preview, grow=self.preview)
        body.setSpacing(16)
        self.setLayout(column(body, self.outcome, grow=body))
        self._has_origin = False
        self._timer = QTimer(self, interval=FRAME_MS)
        self._timer.timeout.connect(self._show)

    def enter(self) -> None:
        self._controls.setEnabled(False)
        self._has_origin = False
        self._tell("Connecting…")
        if stage := self._draft.stage:
            unbounded = changed(stage, x_range_um=UNKNOWN_RANGE_UM, y_range_um=UNKNOWN_RANGE_UM)
            self.connection.open(changed(self._draft.rig, stage=unbounded))

    def leave(self) -> None:
        self._timer.stop()
        self.connection.close()

    def stop(self) -> None:
        self.connection.stop()

    def _begin(self, bench: Bench) -> None:
        self._controls.setEnabled(True)
        self.exposure.setValue(1000 * bench.session.status().camera.exposure_s)
        self.preview.setFocus()
        self._timer.start()
        self._check()

    def _show(self) -> None:
        if bench := self.connection.bench:
            status = bench.session.status()
            is_lost = status.state in (State.STAGE_LOST, State.CAMERA_LOST)
            self.position.setText(
                f"{status.state.capitalize()}. Check its cable." if is_lost else place_text(status.stage_um)
            )
            if status.shot:
                self.preview.show_picture(
                    Picture(status.shot.frame.image, (0, 2**status.camera.bit_depth - 1))
                )
            if self._has_origin != bench.session.devices.stage.has_origin:
                self._has_origin = not self._has_origin
                self._check()

    def _nudge(self, direction: Vector, step_um: float) -> None:
        if bench := self.connection.bench:
            self._jobs.order(lambda: bench.nudge(direction, step_um))

    def _go_to_origin(self) -> None:
        if bench := self.connection.bench:
            self._jobs.order(bench.go_to_origin)

    def _ask_to_drive(self) -> None:
        text = (
            "The stage travels all the way to its switches, and the origin is set there. Clear its way first."
        )
        ask(self, "Drive to the home switches?", text, "Drive", "Cancel", partial(self._home, False))

    def _home(self, here: bool) -> None:
        if bench := self.connection.bench:
            self._jobs.order(lambda: bench.set_origin(here=here), self._forget_taken_ends)

    def _forget_taken_ends(self, _: None) -> None:
        while self._taken:
            self.ends[self._taken.pop()].setValue(0)

    def _expose(self) -> None:
        exposure_ms = self.exposure.value()

        def keep(_: None) -> None:
            self._draft.camera = self._draft.camera and changed(self._draft.camera, exposure_ms=exposure_ms)

        if bench := self.connection.bench:
            self._jobs.order(lambda: bench.session.adjust_camera(exposure_ms), keep)

    def _take_end(self, axis: str, side: str) -> None:
        if bench := self.connection.bench:
            self._taken.add((axis, side))
            self.ends[axis, side].setValue(getattr(bench.session.status().stage_um, axis) / 1000)

    def _check(self) -> None:
        x_um, y_um = (
            sorted(round(1000 * self.ends[axis, side].value()) for side in ("from", "to")) for axis in "xy"
        )
        if not self._has_origin or self._draft.stage is None:
            self._tell("Set the origin first.")
            return
        try:
            self._draft.stage = changed(self._draft.stage, x_range_um=x_um, y_range_um=y_um)
        except InputError:
            self._tell("The stage has an origin. Now give both ends of x and of y, such as −20 and 20 mm.")
        else:
            self._succeed(
                f"The stage may travel {(x_um[1] - x_um[0]) / 1000:g} × {(y_um[1] - y_um[0]) / 1000:g} mm. "
                "Go to the origin before you press Next."
            )
