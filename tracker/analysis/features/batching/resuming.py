"""A hidden file beside the table keeps each finished row, and a checksum of each file that we wrote."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from drivers.errors import InputError
from tracker.recording.disk import disk_error
from tracker.recording.files import check_folder, open_to_read

VERSION = 1
ENDING = ".resume"


def checksum(path: Path) -> str:
    with open_to_read(path) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def key_of(parts: list[Path], *settings: object) -> str:
    """Changes with the file, the options or the program."""
    facts = [(str(part.resolve()), part.stat().st_size, part.stat().st_mtime_ns) for part in parts]
    return hashlib.sha256(json.dumps([sorted(facts), settings, _program()]).encode()).hexdigest()


@cache
def _program() -> list[str]:
    package = Path(__file__).parents[2]
    folders = (package / name for name in ("features", "formats", "posture"))
    files = [file for folder in folders for file in folder.rglob("*") if file.suffix in (".py", ".csv")]
    return [version("wormtrack"), *map(checksum, sorted(files))]


class Journal:
    def __init__(self, table: Path) -> None:
        check_folder(table)
        self._path = table.with_name(f".{table.name}{ENDING}")
        # Rows measured for another table in this folder serve too, so that a new name costs no time.
        entries = [entry for path in table.parent.glob(f".*{ENDING}") for entry in _entries(path)]
        self.measured: dict[str, Any] = {entry["key"]: entry["rows"] for entry in entries if "rows" in entry}
        self._written = {(entry["name"], entry["checksum"]): entry for entry in entries if "name" in entry}

    def add(self, key: str, rows: list[dict[str, Any]]) -> None:
        self.measured[key] = rows
        self._append({"key": key, "rows": rows})

    def made_from(self, path: Path) -> dict[str, str] | None:
        """The key of each source of a file that we wrote. None if it is missing, edited or not ours."""
        entry = self._written.get((path.name, checksum(path))) if path.is_file() else None
        return entry["sources"] if entry else None

    def check_replaceable(self, path: Path, named: Iterable[Path]) -> None:
        """Only what we wrote, untouched, may be replaced, and only by measuring the same files again."""
        if not path.exists() and not path.is_symlink():
            return
        if (sources := self.made_from(path)) is None:
            raise InputError(
                f"{path} already exists, and is not as wormtrack left it, so it is never overwritten. "
                "Choose another name in the same folder: files that are done will not be measured again."
            )
        if others := sorted(set(sources) - {str(file.resolve()) for file in named}):
            raise InputError(
                f"{path} holds results for {others[0]}, which is not among the files now, and they would "
                "be lost. Name all the files again, or choose another name."
            )

    def publish(self, draft: Path, path: Path, sources: dict[str, Path]) -> None:
        """In one step, so that a kill leaves the old file or the new, and either is known to be ours."""
        keys = {str(file.resolve()): key for key, file in sources.items()}
        self._append({"name": path.name, "checksum": checksum(draft), "sources": keys})
        try:
            draft.replace(path)
        except OSError as error:
            raise InputError(
                f"Cannot replace {path}: {error.strerror}. Close it in other programs, and run this again."
            ) from error

    def _append(self, entry: dict[str, Any]) -> None:
        try:
            with self._path.open("a", encoding="ascii") as file:
                file.write(f"\n{json.dumps({'version': VERSION, **entry})}")  # after a line cut short, too
        except OSError as error:
            raise disk_error(self._path, error) from error


def _entries(path: Path) -> Iterator[dict[str, Any]]:
    with suppress(OSError), path.open("rb") as file:
        for line in file:
            with suppress(ValueError):
                if isinstance(entry := json.loads(line), dict) and entry.get("version") == VERSION:
                    yield entry
