"""Opens and creates files, with plain errors. A new file never takes the place of an existing one."""

import errno
import os
import re
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BufferedReader, FileIO
from pathlib import Path

from drivers.errors import InputError
from tracker.recording.disk import disk_error

# Windows takes these for devices, and a colon for a hidden stream: the data would vanish with no error.
# It drops a last dot or space, so the file would get another name than its notes.
WINDOWS_RESERVED = re.compile(
    r"(CON|PRN|AUX|NUL|CONIN\$|CONOUT\$|(COM|LPT)[1-9¹²³]) *(\..*)?|.*:.*|.*[. ]", re.I
)


def open_to_read(path: Path) -> BufferedReader:
    try:
        # Opening a pipe or a device could wait for ever.
        if not stat.S_ISREG(path.stat().st_mode):
            raise InputError(f"{path} is a folder or a device, not a file. Name one recording.")
        return path.open("rb")
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror}. Check its name and permissions.") from error


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {path}: {error.strerror}. Choose another.") from error


def check_folder(path: Path) -> None:
    """That a file of this name could be put there."""
    if sys.platform == "win32" and WINDOWS_RESERVED.fullmatch(path.name):
        raise InputError(f"Windows does not allow a file named {path.name}. Choose another name.")
    try:
        is_folder = path.parent.is_dir()
    except OSError as error:
        raise _cannot_create(path, error) from error
    if not is_folder:
        raise InputError(f"There is no folder {path.parent} to put {path.name} in. Create it first.")


@contextmanager
def new_file(path: Path) -> Iterator[FileIO]:
    """Create a file, and remove it again if the block fails. Otherwise it is the caller's to close."""
    file = _create(path)
    try:
        yield file
    except BaseException as error:
        with suppress(OSError):
            file.close()
        with suppress(OSError):
            path.unlink()
        if isinstance(error, OSError):
            raise disk_error(path, error) from error
        raise


def replace_text(path: Path, text: str) -> None:
    """For the few files that are meant to change. A crash leaves the old file or the new one."""
    target = path.resolve()
    # Not through tempfile: on Windows what is made in its folders stays unreadable for other users.
    draft = target.with_name(f".{os.urandom(8).hex()}{target.suffix}")
    try:
        with draft.open("x", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(file)
        # On Windows the only mode is read-only, which would keep the draft for ever.
        if sys.platform != "win32" and target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()


def _create(path: Path) -> FileIO:
    check_folder(path)
    try:
        return FileIO(path, "x+")
    except FileExistsError:
        raise InputError(f"{path} already exists, and is never overwritten. Choose another name.") from None
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise disk_error(path, error) from error
        raise _cannot_create(path, error) from error


def _cannot_create(path: Path, error: OSError) -> InputError:
    return InputError(f"Cannot create {path}: {error.strerror}. Choose another folder or name.")
