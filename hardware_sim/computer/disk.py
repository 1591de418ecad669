"""A real disk that can be made to seem slow or full."""

import errno
import os
from io import FileIO
from pathlib import Path
from typing import Protocol

from drivers.clock import Clock
from hardware_sim.faults import FaultKind, Faults

SLOW_BYTES_PER_S = 10_000
SLOW_STEP_S = 0.1
ROOM_WHEN_FULL_BYTES = 8_000_000


class _Disk(Protocol):
    def free_bytes(self, folder: Path) -> int: ...

    def write(self, file: FileIO, offset_bytes: int, data: bytes | memoryview) -> None: ...

    def sync(self, file: FileIO) -> None: ...

    def sync_folder(self, folder: Path) -> None: ...


class SimulatedDisk:
    """slow-disk: writes crawl while the fault lasts. full-disk: from its start, a few MB are all there is."""

    def __init__(self, real_disk: _Disk, clock: Clock, faults: Faults) -> None:
        self._disk = real_disk
        self._clock = clock
        self._faults = faults
        self._room_bytes = ROOM_WHEN_FULL_BYTES

    def free_bytes(self, folder: Path) -> int:
        return self._room_bytes if self._faults.struck(FaultKind.FULL_DISK) else self._disk.free_bytes(folder)

    def write(self, file: FileIO, offset_bytes: int, data: bytes | memoryview) -> None:
        done_s = self._clock.now() + len(data) / SLOW_BYTES_PER_S
        while self._faults.active(FaultKind.SLOW_DISK) and self._clock.now() < done_s:
            self._clock.sleep(SLOW_STEP_S)
        if self._faults.struck(FaultKind.FULL_DISK):
            if len(data) > self._room_bytes:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            self._room_bytes -= len(data)
        self._disk.write(file, offset_bytes, data)

    def sync(self, file: FileIO) -> None:
        # Syncs follow real time, so delaying them would make a seeded run unrepeatable.
        self._disk.sync(file)

    def sync_folder(self, folder: Path) -> None:
        self._disk.sync_folder(folder)
