"""A chain of two X-language indexers at the far end of a serial line."""

import math
import random
import re
import threading
from collections import deque

from drivers.geometry import Vector
from drivers.stages.port import BITS_PER_BYTE
from drivers.stages.settings import StageSettings
from hardware_sim.axis import Axis
from hardware_sim.faults import FaultKind, Faults
from hardware_sim.indexer import Indexer
from hardware_sim.settings import SimSettings

TRAVEL_UM = 25_000  # from the middle to each limit switch
LATE_S = 0.8
COMMAND = re.compile(r"(\d*)(W3|[A-Z]+)([+-]?(?:\d+\.?\d*|\.\d+))?")
WORD = re.compile(rb"[^\r ]*[\r ]|[^\r ]+")


class XController:
    """Works out what happened only when asked about a time, so it needs no thread of its own."""

    def __init__(self, stage: StageSettings, world: SimSettings, faults: Faults) -> None:
        self.echo = world.echo
        self.faults = faults
        self.indexers = {
            address: Indexer(
                Axis(world.backlash_um / stage.um_per_step),
                TRAVEL_UM / stage.um_per_step,
                faults,
                self._report,
            )
            for address in stage.addresses
        }
        self._um_per_step = stage.um_per_step
        self._byte_s = BITS_PER_BYTE / stage.baud
        self._random = random.Random(world.seed)
        self._restarts_s = deque(faults.starts_s(FaultKind.CONTROLLER_REBOOT))
        self._arriving: deque[tuple[float, bytes]] = deque()
        self._leaving: deque[tuple[float, bytes]] = deque()
        self._arrived_s = self._left_s = -math.inf  # until when each direction of the line is busy
        self._unfinished = b""
        self._lock = threading.Lock()  # the camera looks at the table from another thread

    def write(self, time_s: float, data: bytes) -> None:
        with self._lock:
            for word in WORD.findall(data):
                self._arrived_s = max(self._arrived_s, time_s) + len(word) * self._byte_s
                self._arriving.append((self._arrived_s, word))

    def read(self, time_s: float) -> tuple[bytes, float]:
        """The bytes that have reached the host by a time, and the earliest time that more could."""
        with self._lock:
            self._advance(time_s)
            data = b""
            while self._leaving and self._leaving[0][0] <= time_s:
                data += self._leaving.popleft()[1]
            return data, min(self._next_event_s(), self._leaving[0][0] if self._leaving else math.inf)

    def table_um_at(self, time_s: float) -> Vector:
        with self._lock:
            self._advance(time_s)
            return Vector(
                *(unit.axis.table_at(time_s) * self._um_per_step for unit in self.indexers.values())
            )

    def _next_event_s(self) -> float:
        return min(
            self._arriving[0][0] if self._arriving else math.inf,
            self._restarts_s[0] if self._restarts_s else math.inf,
            *(unit.next_event_s for unit in self.indexers.values()),
        )

    def _advance(self, time_s: float) -> None:
        while (event_s := self._next_event_s()) <= time_s:
            for unit in self.indexers.values():
                if unit.next_event_s == event_s:
                    unit.finish_move()
            if self._restarts_s and self._restarts_s[0] == event_s:
                self._restarts_s.popleft()
                for unit in self.indexers.values():
                    unit.restart(event_s)
            if self._arriving and self._arriving[0][0] == event_s:
                self._receive(*self._arriving.popleft())

    def _receive(self, time_s: float, word: bytes) -> None:
        if any(time_s < unit.awake_s for unit in self.indexers.values()):
            return
        if self.echo:
            self._send(time_s - (len(word) - 1) * self._byte_s, word)  # byte by byte, as they came in
        self._unfinished = (self._unfinished + word)[-64:]
        if word.endswith((b"\r", b" ")):
            command = COMMAND.fullmatch(self._unfinished.decode("latin-1").strip())
            self._unfinished = b""
            if command:
                address, name, value = command.groups("")
                self._dispatch(time_s, int(address) if address else None, name, value)

    def _dispatch(self, time_s: float, address: int | None, name: str, value: str) -> None:
        if name == "SSA":
            self.echo = value == "0"
        for own_address, unit in self.indexers.items():
            if address in (None, own_address):
                unit.receive(time_s, name, value)

    def _report(self, time_s: float, payload: str) -> None:
        self._send(time_s, f"*{payload}\r".encode())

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
