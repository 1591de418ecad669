"""A serial port, reduced to what a stage driver needs."""

import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Protocol

import serial
from serial.urlhandler import protocol_socket

from drivers.errors import InputError, StageError

BITS_PER_BYTE = 10  # with the start and stop bits
READ_SLICE_S = 0.02
WRITE_TIMEOUT_S = 1


class Port(Protocol):
    def open(self) -> None: ...

    def write(self, data: bytes) -> None: ...

    def read(self, timeout_s: float) -> bytes:
        """Whatever has arrived. May return nothing before the time is up."""

    def close(self) -> None: ...


class SerialPort:
    """A device name or any pyserial URL, held exclusively. A steady DTR stays at its level after closing."""

    def __init__(self, name: str, baud: int, steady_dtr: bool | None = None) -> None:
        self._name = name
        self._steady_dtr = steady_dtr
        try:
            # The timeout stays fixed, because changing it reconfigures the port.
            self._serial = serial.serial_for_url(
                name,
                baud,
                timeout=READ_SLICE_S,
                write_timeout=None if name.lower().startswith("rfc2217:") else WRITE_TIMEOUT_S,  # unsupported
                exclusive=True,
                do_not_open=True,
            )
        except (ValueError, serial.SerialException) as error:
            raise InputError(f"{name!r} is not a serial port: {error}. Correct [stage] port.") from error

    def open(self) -> None:
        with self._failing("open", "Check the name, the cable, and that no other program is using it."):
            # RTS alone restarts some boards, and holds an ESP32 in reset.
            self._serial.dtr = self._serial.rts = self._steady_dtr is not False
            self._serial.open()
            if isinstance(self._serial, protocol_socket.Serial):
                # TCP would hold each request back until the one before was acknowledged, up to 0.2 s later.
                connection = self._serial._socket  # type: ignore[attr-defined]
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            elif self._steady_dtr and sys.platform != "win32" and isinstance(self._serial, serial.Serial):
                import termios

                modes = termios.tcgetattr(self._serial)
                modes[2] &= ~termios.HUPCL
                termios.tcsetattr(self._serial, termios.TCSANOW, modes)

    def write(self, data: bytes) -> None:
        with self._failing("write to", "Check the cable."):
            self._serial.write(data)

    def read(self, timeout_s: float) -> bytes:
        with self._failing("read from", "Check the cable."):
            return self._serial.read(max(self._serial.in_waiting, 1))

    def close(self) -> None:
        with suppress(OSError):
            self._serial.close()

    @contextmanager
    def _failing(self, action: str, advice: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # pyserial's back ends let termios.error, ValueError and more through
            raise StageError(f"Cannot {action} the stage's port {self._name} ({error}). {advice}") from error
