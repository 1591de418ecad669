"""Works the window as a person does: by the words on its buttons."""

from unittest.mock import patch

from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QFormLayout,
    QLabel,
    QLineEdit,
)

from drivers.cameras.settings import CameraSettings
from gui.preferences import Preferences
from gui.window import Window
from hardware_sim.faults import Faults
from tests.drivers.cameras.helpers import VIKY
from tests.simulation import simulated_rig

PATIENCE_MS = 60_000  # only a failing test waits this long
STILL_WORM = {"speed_um_per_s": 20, "escapes_per_min": 0}  # stays in view, however slow the computer

# Only the emulator's transport layer and the simulator's producer, so nothing is broadcast.
SOURCES = [CameraSettings(driver="pylon", transport="BaslerCamEmu")]
SOURCES += [CameraSettings(driver="gentl", cti=VIKY)] if VIKY.exists() else []


def new_window(folder):
    return Window(Preferences(folder / "settings", folder / "documents"), SOURCES)


def assert_no_markup(window):
    labels = [label for label in window.findChildren(QLabel) if "<" in label.text() or "&" in label.text()]
    assert all(label.textFormat() == Qt.TextFormat.PlainText for label in labels)


class Technician:
    def __init__(self, window, wait_until):
        self.window, self.microscope, self.review = window, window.microscope, window.review
        self.live = window.microscope.live
        self._wait_until = wait_until

    @property
    def bench(self):
        return self.microscope.connection.bench

    @property
    def status(self):
        return self.bench.session.status()

    def wait(self, condition):
        self._wait_until(lambda: bool(condition()), timeout=PATIENCE_MS)

    def connect(self, **world):
        self.microscope.connect_to(simulated_rig(**{"fps": 10, "worm": STILL_WORM} | world))
        self.await_worm()

    def await_worm(self):
        self.wait(lambda: self.bench and (picture := self.live.view.picture.picture) and picture.found)

    def words(self):
        return "\n".join(label.text() for label in self.window.findChildren(QLabel) if label.isVisible())

    def see(self, text):
        def is_shown():
            assert text in self.words()

        self._wait_until(is_shown, timeout=PATIENCE_MS)

    def buttons(self, text):
        """Those that could be pressed now. A question's come first."""
        scope = self.dialog() or self.window
        buttons = scope.findChildren(QAbstractButton)
        return [b for b in buttons if b.text().strip("●■ ") == text and b.isVisible() and b.isEnabled()]

    def press(self, text):
        self.wait(lambda: self.buttons(text))
        self.buttons(text)[0].click()

    def dialog(self):
        return next((dialog for dialog in self.window.findChildren(QDialog) if dialog.isVisible()), None)

    def answer(self, text):
        self.dialog().findChild(QComboBox).setEditText(text)

    def fault(self, kind):
        """For a `with` block, and not from a set time, which a slow computer might miss."""

        def is_on(faults, asked, time_s=None):
            return asked is kind

        return patch.multiple(Faults, active=is_on, struck=is_on)

    def choose(self, path):
        dialog = self.dialog()
        assert isinstance(dialog, QFileDialog)
        dialog.fileSelected.emit(str(path))
        dialog.reject()

    def key(self, key):
        """To whatever has the keyboard, by way of the shortcuts."""
        self.wait(QApplication.activeWindow)
        QTest.keyClick(QApplication.activeWindow().windowHandle(), key)

    def click_pixel(self, point_px):
        view = self.live.view.picture
        QTest.mouseClick(
            view, Qt.MouseButton.LeftButton, pos=view.to_widget().map(QPointF(*point_px)).toPoint()
        )

    def record(self, duration_min, rate_hz=5, settle_min=0):
        for key, value in {
            "duration_min": duration_min,
            "rate_hz": rate_hz,
            "settle_min": settle_min,
        }.items():
            self.live.details.numbers[key].setValue(value)
        return self.start_run("Record")

    def start_run(self, button):
        earlier = self.live.run.run
        self.press(button)
        self.wait(lambda: self.live.run.run not in (None, earlier))
        return self.live.run.run

    def edit_details(self, button, **texts):
        self.wait(lambda: button.isVisible() and button.isEnabled())
        earlier = self.dialog()
        button.click()
        self.wait(lambda: self.dialog() not in (None, earlier))
        rows = self.dialog().findChild(QFormLayout)
        fields = {rows.labelForField(field).text(): field for field in self.dialog().findChildren(QLineEdit)}
        for name, text in texts.items():
            fields[name.replace("_", " ").capitalize()].setText(text)
