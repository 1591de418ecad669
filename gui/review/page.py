"""Opens a recording and plays its crops beside the path and the speed."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget

from drivers.errors import WormtrackError
from gui.amending import EDIT, Amending, reject_text
from gui.jobs import Jobs
from gui.review.charts import PathChart, Timeline
from gui.review.export import Exporter
from gui.review.facts import Facts
from gui.review.midline import MidlineSwitch, MidlineView
from gui.review.transport import Transport
from gui.widgets.detail_fields import Details
from gui.widgets.notice import Notice
from gui.widgets.parts import GAP_PX, Card, PathLabel, Scrolling, button, column, holder, row
from gui.widgets.picture_view import Picture
from tracker.bench.review.playback import Playback


class ReviewPage(QStackedWidget):
    open_asked = Signal()

    def __init__(self, files: Jobs, exports: Jobs, amending: Amending) -> None:
        super().__init__()
        self.playback: Playback | None = None
        self._files = files
        self._wanted: Path | None = None
        self.notice, self.name = Notice(), PathLabel("headline")
        self.picture, self.path, self.timeline = MidlineView(), PathChart(), Timeline()
        self.transport, self.facts, self.midline = Transport(), Facts(), MidlineSwitch(self.picture)
        self.exporter = Exporter(exports, self._video_options)
        self._amending = amending
        self.reject = button("", self._reject)
        self.transport.moved.connect(self._show_frame)
        self.timeline.picked.connect(self.transport.seek)
        self.facts.picked.connect(self.transport.seek)
        amending.rejection_changed.connect(self._show_rejection)
        amending.corrected.connect(self._show_correction)
        self._lay_out()
        self._show_what_is_open()

    def open(self, path: Path) -> None:
        def complain(message: str) -> None:
            if path == self._wanted:
                choices = {"Open another…": self.open_asked.emit, "Back": self._show_what_is_open}
                self.notice.show_trouble("This file cannot be reviewed", message, choices)

        self._wanted = path
        self.notice.show_waiting("Opening the recording…", path.name, self._show_what_is_open)
        self.setCurrentWidget(self.notice)
        self._files.run(lambda: Playback(path), self._load, complain)

    def shut_down(self) -> None:
        self.transport.pause()
        self.exporter.give_up()
        self.midline.shut_down()
        if self.playback:
            self.playback.close()

    def _lay_out(self) -> None:
        actions = button(EDIT, self._edit), self.reject, self.exporter, button("Open…", self.open_asked.emit)
        bar = row(self.name, *actions, grow=self.name)
        pictures = row(column(self.picture, self.midline, grow=self.picture), Card(column(self.path)))
        pictures.setStretch(0, 1)
        pictures.setStretch(1, 1)
        main = column(pictures, Card(column(self.timeline, self.transport, grow=self.timeline)))
        main.setStretch(0, 2)
        main.setStretch(1, 1)
        side = Scrolling(column(self.facts))
        side.setMaximumWidth(310)
        body = row(main, side)
        body.setStretch(0, 3)
        body.setStretch(1, 1)
        layout = column(bar, body, grow=body)
        layout.setContentsMargins(GAP_PX, GAP_PX, GAP_PX, GAP_PX)
        self._player = holder(layout)
        self.addWidget(self.notice)
        self.addWidget(self._player)

    def _show_what_is_open(self) -> None:
        self._wanted = None
        text = "Drop a recording anywhere on this window, or double-click one in today's list."
        self.notice.show_choice("Review a recording", text, {"Open a recording…": self.open_asked.emit})
        self.setCurrentWidget(self._player if self.playback else self.notice)

    def _load(self, playback: Playback) -> None:
        path = playback.recording.path
        if path != self._wanted:
            playback.close()
            return
        if self.playback:
            self.playback.close()
        self.playback, self.exporter.source = playback, path
        self.exporter.has_scale = playback.um_per_px is not None
        self.name.show_path(path.name)
        self.picture.show_picture(None, "This recording has no frames")
        self.picture.fit()
        self._show_what_is_open()
        for part in (self.midline, self.facts, self.path, self.timeline, self.transport):
            part.load(playback)
        self._show_rejection(path, playback.rejection)
        self.transport.slider.setFocus()

    def _video_options(self) -> dict[str, object]:
        return {"speed": self.transport.speed.currentData(), "midline": self.midline.switch.isChecked()}

    def _edit(self) -> None:
        if self.playback:
            self._amending.edit_details(self.playback.recording.path)

    def _show_correction(self, path: Path, old: Details, new: Details) -> None:
        if self.playback and self.playback.recording.path == path:
            self.playback.details |= new
            self.facts.show_details(self.playback)

    def _reject(self) -> None:
        if self.playback:
            self._amending.toggle_rejection(self.playback.recording.path, self.playback.rejection)

    def _show_rejection(self, path: Path, rejection: str | None) -> None:
        if self.playback and self.playback.recording.path == path:
            self.playback.rejection = rejection
            self.facts.findings.show_quality(self.playback.quality, rejection)
            self.reject.setText(reject_text(rejection))

    def _show_frame(self, frame: int) -> None:
        if (playback := self.playback) is None:
            return
        self.path.show_frame(frame)
        self.timeline.cursor_line.setValue(playback.time_s[frame])
        try:
            crop, note = playback.recording.crop(frame), "No worm was found in this frame"
        except WormtrackError:
            crop, note = None, "This frame is damaged"
        picture = (
            None
            if crop is None
            else Picture(crop, playback.levels, playback.um_per_px, field_px=playback.field_px)
        )
        self.picture.show_picture(picture, note)
        self.midline.show_frame(frame)
