"""Every call that puts a recording on a disk, so that tests and the simulator can stand in for it."""

import errno
import os
import shutil
import sys
from io import FileIO
from pathlib import Path
from typing import Protocol

from drivers.errors import DiskError


class Disk(Protocol):
    def free_bytes(self, folder: Path) -> int: ...

    def write(self, file: FileIO, offset_bytes: int, data: bytes | memoryview) -> None:
        """Write all of the data, or raise OSError."""

    def sync(self, file: FileIO) -> None:
        """Return once everything written would survive a power cut."""

    def sync_folder(self, folder: Path) -> None:
        """Return once the names of the folder's files would survive a power cut."""


class RealDisk:
    def free_bytes(self, folder: Path) -> int:
        return shutil.disk_usage(folder).free

    def write(self, file: FileIO, offset_bytes: int, data: bytes | memoryview) -> None:
        file.seek(offset_bytes)
        rest = memoryview(data)
        while rest:
            rest = rest[file.write(rest) :]

    def sync(self, file: FileIO) -> None:
        if sys.platform == "darwin":
            import fcntl

            # fsync on macOS leaves the data in the drive's cache, but is all that network drives offer.
            try:
                fcntl.fcntl(file, fcntl.F_FULLFSYNC)
                return
            except OSError as error:
                if error.errno not in (errno.ENOTSUP, errno.EINVAL, errno.ENOTTY):
                    raise
        os.fsync(file)

    def sync_folder(self, folder: Path) -> None:
        try:
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
        except OSError as error:
            # Windows cannot open a folder, and some network drives cannot sync one.
            if error.errno not in (errno.EACCES, errno.EINVAL, errno.ENOTSUP):
                raise


class DiskFullError(DiskError):
    """There is no room, or too little to go on."""


def disk_error(path: Path, error: OSError) -> DiskError:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return DiskFullError(f"The disk is full, so {path} cannot grow. Free some space or use another disk.")
    return DiskError(f"Cannot write to {path}: {error.strerror or error}. Check the disk, or use another.")
