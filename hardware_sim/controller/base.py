"""What all simulated stage controllers share: two axes, and a serial line with its timing and faults."""

import math
import random
import re
import threading
from abc import ABC, abstractmethod
from collections import deque

from drivers.geometry import Vector
from drivers.stages.common.port import BITS_PER_BYTE
from drivers.stages.settings import StageSettings
from hardware_sim.controller.axis import Axis
from hardware_sim.faults import FaultKind, Faults
from hardware_sim.settings import SimSettings

TRAVEL_UM = 25_000  # from the middle to each limit switch
LATE_S = 0.8


class Controller(ABC):
    """Works out what happened only when asked about a time, so it needs no thread of its own."""

    word: re.Pattern[bytes]  # cuts written bytes after each one that the controller acts on

    def __init__(self, stage: StageSettings, world: SimSettings, faults: Faults, um_per_step: float) -> None:
        self.faults = faults
        self.axes = [Axis(world.backlash_um / um_per_step, TRAVEL_UM / um_per_step, faults) for _ in "XY"]
        self._um_per_step = um_per_step
        self._byte_s = BITS_PER_BYTE / stage.baud
        self._random = random.Random(world.seed)
        self._restarts_s = deque(faults.starts_s(FaultKind.CONTROLLER_REBOOT))
        self._arriving: deque[tuple[float, bytes]] = deque()
        self._leaving: deque[tuple[float, bytes]] = deque()
        self._arrived_s = self._left_s = -math.inf  # until when each direction of the line is busy
        self._lock = threading.RLock()  # the camera looks at the table from another thread

    @abstractmethod
    def _receive(self, time_s: float, word: bytes) -> None: ...

    @abstractmethod
    def _restart(self, time_s: float) -> None: ...

    @abstractmethod
    def _next_work_s(self) -> float:
        """When it will next act by itself, such as at the end of a move."""

    @abstractmethod
    def _work(self, time_s: float) -> None:
        """Do what _next_work_s() announced."""

    def connect(self, time_s: float) -> None:
        """A host opens the port. What was sent while it was closed is gone."""
        self.read(time_s)

    def power_cycle(self, time_s: float) -> None:
        with self._lock:
            self._advance(time_s)
            self._restart(time_s)

    def write(self, time_s: float, data: bytes) -> None:
        with self._lock:
            for word in self.word.findall(data):
                self._arrived_s = max(self._arrived_s, time_s) + len(word) * self._byte_s
                self._arriving.append((self._arrived_s, word))

    def read(self, time_s: float) -> tuple[bytes, float]:
        """The bytes that have reached the host by a time, and the earliest time that more could."""
        with self._lock:
            next_s, data = self._advance(time_s), b""
            while self._leaving and self._leaving[0][0] <= time_s:
                data += self._leaving.popleft()[1]
            return data, min(next_s, self._leaving[0][0]) if self._leaving else next_s

    def table_um_at(self, time_s: float) -> Vector:
        with self._lock:
            self._advance(time_s)
            x, y = self.axes
            return Vector(x.table_at(time_s) * self._um_per_step, y.table_at(time_s) * self._um_per_step)

    def _advance(self, time_s: float) -> float:
        """Do all that is due by a time. Returns when the next thing is."""
        while True:
            work_s = self._next_work_s()
            restart_s = self._restarts_s[0] if self._restarts_s else math.inf
            event_s = min(work_s, restart_s, self._arriving[0][0] if self._arriving else math.inf)
            if event_s > time_s:
                return event_s
            if event_s == work_s:
                self._work(event_s)
            elif event_s == restart_s:
                self._restart(self._restarts_s.popleft())
            else:
                self._receive(*self._arriving.popleft())

    def _send(self, time_s: float, data: bytes) -> None:
        if self.faults.active(FaultKind.MISSING_REPLIES, time_s):
            return
        if self.faults.active(FaultKind.GARBLED_REPLIES, time_s) and self._random.random() < 0.5:
            index = self._random.randrange(len(data))
            data = data[:index] + bytes([data[index] ^ 1 << self._random.randrange(8)]) + data[index + 1 :]
        if self.faults.active(FaultKind.LATE_REPLIES, time_s):
            time_s += LATE_S
        split = self.faults.active(FaultKind.SPLIT_REPLIES, time_s)
        for piece in [bytes([byte]) for byte in data] if split else [data]:
            self._left_s = max(self._left_s, time_s) + len(piece) * self._byte_s
            self._leaving.append((self._left_s, piece))
