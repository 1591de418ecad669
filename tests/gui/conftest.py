import gc
import os

import pytest
from PySide6.QtCore import QEvent

from gui.theme import Theme, apply_theme
from tests.gui.driving import Technician, new_window

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(scope="session")
def app(qapp):
    qapp.setStyle("Fusion")
    apply_theme(qapp, Theme.LIGHT)
    return qapp


@pytest.fixture
def start(app, qtbot, tmp_path, monkeypatch):
    """Starts the window, as often as it is called, with its settings and recordings in a temporary folder."""
    monkeypatch.setenv("PYLON_CAMEMU", "1")
    monkeypatch.setattr("gui.live.page.PANELS_MS", 50)  # less to wait for
    monkeypatch.setattr("gui.live.page.PLOTS_MS", 150)
    monkeypatch.setattr("tracker.bench.report.job.NICENESS", 0)  # or a busy computer would starve it
    windows = []
    gc.freeze()  # so that collecting looks only at this test's objects

    def start():
        windows.append(window := new_window(tmp_path))
        window.show()
        window.activateWindow()
        qtbot.waitUntil(window.isActiveWindow)
        return Technician(window, qtbot.waitUntil)

    yield start
    for window in windows:
        window.shut_down()
        window.deleteLater()
    app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()  # now, and not on some other test's worker thread
    gc.unfreeze()
    assert not [widget for widget in app.topLevelWidgets() if widget.isVisible()]


@pytest.fixture
def user(start):
    return start()
