"""The way from the welcome, through set-up and connecting, to the live page."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget

from drivers.cameras.settings import CameraSettings
from gui.amending import Amending
from gui.connection import Connection
from gui.jobs import DeviceJobs, Jobs
from gui.live.banner import Remedy
from gui.live.origin_dialog import ask_origin
from gui.live.page import LivePage
from gui.preferences import Preferences
from gui.setup.calibrate_step import CalibrateStep
from gui.setup.step import Draft, Step
from gui.setup.wizard import Wizard, set_up_steps
from gui.widgets.dialogs import choose_file
from gui.widgets.notice import Notice
from tracker.bench.bench import Bench
from tracker.settings.checking import changed
from tracker.settings.rig import SIMULATED_RIG, Rig
from tracker.settings.rig_file import save_keys

SIMULATOR = "simulator"  # remembered in place of a rig file's path
WELCOME = (
    "wormtrack keeps one crawling worm under the microscope, and records it.\n\n"
    "The simulator needs no hardware, and starts following its worm at once. "
    "Setting up takes a few minutes, and is needed only once."
)


class MicroscopeTab(QStackedWidget):
    told = Signal(str)
    complained = Signal(str)

    def __init__(
        self,
        files: Jobs,
        amending: Amending,
        preferences: Preferences,
        camera_sources: Sequence[CameraSettings],
    ) -> None:
        super().__init__()
        self.source: Path | Rig | None = None
        self.wizard: Wizard | None = None
        self._files, self._preferences, self._camera_sources = files, preferences, camera_sources
        self._follows_at_once = False
        self._devices = DeviceJobs(self)
        self._devices.failed.connect(self.complained)
        self.connection = Connection(self._devices, self)
        self.notice = Notice()
        self.live = LivePage(self.connection, files, amending, preferences)
        self.addWidget(self.notice)
        self.addWidget(self.live)
        self.connection.opened.connect(self._show_live)
        self.connection.failed.connect(self._show_failure)
        self.live.complained.connect(self.complained)
        self.live.banner.remedy_chosen.connect(self._remedy)
        self.live.camera.kept.connect(self._keep_camera)
        self.welcome()

    @property
    def is_busy(self) -> bool:
        return self.connection.bench is not None and self.connection.bench.is_busy

    def welcome(self) -> None:
        if self._leave():
            self._devices.run(self._devices.port.let_go)
        self.source = None
        choices = {
            "Try the simulator": self.try_simulator,
            "Set up my microscope": self.set_up,
            "Open a rig file…": self.choose_rig,
        }
        self.notice.show_choice("Welcome", WELCOME, choices)

    def resume(self) -> None:
        """With the rig that was last in use, if any."""
        if last := self._preferences.get("rig", ""):
            self.connect_to(SIMULATED_RIG if last == SIMULATOR else Path(last))

    def try_simulator(self) -> None:
        self.connect_to(SIMULATED_RIG)
        self._follows_at_once = True

    def choose_rig(self) -> None:
        choose_file(
            self, "Open a rig file", self._preferences.documents, "Rig files (*.toml)", self.connect_to
        )

    def connect_to(self, source: Path | Rig) -> None:
        if self._leave():
            self.source = source.absolute() if isinstance(source, Path) else source
            text = (
                "The stage does not move."
                if isinstance(source, Path)
                else "The first time takes a little longer."
            )
            title = "Connecting…" if isinstance(source, Path) else "Starting the simulator…"
            self.notice.show_waiting(title, text, self.welcome)
            self.connection.open(self.source)

    def reconnect(self) -> None:
        if self.source:
            self.connect_to(self.source)
        else:
            self.welcome()

    def set_up(self) -> None:
        if self._leave():
            draft = Draft(self._preferences.documents / "rig.toml")
            self._lead(draft, set_up_steps(draft, self._devices, self._camera_sources), lambda: draft.path)

    def calibrate(self) -> None:
        if (source := self.source) and self._leave():
            draft = Draft(Path())

            def calibrated() -> Path | Rig:
                return source if isinstance(source, Path) else changed(source, calibration=draft.calibration)

            self._lead(draft, [CalibrateStep(draft, self._devices, source)], calibrated)

    def set_origin(self) -> None:
        ask_origin(self, lambda here: self.live.order(lambda bench: bench.set_origin(here=here)))

    def stop(self) -> None:
        self._follows_at_once = False
        self.connection.stop()
        if self.wizard:
            self.wizard.step.stop()

    def shut_down(self) -> None:
        """Waits until any recording is closed and the devices are released."""
        self.live.remember()
        self._release()
        self._devices.shut_down()

    def _leave(self) -> bool:
        if self.is_busy:
            self.complained.emit("A recording is under way. End it first.")
            return False
        self._release()
        self.setCurrentWidget(self.notice)
        return True

    def _release(self) -> None:
        self.stop()
        self.connection.close()
        if wizard := self.wizard:
            self.wizard = None
            wizard.step.leave()
            self.removeWidget(wizard)
            self._devices.run(lambda: None, lambda _: wizard.deleteLater())  # once its jobs have reported

    def _lead(self, draft: Draft, steps: Sequence[Step], outcome: Callable[[], Path | Rig]) -> None:
        self.wizard = Wizard(draft, steps)
        self.wizard.finished.connect(lambda: self.connect_to(outcome()))
        self.wizard.cancelled.connect(self.reconnect)
        self.setCurrentIndex(self.addWidget(self.wizard))

    def _show_live(self, bench: Bench) -> None:
        is_file = isinstance(self.source, Path)
        # A look at the simulator must not make the window forget the real microscope.
        if is_file or not self._preferences.get("rig", ""):
            self._preferences.set("rig", str(self.source) if is_file else SIMULATOR)
        self.live.camera.keep.setEnabled(is_file)
        self.setCurrentWidget(self.live)
        self.live.setFocus()
        if self._follows_at_once:
            self.live.order(Bench.find_worm)

    def _show_failure(self, message: str) -> None:
        choices = {"Try again": self.reconnect, "Set up again": self.set_up, "Back": self.welcome}
        self.notice.show_trouble("The microscope is not ready", message, choices)

    def _remedy(self, remedy: str) -> None:
        {
            Remedy.FIND: lambda: self.live.order(Bench.find_worm),
            Remedy.SET_ORIGIN: self.set_origin,
            Remedy.CALIBRATE: self.calibrate,
            Remedy.RECONNECT: self.reconnect,
        }[Remedy(remedy)]()

    def _keep_camera(self) -> None:
        if (bench := self.connection.bench) and isinstance(path := self.source, Path):
            camera = bench.session.status().camera
            keys = {"exposure_ms": round(1000 * camera.exposure_s, 3)}
            keys |= {} if camera.gain is None else {"gain": camera.gain}
            self._files.run(
                lambda: save_keys(path, "camera", keys), lambda _: self.told.emit(f"Saved in {path}")
            )
