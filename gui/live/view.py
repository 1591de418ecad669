"""The live picture, with its tools and its warnings."""

import time
from collections import deque

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from drivers.camera import Image
from gui.theme import Tone
from gui.widgets.parts import button, check_box, column, label, row, say
from gui.widgets.picture_view import Picture, PictureView
from tracker.bench.picture import PictureWatch
from tracker.capture.shot import Shot
from tracker.capture.status import State, Status


class LiveView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.picture = PictureView()
        self.picture.setCursor(Qt.CursorShape.CrossCursor)
        self.outline = check_box("Outline", "The worm's outline, and the crop that is saved")
        self.outline.setChecked(True)
        self.finder = check_box("Finder's view", "Show only what the finder takes for the worm")
        self.warnings = label(wrap=True)
        self._rate = label(style="muted")
        self._rate.setMinimumWidth(1)
        self._watch = PictureWatch()
        self._counts: deque[tuple[float, int]] = deque(maxlen=8)
        self._shot: Shot | None = None
        zoom = (
            button("−", lambda: self.picture.zoom_by(1 / 1.5), tip="Zoom out"),
            button("+", lambda: self.picture.zoom_by(1.5), tip="Zoom in. Or scroll, then drag."),
            button("Fit", self.picture.fit, tip="Show the whole picture"),
        )
        tools = row(*zoom, self.outline, self.finder, None, self._rate)
        self.setLayout(column(self.picture, self.warnings, tools, grow=self.picture))

    def show_frame(self, status: Status, levels: tuple[float, float], um_per_px: float | None) -> None:
        shot = None if status.state is State.CAMERA_LOST else status.shot  # an old frame would pass for live
        if shot is None:
            self.picture.show_picture(None, "Waiting for the camera…")
        elif shot is not self._shot:
            image, levels = (
                (_as_found(shot), (0, 1)) if self.finder.isChecked() else (shot.frame.image, levels)
            )
            found = shot.found if self.outline.isChecked() else None
            self.picture.show_picture(Picture(image, levels, um_per_px, found))
        self._shot = shot

    def show_checks(self, status: Status) -> None:
        self._show_rate(status.frames_seen)
        if (shot := self._shot) is None:
            say(self.warnings, " ")
        elif flaws := self._watch.look(shot.frame.image, status.camera.bit_depth, shot.found):
            say(self.warnings, "\n".join(f"⚠ {flaw}" for flaw in flaws), Tone.WARNING)
        elif shot.found:
            say(self.warnings, "✓ Light, contrast and focus are good.", Tone.GOOD)
        else:
            say(self.warnings, "No worm found. If you can see one, it is too faint or out of focus.")

    def _show_rate(self, frames_seen: int) -> None:
        now_s = time.perf_counter()
        if self._counts and frames_seen >= self._counts[-1][1]:
            then_s, seen_then = self._counts[0]
            self._rate.setText(f"{(frames_seen - seen_then) / (now_s - then_s):.0f} frames/s")
        else:
            self._counts.clear()
        self._counts.append((now_s, frames_seen))


def _as_found(shot: Shot) -> Image:
    image = np.zeros(shot.frame.image.shape, np.uint8)
    if shot.found:
        image[shot.found.box.slices] = shot.found.mask()
    return image
