"""What the window remembers from one start to the next."""

from pathlib import Path
from typing import cast

from PySide6.QtCore import QByteArray, QSettings


class Preferences:
    def __init__(self, folder: Path, documents: Path) -> None:
        self.documents = documents  # where rig files and recordings go unless told otherwise
        self._file = QSettings(str(folder / "window.ini"), QSettings.Format.IniFormat)

    def get[T: (str, float, QByteArray)](self, key: str, default: T) -> T:
        return cast(T, self._file.value(key, default, type(default)))

    def set(self, key: str, value: str | float | QByteArray) -> None:
        self._file.setValue(key, value)
        self._file.sync()
