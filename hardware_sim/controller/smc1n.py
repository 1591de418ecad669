"""A chain of two X-language indexers at the far end of a serial line."""

import re

from drivers.stages.settings import StageSettings
from hardware_sim.controller.base import Controller
from hardware_sim.controller.smc1n_indexer import Indexer
from hardware_sim.faults import Faults
from hardware_sim.settings import SimSettings

COMMAND = re.compile(r"(\d*)(W3|[A-Z]+)([+-]?(?:\d+\.?\d*|\.\d+))?")


class XController(Controller):
    word = re.compile(rb"[^\r ]*[\r ]|[^\r ]+")

    def __init__(self, stage: StageSettings, world: SimSettings, faults: Faults) -> None:
        super().__init__(stage, world, faults, stage.um_per_step)
        self.echo = world.echo
        self.indexers = {
            address: Indexer(axis, self._report)
            for address, axis in zip(stage.addresses, self.axes, strict=True)
        }
        self._unfinished = b""

    def _restart(self, time_s: float) -> None:
        for unit in self.indexers.values():
            unit.restart(time_s)

    def _next_work_s(self) -> float:
        x, y = self.indexers.values()
        return min(x.next_event_s, y.next_event_s)

    def _work(self, time_s: float) -> None:
        min(self.indexers.values(), key=lambda unit: unit.next_event_s).finish_move()

    def _receive(self, time_s: float, word: bytes) -> None:
        x, y = self.indexers.values()
        if time_s < max(x.awake_s, y.awake_s):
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
