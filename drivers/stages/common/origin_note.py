"""Carries an origin from one command to the next, for controllers that have no safe place to keep it."""

import hashlib
import os
from pathlib import Path
from typing import Self

import platformdirs
from pydantic import ValidationError

from drivers.errors import InputError
from drivers.geometry import Vector
from drivers.settings import Settings
from drivers.stages.settings import StageSettings

OPENING = b'{"place_um"'  # of every note


class Origin(Settings):
    place_um: Vector  # in the controller's own coordinates
    controller: str = ""  # it holds only while the controller describes itself like this
    left_at_um: Vector | None = None  # or is found where it was left

    def was_left_at(self, position_um: Vector, tolerance_um: float) -> bool:
        return self.left_at_um is not None and abs(self.left_at_um - position_um) <= tolerance_um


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
            return Origin.model_validate_json(_contents(self._path) or b"")
        except ValidationError:
            return None

    def write(self, origin: Origin | None) -> None:
        self._origin = origin
        text = origin.model_dump_json().encode() if origin else b""
        if self._path is None or text == (noted := _contents(self._path)):
            return
        if noted and not OPENING.startswith(noted.strip(b"\0")[: len(OPENING)]):  # a power cut leaves zeros
            raise InputError(
                f"{self._path} holds something other than an origin, and is never overwritten. "
                "Set origin_file under [stage] to a new file."
            )
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.write_bytes(text)
        except OSError as error:
            raise InputError(
                f"Cannot note the stage's origin in {self._path} ({error.strerror}). "
                "Set origin_file under [stage] to a file that you may write."
            ) from error


def _contents(path: Path) -> bytes | None:
    """None if it is there but unreadable, as while a Windows virus scanner holds it."""
    try:
        return path.read_bytes()
    except OSError:
        return None if os.path.exists(path) else b""  # noqa: PTH110  # Path.exists raises in a closed folder
