"""Measures how the picture relates to the stage."""

import threading
import time
from pathlib import Path

from PySide6.QtCore import Signal

from drivers.camera import Image
from gui.jobs import DeviceJobs
from gui.setup.step import Draft, Step
from gui.theme import Tone
from gui.widgets.parts import Progress, button, column, row
from gui.widgets.picture_view import Picture, PictureView
from tracker.api import calibrate
from tracker.calibrating.procedure import Watch
from tracker.settings.calibration import Calibration
from tracker.settings.rig import Rig

SHOWN_EVERY_S = 0.05


class CalibrateStep(Step):
    """Given a rig file, it writes the result straight into that."""

    name = "Calibration"
    advice = (
        "Focus on agar with some texture, such as tracks or a lawn, at the zoom that you will record with. "
        "The stage makes small test moves, within 2 mm, and ends where it began."
    )
    needs_stage = shows_progress = True
    _progressed = Signal(float, object)

    def __init__(self, draft: Draft, jobs: DeviceJobs, source: Path | Rig | None = None) -> None:
        super().__init__(draft, jobs)
        self._source = source
        self._stop = threading.Event()
        self._shown_s = 0.0
        self.preview, self.progress = PictureView("The picture appears during the test moves"), Progress()
        self.start = button("Calibrate", self._start)
        self._progressed.connect(self._show_progress)
        later = button("Calibrate later", self._put_off)
        controls = row(self.start, self.progress, later, grow=self.progress)
        self.setLayout(column(self.preview, controls, self.outcome, grow=self.preview))
        later.setVisible(source is None)

    def enter(self) -> None:
        if self._draft.calibration is None:
            self.progress.show_share(0)
            self._tell("")

    def leave(self) -> None:
        self.stop()

    def stop(self) -> None:
        self._stop.set()

    def _put_off(self) -> None:
        self._draft.calibration = None
        self._tell("The stage cannot follow a worm until it has been calibrated.", Tone.WARNING, is_done=True)

    def _start(self) -> None:
        self._stop = threading.Event()
        source, watch = self._source or self._draft.rig, Watch(self._report, self._stop)
        self._wait("Calibrating… Press Stop to cancel.")
        self._jobs.run(
            lambda: calibrate(source, watch, port_for=self._jobs.port.lend), self._show_result, self._fail
        )

    def _report(self, share: float, image: Image) -> None:
        if time.perf_counter() - self._shown_s > SHOWN_EVERY_S:
            self._shown_s = time.perf_counter()
            self._progressed.emit(share, image)

    def _show_progress(self, share: float, image: Image) -> None:
        self.progress.show_share(share)
        self.preview.show_picture(Picture(image, (0, float(image.max()))))

    def _show_result(self, result: Calibration) -> None:
        self._draft.calibration = result
        self.progress.show_share(1)
        self._succeed(
            f"One pixel is {result.um_per_px:.4g} µm. The camera is turned by {result.rotation_deg:z.1f}°"
            f"{' and mirrored' if result.mirrored else ''}. The moves agree to {result.residual_px:.2f} px."
        )
