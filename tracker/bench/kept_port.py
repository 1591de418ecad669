"""Keeps a serial port open between its users, for a board that restarts whenever the port is opened."""

from collections.abc import Iterator
from contextlib import contextmanager

from drivers.errors import StageError
from drivers.stages.common.port import Port
from drivers.stages.grbl.stage import grbl_port
from drivers.stages.settings import StageSettings


class KeptPort:
    """It is lent to one stage at a time, and stays open until `let_go`, a failure or another line."""

    _port: Port  # set by lend()

    def __init__(self) -> None:
        self._line: tuple[object, ...] = ()
        self._is_open = self._is_newly_lent = False

    def lend(self, settings: StageSettings | None) -> Port | None:
        """For a stage that is about to be opened. None: its driver should open a port of its own."""
        if settings is None or settings.driver != "grbl":
            self.let_go()
            return None
        if (line := (settings.port, settings.baud, settings.dtr)) != self._line:
            self.let_go()
            self._port, self._line = grbl_port(settings), line
        self._is_newly_lent = True
        return self

    def let_go(self) -> None:
        if self._is_open:
            self._is_open = False
            self._port.close()

    def open(self) -> None:
        """A stage opens its port again only to reconnect, and then it must be opened in earnest."""
        if not (self._is_open and self._is_newly_lent):
            self.let_go()
            self._port.open()
        self._is_open, self._is_newly_lent = True, False

    def write(self, data: bytes) -> None:
        with self._letting_go_on_failure():
            self._port.write(data)

    def read(self, timeout_s: float) -> bytes:
        with self._letting_go_on_failure():
            return self._port.read(timeout_s)

    def close(self) -> None:
        """It stays open for the next stage."""

    @contextmanager
    def _letting_go_on_failure(self) -> Iterator[None]:
        try:
            yield
        except StageError:
            self.let_go()
            raise
