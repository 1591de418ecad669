"""The menu bar."""

from collections.abc import Callable
from functools import partial
from typing import cast

from PySide6.QtGui import QActionGroup, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu, QMenuBar

from gui.microscope_tab import MicroscopeTab
from gui.preferences import Preferences
from gui.theme import Theme, apply_theme


def add_menus(
    bar: QMenuBar,
    microscope: MicroscopeTab,
    preferences: Preferences,
    open_recording: Callable[[], None],
    make_report: Callable[[], None],
) -> None:
    files = bar.addMenu("&File")
    files.addAction("&Open a recording…", QKeySequence.StandardKey.Open, open_recording)
    files.addAction("Make a &report…", make_report)
    files.addSeparator()
    files.addAction("&Quit", "Ctrl+Q", bar.window().close)
    _add_microscope(bar.addMenu("&Microscope"), microscope)
    _add_themes(bar.addMenu("&View"), preferences)


def _add_microscope(menu: QMenu, microscope: MicroscopeTab) -> None:
    with_stage = [
        menu.addAction("Set &origin…", microscope.set_origin),
        menu.addAction("&Calibrate…", microscope.calibrate),
    ]
    menu.addSeparator()
    menu.addAction("&Reconnect", microscope.reconnect)
    menu.addAction("Open a rig &file…", microscope.choose_rig)
    menu.addAction("&Set up my microscope…", microscope.set_up)
    menu.addAction("&Try the simulator", microscope.try_simulator)

    def enable() -> None:
        bench = microscope.connection.bench
        for action in menu.actions():
            is_possible = action not in with_stage or (bench is not None and bench.can_move)
            action.setEnabled(is_possible and not microscope.is_busy)

    menu.aboutToShow.connect(enable)


def _add_themes(menu: QMenu, preferences: Preferences) -> None:
    def choose(theme: Theme) -> None:
        preferences.set("theme", theme.value)
        apply_theme(cast(QApplication, QApplication.instance()), theme)

    group = QActionGroup(menu)
    for theme in Theme:
        action = group.addAction(menu.addAction(f"{theme} colours", partial(choose, theme)))
        action.setCheckable(True)
        action.setChecked(theme == preferences.get("theme", Theme.SYSTEM.value))
