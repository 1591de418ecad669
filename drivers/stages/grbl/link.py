"""Commands and status reports on a line to GRBL, each with a deadline."""

import math
import threading
from collections.abc import Callable
from contextlib import suppress

from drivers.clock import Clock
from drivers.errors import StageError
from drivers.stages.common.line_reader import LineReader
from drivers.stages.common.port import BITS_PER_BYTE, Port
from drivers.stages.grbl import protocol as grbl
from drivers.stages.settings import StageSettings

BOOT_S = 2.5
STATUS_GAP_S = 0.1  # its authors advise against asking more often
CANCEL_CHECK_S = 0.05


class SilenceError(StageError):
    """Nothing readable came in time."""


class RestartError(StageError):
    """The banner came."""


class CodeError(StageError):
    def __init__(self, message: str, code: int) -> None:
        super().__init__(message)
        self.code = code


class RefusalError(CodeError):
    """A command was answered with error:N, and not carried out."""


class AlarmError(CodeError):
    """ALARM:N came. The motors have stopped dead."""


class GrblLink:
    def __init__(
        self, port: Port, settings: StageSettings, clock: Clock, on_banner: Callable[[], None]
    ) -> None:
        self.byte_s = BITS_PER_BYTE / settings.baud
        self.asked_s = -math.inf  # for the status
        self.sent_s = -math.inf  # when the last command will have reached the board
        self._port = port
        self._on_banner = on_banner
        self._clock = clock
        self._name = settings.name
        self._timeout_s = settings.reply_timeout_s
        self._reader = LineReader(port, clock, settings.reply_timeout_s)
        self._unanswered: str | None = None

    def open(self) -> None:
        self._reader.clear()
        self._unanswered = None
        self._port.open()

    def close(self) -> None:
        self._port.close()

    def status(self) -> grbl.Status:
        self._clock.sleep_until(self.asked_s + STATUS_GAP_S)
        self.asked_s = self._clock.now()
        self._port.write(grbl.ASK_STATUS)
        deadline_s = self._clock.now() + self._timeout_s
        while not (status := grbl.parse_status(self._next_line("?", deadline_s))):
            pass
        return status

    def command(self, text: str) -> list[bytes]:
        """The lines that come before the ok."""
        self._send(text)
        # A listing may take longer than one reply is allowed to.
        return self._await_ok(text, self._clock.now() + self._timeout_s + 1000 * self.byte_s)

    def command_twice(self, text: str) -> list[bytes]:
        """For values that nothing else confirms."""
        if (lines := self.command(text)) != self.command(text):
            raise StageError(f"{self._name} gave two different answers to {text}. Check the cable.")
        return lines

    def home(self, longest_s: float, cancel: threading.Event) -> bool:
        """Tells whether it finished. Meanwhile it answers nothing, and only a reset stops it."""
        self._send("$H")
        deadline_s = self._clock.now() + longest_s
        try:
            while not cancel.is_set() and self._clock.now() < deadline_s:
                with suppress(SilenceError):
                    self._await_ok("$H", self._clock.now() + CANCEL_CHECK_S)
                    return True
            return False
        finally:
            if self._unanswered:
                self.reset()

    def cancel_jog(self) -> None:
        self._port.write(grbl.CANCEL_JOG)
        if self._unanswered:  # the cancel may have overtaken the jog
            with suppress(SilenceError, RefusalError):
                self._await_ok(self._unanswered, self._clock.now() + self._timeout_s)
            self._port.write(grbl.CANCEL_JOG)

    def reset(self) -> None:
        """Keeps the machine position, and clears the origin and any hold."""
        self._unanswered = None
        self._port.write(grbl.RESET)
        deadline_s = self._clock.now() + BOOT_S
        while not grbl.is_banner(self._any_line("a reset", deadline_s)):
            pass
        # After some alarms it has also reset itself, and greets twice.
        while (
            self._clock.now() < deadline_s
            and self._reader.next_line(self._clock.now() + STATUS_GAP_S) is not None
        ):
            pass

    def _send(self, text: str) -> None:
        self._unanswered = text
        self._port.write(f"{text}\n".encode("ascii"))  # \r\n would count as two lines
        self.sent_s = self._clock.now() + (len(text) + 1) * self.byte_s

    def _await_ok(self, text: str, deadline_s: float) -> list[bytes]:
        lines = []
        while (line := self._next_line(text, deadline_s)) != b"ok":
            if (code := grbl.parse_code(b"error", line)) is not None:
                self._unanswered = None
                raise RefusalError(
                    f"{self._name} answered {text} with error:{code}. Check its settings.", code
                )
            if line.startswith((b"$", b"[G")):
                lines.append(line)
        self._unanswered = None
        return lines

    def _any_line(self, request: str, deadline_s: float) -> bytes:
        line = self._reader.next_line(deadline_s)
        if line is None:
            raise SilenceError(
                f"{self._name} gave no readable answer to {request} in time. Check its power and cable, "
                "that it runs GRBL 1.1, and baud and dtr in the rig file."
            )
        if grbl.is_banner(line):
            self._on_banner()
        return line

    def _next_line(self, request: str, deadline_s: float) -> bytes:
        if grbl.is_banner(line := self._any_line(request, deadline_s)):
            raise RestartError(f"{self._name} has restarted. Run `wormtrack home`.")
        if (code := grbl.parse_alarm(line)) is not None:
            raise AlarmError(f"{self._name} raised ALARM:{code}. Run `wormtrack home`.", code)
        return line
