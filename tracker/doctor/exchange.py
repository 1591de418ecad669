"""Writes down all that passes between a stage driver and its controller."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from drivers.clock import Clock
from drivers.errors import InputError
from drivers.stages.common.port import Port, SerialPort
from drivers.stages.grbl.stage import grbl_port
from drivers.stages.settings import StageSettings
from tracker.recording.files import new_file


class TappedPort:
    def __init__(self, port: Port, clock: Clock, file: TextIO) -> None:
        self._port = port
        self._clock = clock
        self._file = file
        self._start_s = clock.now()

    def open(self) -> None:
        self._note("open")
        self._port.open()

    def write(self, data: bytes) -> None:
        self._note(f"> {data!r}")
        self._port.write(data)

    def read(self, timeout_s: float) -> bytes:
        if data := self._port.read(timeout_s):
            self._note(f"< {data!r}")
        return data

    def close(self) -> None:
        self._note("close")
        self._port.close()

    def _note(self, text: str) -> None:
        print(f"{self._clock.now() - self._start_s:8.4f} {text}", file=self._file)


def start_exchange_file(path: Path, settings: StageSettings | None, heading: str) -> None:
    if settings is None or settings.driver not in ("smc1n", "zaber", "grbl"):
        raise InputError("--save-exchange needs a --rig whose stage is smc1n, zaber or grbl.")
    with new_file(path) as file, file:
        file.write(f"# {heading}\n# {settings.model_dump_json(exclude_none=True)}\n".encode())


@contextmanager
def watched_port(settings: StageSettings, clock: Clock, path: Path | None) -> Iterator[Port | None]:
    """Yields the port for a driver that takes one. With a path, adds the exchange to that file."""
    if settings.driver in ("smc1n", "grbl"):
        port = grbl_port(settings) if settings.driver == "grbl" else SerialPort(settings.port, settings.baud)
        if path is None:
            yield port
            return
        with path.open("a", encoding="utf-8") as file:
            print("# Seconds, then > for bytes sent and < for bytes received.", file=file)
            yield TappedPort(port, clock, file)
    elif path:
        from drivers.stages.zaber.link import exchange_logged

        with exchange_logged(path):
            yield None
    else:
        yield None
