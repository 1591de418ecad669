"""Keeps a serial port open between its users, for a board that restarts whenever the port is opened."""

from collections.abc import Iterator
from contextlib import contextmanager

from drivers.errors import StageError
from drivers.stages.common.port import Port
from drivers.stages.grbl.stage import grbl_port
from drivers.stages.settings import StageSettings


class _Keeper:
    """One for the process, as a port is. Its users must take turns."""

    def __init__(self) -> None:
        self.is_keeping = False
        self.port: Port | None = None
        self.line: tuple[object, ...] = ()

    def let_go(self) -> None:
        if self.port:
            self.port.close()
        self.port, self.line = None, ()


_keeper = _Keeper()


def keep_ports(is_keeping: bool) -> None:
    """Either way, this closes the port that was kept."""
    _keeper.let_go()
    _keeper.is_keeping = is_keeping


def kept_port(settings: StageSettings) -> Port | None:
    """The port for a stage that is about to be opened, or None where its driver should open its own."""
    if _keeper.is_keeping and settings.driver == "grbl":
        return _Loan(settings)
    _keeper.let_go()
    return None


class _Loan:
    def __init__(self, settings: StageSettings) -> None:
        self._port: Port = grbl_port(settings)
        self._line = settings.port, settings.baud, settings.dtr
        self._was_opened = False

    def open(self) -> None:
        """A stage opens its port again only to reconnect, and then it must be opened in earnest."""
        if self._was_opened or _keeper.line != self._line:
            _keeper.let_go()
            self._port.open()
            _keeper.port, _keeper.line = self._port, self._line
        self._port, self._was_opened = _keeper.port or self._port, True

    def write(self, data: bytes) -> None:
        with _letting_go_on_failure():
            self._port.write(data)

    def read(self, timeout_s: float) -> bytes:
        with _letting_go_on_failure():
            return self._port.read(timeout_s)

    def close(self) -> None:
        """It stays open for the next stage."""


@contextmanager
def _letting_go_on_failure() -> Iterator[None]:
    try:
        yield
    except StageError:
        _keeper.let_go()
        raise
