"""A line to Zaber devices through the maker's library, which frames, numbers and checks the messages.

Devices are never identified, since that would fetch their description from the internet.
"""

import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

from drivers.errors import InputError, StageError
from drivers.extras import importing_extra
from drivers.stages.settings import StageSettings
from drivers.stages.zaber.protocol import Reply, Request, no_reply

with importing_extra("zaber"):
    from zaber_motion import Library, LogOutputMode, MotionLibException, RequestTimeoutException
    from zaber_motion.ascii import Connection

MOST_IN_FLIGHT = 4


class LibraryLine:
    def __init__(self, settings: StageSettings) -> None:
        self._settings = settings
        self._socket = re.fullmatch(r"socket://([^:/]+):(\d{1,5})", settings.port)
        if "://" in settings.port and not self._socket:
            raise InputError(
                f"The zaber driver cannot open {settings.port!r}. "
                "Set [stage] port to a serial port, or to socket://HOST:PORT."
            )
        self._opened = ExitStack()
        self._ask_all: partial[Iterator[Reply]] | None = None

    def open(self) -> None:
        self.close()
        try:
            if self._socket:
                connection = Connection.open_tcp(self._socket[1], int(self._socket[2]))
            else:
                connection = Connection.open_serial_port(
                    self._settings.port, self._settings.baud, direct=True
                )
            self._opened.enter_context(connection)
        except MotionLibException as error:
            raise StageError(
                f"Cannot open the stage's port {self._settings.port} ({error.message}). Check the name, "
                "the cable, and that no other program, such as Zaber Launcher, is using it."
            ) from error
        pool = self._opened.enter_context(ThreadPoolExecutor(MOST_IN_FLIGHT, "zaber"))
        self._ask_all = partial(pool.map, partial(self._ask_one, connection))

    def close(self) -> None:
        self._ask_all = None
        with suppress(MotionLibException):
            self._opened.close()

    def ask(self, requests: Sequence[Request]) -> list[Reply]:
        if self._ask_all is None:
            raise StageError("The stage is not open. Call open() first.")
        return list(self._ask_all(requests))

    def _ask_one(self, connection: Connection, request: Request) -> Reply:
        timeout_ms = round(1000 * self._settings.reply_timeout_s)
        try:
            reply = connection.generic_command(
                request.command, request.device, request.axis, check_errors=False, timeout=timeout_ms
            )
        except RequestTimeoutException as error:
            raise no_reply(self._settings, request) from error
        except MotionLibException as error:
            raise StageError(
                f"{self._settings.name} has failed ({error.message}). Check the cable."
            ) from error
        return Reply(reply.reply_flag, reply.status, reply.warning_flag, reply.data)


@contextmanager
def exchange_logged(path: Path) -> Iterator[None]:
    """The library appends each line that it sends or receives."""
    Library.set_log_output(LogOutputMode.FILE, str(path))
    try:
        yield
    finally:
        Library.set_log_output(LogOutputMode.OFF)
