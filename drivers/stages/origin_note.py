"""Carries an origin from one command to the next, for controllers that have no safe place to keep it."""

import hashlib
from pathlib import Path
from typing import Self

import platformdirs
from pydantic import ValidationError

from drivers.errors import InputError
from drivers.geometry import Vector
from drivers.settings import Settings
from drivers.stages.settings import StageSettings


class Origin(Settings):
    place_um: Vector  # in the controller's own coordinates
    controller: str = ""  # it holds only while the controller describes itself like this
    left_at_um: Vector | None = None  # or is found where it was left


class OriginNote:
    """With no path, it lasts only as long as this object."""

    def __init__(self, path: Path | None = None) -> None:
        self._path = path
        self._origin: Origin | None = None

    @classmethod
    def of(cls, settings: StageSettings) -> Self:
        stage = ascii(
            (settings.port, settings.addresses, settings.axes, settings.config and settings.config.resolve())
        )
        name = f"origin-{settings.driver}-{hashlib.sha256(stage.encode()).hexdigest()[:12]}.json"
        return cls(settings.origin_file or platformdirs.user_state_path("wormtrack", appauthor=False) / name)

    def read(self) -> Origin | None:
        if self._path is None:
            return self._origin
        try:
            return Origin.model_validate_json(self._path.read_bytes())
        except (OSError, ValidationError):
            return None

    def write(self, origin: Origin | None) -> None:
        self._origin = origin
        if self._path is None or origin == self.read():
            return
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.write_text(origin.model_dump_json() if origin else "")
        except OSError as error:
            raise InputError(
                f"Cannot note the stage's origin in {self._path} ({error.strerror}). "
                "Set origin_file under [stage] to a file that you may write."
            ) from error
