"""A Micro-Manager configuration, loaded once for the camera and the stage that share it."""

import logging
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from drivers.errors import InputError, WormtrackError
from drivers.extras import importing_extra

# Beside a Qt window it would otherwise insist on qtpy, for signals that nothing here listens to.
os.environ.setdefault("PYMM_SIGNALS_BACKEND", "psygnal")
_log_level = logging.root.level
with importing_extra("micromanager"):
    from pymmcore_plus import CMMCorePlus as CMMCorePlus
logging.root.setLevel(_log_level)  # importing it turns on every library's debug messages

CORE_ERRORS = (RuntimeError, OSError, ValueError, IndexError)  # what its C++ errors turn into


class Configuration:
    """Its devices are loaded while anything uses them."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._core: CMMCorePlus | None = None
        self._users = 0
        self._lock = threading.Lock()

    @contextmanager
    def loaded(self, failure: type[WormtrackError]) -> Iterator[CMMCorePlus]:
        with self._lock:
            core = self._core = self._core or self._load(failure)
            self._users += 1
        try:
            yield core
        finally:
            with self._lock, suppress(*CORE_ERRORS):
                self._users -= 1
                if not self._users:
                    self._core = None
                    core.unloadAllDevices()

    def _load(self, failure: type[WormtrackError]) -> CMMCorePlus:
        if not self.path.is_file():
            raise InputError(
                f"There is no Micro-Manager configuration at {self.path}. Check config in the rig file."
            )
        core = CMMCorePlus()
        advice = (
            "Close Micro-Manager itself, and check the devices' power. The installed version must match "
            f"({core.getAPIVersionInfo()}); MICROMANAGER_PATH chooses its folder."
        )
        with explained(failure, f"Micro-Manager cannot load {self.path}", advice):
            core.loadSystemConfiguration(self.path)
        return core


@contextmanager
def explained(failure: type[WormtrackError], fact: str, advice: str) -> Iterator[None]:
    try:
        yield
    except CORE_ERRORS as error:
        raise failure(f"{fact} ({' '.join(str(error).split()):.400}). {advice}") from error
