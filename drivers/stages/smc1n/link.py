"""Requests and reports on a chain of X-language indexers, each with a deadline."""

from drivers.clock import Clock
from drivers.errors import StageError
from drivers.stages.common.line_reader import LineReader
from drivers.stages.common.port import BITS_PER_BYTE, Port
from drivers.stages.settings import StageSettings
from drivers.stages.smc1n.protocol import Query, command


class NoReplyError(StageError):
    """No readable report came in time."""


class XLink:
    """Reports do not name their sender, so only one query is ever in flight."""

    def __init__(self, port: Port, settings: StageSettings, clock: Clock) -> None:
        self.name = settings.name
        self.byte_s = BITS_PER_BYTE / settings.baud
        self.sent_s = 0.0  # when the last request will have reached the controller
        self.heard_s = 0.0  # when the last report came
        self.longest_silence_s = 0.0
        self._port = port
        self._clock = clock
        self._timeout_s = settings.reply_timeout_s
        self._echoes = False
        self._reader = LineReader(port, clock, settings.reply_timeout_s)

    def open(self) -> None:
        self._reader.clear()
        self._echoes = False
        self._port.open()

    def close(self) -> None:
        self._port.close()

    def send(self, address: int, text: str) -> bytes:
        data = command(address, text)
        self.sent_s = max(self.sent_s, self._clock.now()) + len(data) * self.byte_s
        self._port.write(data)
        return data.strip()

    def send_checked(self, requests: list[tuple[int, str]]) -> None:
        """Send, and where the controller echoes, make sure that it heard every character right."""
        awaited = [self.send(address, text) for address, text in requests]
        while self._echoes and awaited:
            line = self._next_line(awaited[0])
            if line in awaited:
                awaited.remove(line)

    def ask[T](self, address: int, query: Query[T]) -> T:
        """Skips echoes, noise and late reports of other kinds."""
        request = self.send(address, query.text)
        while (value := query.parse(self._next_line(request))) is None:
            pass
        self.longest_silence_s = max(self.longest_silence_s, self._clock.now() - self.heard_s)
        self.heard_s = self._clock.now()
        return value

    def ask_twice[T](self, address: int, query: Query[T]) -> T:
        """For a value that nothing else confirms: noise can turn one digit into another."""
        value = self.ask(address, query)
        if self.ask(address, query) != value:
            raise StageError(
                f"{self.name} gave two different answers to {address}{query.text}. "
                "Check the cable, and that nothing else is moving the stage."
            )
        return value

    def _next_line(self, request: bytes) -> bytes:
        if (line := self._reader.next_line(self.sent_s + self._timeout_s)) is None:
            raise NoReplyError(
                f"{self.name} gave no readable answer to {request.decode()} within {self._timeout_s:g} s. "
                "Check its power and cable, and baud and addresses in the rig file."
            )
        # Some units may echo commands but not queries, so any echo will do.
        self._echoes |= line[:1].isdigit()
        return line
