"""Stands in for zaber-motion, which keeps real time and opens its own port, with the same bytes."""

import itertools
import re
from collections.abc import Sequence

from drivers.clock import Clock
from drivers.stages.common.line_reader import LineReader
from drivers.stages.common.port import Port
from drivers.stages.settings import StageSettings
from drivers.stages.zaber.protocol import Reply, Request, no_reply
from hardware_sim.controller.zaber import checksum

REPLY = re.compile(rb"@(\d\d) (\d) (\d\d) (OK|RJ) (IDLE|BUSY) ([A-Z-]{2}) ([ -9;-~]+)")


class SimulatedZaberLine:
    def __init__(self, port: Port, settings: StageSettings, clock: Clock) -> None:
        self._port = port
        self._settings = settings
        self._clock = clock
        self._reader = LineReader(port, clock, settings.reply_timeout_s)
        self._ids = itertools.cycle(range(100))

    def open(self) -> None:
        self._reader.clear()
        self._port.open()

    def close(self) -> None:
        self._port.close()

    def ask(self, requests: Sequence[Request]) -> list[Reply]:
        asked = {(request.device, request.axis, next(self._ids)): request for request in requests}
        for (device, axis, message_id), request in asked.items():
            body = f"{device} {axis} {message_id:02d} {request.command}".strip()
            self._port.write(f"/{body}:{checksum(body)}\n".encode())
        deadline_s = self._clock.now() + self._settings.reply_timeout_s
        replies: dict[tuple[int, ...], Reply] = {}
        while missing := [request for key, request in asked.items() if key not in replies]:
            if (line := self._reader.next_line(deadline_s)) is None:
                raise no_reply(self._settings, missing[0])
            if match := REPLY.fullmatch(line):
                replies[tuple(map(int, match.groups()[:3]))] = Reply(*map(bytes.decode, match.groups()[3:]))
        return [replies[key] for key in asked]
