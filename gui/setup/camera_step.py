"""Lists the cameras, and tests the chosen one."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QListWidget

from drivers.cameras.listing import ListedCamera
from drivers.cameras.settings import CameraSettings
from gui.jobs import DeviceJobs
from gui.setup.step import Draft, Step
from gui.theme import Tone
from gui.widgets.dialogs import choose_file
from gui.widgets.parts import button, column, row
from gui.widgets.picture_view import Picture, PictureView
from tracker.bench.survey import CameraTest, check_camera, find_cameras

SIMULATED = ListedCamera("Simulated camera, for practice", CameraSettings(driver="sim"))


class CameraStep(Step):
    name = "Camera"
    advice = (
        "Plug the camera in, close its maker's viewer, choose it and test it. Basler cameras need no driver. "
        "For another make, install its GenTL driver; if it is still not listed, add its .cti file, "
        "or a Micro-Manager configuration."
    )

    def __init__(self, draft: Draft, jobs: DeviceJobs, sources: Sequence[CameraSettings]) -> None:
        super().__init__(draft, jobs)
        self._sources = list(sources)
        self._cameras: list[ListedCamera] = []
        self._added: list[ListedCamera] = []
        self.list, self.preview = QListWidget(), PictureView("Test the camera to see its picture")
        self.list.setSpacing(3)
        self.list.currentRowChanged.connect(lambda: self._tell(""))
        self.test = button("Test camera", self._test)
        buttons = row(self.test, button("Look again", self._look), button("Add a file…", self._choose_file))
        body = row(column(self.list, buttons), self.preview)
        body.setStretch(0, 1)
        body.setStretch(1, 1)
        self.setLayout(column(body, self.outcome, grow=body))

    def enter(self) -> None:
        if not self._cameras:
            self._look()

    def _choose_file(self) -> None:
        kind = "GenTL producers and Micro-Manager configurations (*.cti *.cfg)"
        choose_file(self, "The camera's driver", Path.home(), kind, self._add_file)

    def _add_file(self, path: Path) -> None:
        if path.suffix.lower() == ".cfg":
            settings = CameraSettings(driver="micromanager", config=path)
            self._added = [ListedCamera(f"The camera of {path.name} (Micro-Manager)", settings)]
        elif (source := CameraSettings(driver="gentl", cti=path)) not in self._sources:
            self._sources.append(source)
        self._look()

    def _look(self) -> None:
        self._wait("Looking for cameras…")
        self._jobs.run(lambda: find_cameras(self._sources), self._show_cameras, self._fail)

    def _show_cameras(self, found: tuple[list[ListedCamera], list[str]]) -> None:
        cameras, problems = [*self._added, *found[0]], found[1]
        self._cameras = [*cameras, SIMULATED]
        self.list.clear()
        self.list.addItems([_describe(camera) for camera in self._cameras])
        self.list.setCurrentRow(0 if cameras else -1)
        if not cameras:
            problems.insert(0, "No camera was found. Check its cable and power, then look again.")
        self._tell("\n".join(problems), Tone.WARNING)

    def _test(self) -> None:
        if self.list.currentRow() < 0:
            self._fail("Choose a camera from the list first.")
            return
        self._draft.camera = settings = self._cameras[self.list.currentRow()].settings
        self._draft.calibration = None
        self._wait("Testing the camera…")
        self._jobs.run(lambda: check_camera(settings), self._show_test, self._fail)

    def _show_test(self, test: CameraTest) -> None:
        info = test.info
        self.preview.show_picture(Picture(test.image, (0, 2**info.bit_depth - 1)))
        self._succeed(
            f"{info.name} works: {info.width_px} × {info.height_px}, {info.frame_rate_hz:.3g} frames/s."
        )


def _describe(camera: ListedCamera) -> str:
    settings = camera.settings
    through = settings.cti.name if settings.cti else settings.driver
    return (
        f"{camera.model}, no. {settings.serial_number} ({through})"
        if settings.serial_number
        else camera.model
    )
