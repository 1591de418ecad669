"""HDF5 crashes the process if its writes fail, as on a full disk. So it is never told."""

import io
from pathlib import Path
from typing import Any


class Cushion(io.FileIO):
    """A file that keeps its errors until `check` is called."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, "r+")
        self._error: OSError | None = None

    def write(self, data: Any) -> int:
        left = memoryview(data)
        try:
            while left:
                left = left[super().write(left) :]
        except OSError as error:
            self._error = error
        return len(data)

    def truncate(self, size: int | None = None) -> int:
        try:
            return super().truncate(size)
        except OSError as error:
            self._error = error
            return 0

    def check(self) -> None:
        if self._error:
            raise self._error
