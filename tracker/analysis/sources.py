"""From the files and folders that a user names to the files to analyse."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import h5py
from natsort import natsorted

from drivers.errors import InputError
from tracker.recording.files import open_to_read
from tracker.recording.rejection import rejection_of

RECORDING_ENDINGS = (".h5",)

Paths = str | Path | Iterable[str | Path]


class Sources(NamedTuple):
    kept: list[Path]
    rejected: dict[Path, str]  # with the reason that was given


def find_sources(paths: Paths, endings: tuple[str, ...] = RECORDING_ENDINGS) -> Sources:
    """Each file once, with folders searched to any depth."""
    named = [Path(path) for path in ([paths] if isinstance(paths, str | Path) else paths)]
    files: dict[Path, Path] = {}
    for path in named:
        if not path.exists():
            raise InputError(f"There is no file or folder {path}. Check the path.")
        for file in _files_in(path, endings) if path.is_dir() else [path]:
            files.setdefault(file.resolve(), file)
    if not files:
        raise InputError(f"There is no {' or '.join(endings)} file in {', '.join(map(str, named))}.")
    reasons = {file: rejection_of(file) for file in files.values()}
    return Sources(
        [file for file, reason in reasons.items() if reason is None],
        {file: reason for file, reason in reasons.items() if reason is not None},
    )


def stem_of(name: str) -> str:
    return re.sub(r"(\.h5|\.wcon|\.json|\.zip)+$", "", name, flags=re.I)


def is_other_hdf5(path: Path) -> bool:
    """A sound HDF5 file that is no recording, such as exported results, is no fault among recordings."""
    try:
        with open_to_read(path) as file, h5py.File(file, "r") as root:
            return "log" not in root
    except InputError, OSError:
        return False


def _files_in(folder: Path, endings: tuple[str, ...]) -> list[Path]:
    """Hidden ones are left out, such as Windows' deleted files and macOS's notes on a memory stick."""
    return natsorted(
        file
        for file in folder.rglob("*")
        if file.name.lower().endswith(endings)
        and not any(part.upper().startswith((".", "$RECYCLE.BIN")) for part in file.relative_to(folder).parts)
        and not file.is_dir()
    )
