"""Moving the stage, and where it is."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox

from gui.live.plate_map import PlateMap
from gui.widgets.jog_pad import JogPad
from gui.widgets.parts import Card, button, column, label, row
from gui.wording import place_text
from tracker.bench.bench import Bench
from tracker.capture.status import Status


class StagePanel(Card):
    find_asked = Signal()
    origin_asked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.find_worm = button(
            "Find worm", self.find_asked.emit, tip="Follow the outlined worm, or search for one"
        )
        self.origin = button("Go to origin", self.origin_asked.emit)
        self.pad = JogPad()
        self.map = PlateMap()
        self.map.setToolTip(
            "Dashed: the stage's range. Orange: the field of view. Blue: the path. +: the origin."
        )
        self.position = label(style="muted")
        self._close_up = QCheckBox("Zoom the map to the path")
        heading = row(label("Stage", "heading"), None, self.position)
        buttons = row(self.find_worm, self.origin)
        self.fill(column(heading, buttons, self.pad, self.map, self._close_up, grow=self.map))

    def show_status(self, bench: Bench, status: Status) -> None:
        for control in (self.find_worm, self.origin, self.pad):
            control.setEnabled(bench.can_move)
        self.position.setText(place_text(status.stage_um) if bench.can_move else "none")
        self.map.shows_range = not self._close_up.isChecked()
        self.map.show_status(status, bench.session.devices.stage.range_um, bench.rig.calibration)
