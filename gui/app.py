"""The wormtrack-gui command."""

import logging
import signal
import sys
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Annotated

import platformdirs
import typer

command = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


@command.command()
def launch(
    file: Annotated[Path | None, typer.Argument(metavar="FILE.h5", help="A recording to review.")] = None,
    sim: Annotated[bool, typer.Option("--sim", help="Follow a simulated worm.")] = False,
    rig: Annotated[Path | None, typer.Option(metavar="RIG.toml", help="Use this microscope.")] = None,
) -> None:
    """Open the window. With no option, it connects to the microscope that was last used."""
    if (file is not None) + sim + (rig is not None) > 1:
        raise typer.BadParameter("give only one of FILE.h5, --sim and --rig.")
    from PySide6.QtWidgets import QApplication

    from drivers.cameras.listing import installed_sources
    from gui.preferences import Preferences
    from gui.theme import Theme, apply_theme
    from gui.window import Window
    from gui.wording import explain
    from tracker.capture.signals import stop_signals

    _log_faults()
    app = QApplication(["wormtrack"])
    app.setStyle("Fusion")
    preferences = Preferences(
        platformdirs.user_config_path("wormtrack", False), platformdirs.user_documents_path() / "wormtrack"
    )
    apply_theme(app, preferences.get("theme", Theme.SYSTEM.value))
    window = Window(preferences, installed_sources())
    window.closed.connect(app.exit)
    # Qt carries on after a fault in a slot or in drawing, and the recording has threads of its own.
    sys.excepthook = lambda kind, error, traceback: window.toast.complain(explain(error))
    for ending in stop_signals():
        signal.signal(ending, lambda number, frame: app.exit(1))
    window.show()
    if file:
        window.open_recording(file)
    elif rig:
        window.microscope.connect_to(rig)
    elif sim:
        window.microscope.try_simulator()
    else:
        window.microscope.resume()
    status = app.exec()
    window.shut_down()
    raise typer.Exit(status)


def _log_faults() -> None:
    path = platformdirs.user_log_path("wormtrack", False, ensure_exists=True) / "window.log"
    file = RotatingFileHandler(path, maxBytes=1_000_000, backupCount=1, encoding="utf-8", delay=True)
    logging.basicConfig(handlers=[file], format="%(asctime)s %(message)s")


def main() -> None:
    command()
