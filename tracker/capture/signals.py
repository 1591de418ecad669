"""Ctrl-C and its kin, held back until the stage is stopped and the file closed."""

import signal
import threading
from types import FrameType
from typing import Any, Self


def stop_signals() -> list[signal.Signals]:
    """Those that this system has. Under nohup, a closed terminal is no request to stop."""
    return [
        number
        for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
        if (number := getattr(signal, name, None))
        and not (name == "SIGHUP" and signal.getsignal(number) == signal.SIG_IGN)
    ]


class HeldSignals:
    """Only the main thread gets signals; on any other this does nothing."""

    def __init__(self) -> None:
        self.received = False  # a plain flag, since a handler must take no lock
        self.in_user_code = False  # which may never return, so there a signal raises at once
        self.is_closing = False  # a slow disk can make that long, so a second signal gives up
        self._previous: dict[int, Any] = {}

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            for number in stop_signals():
                if signal.getsignal(number) is not None:  # or it could not be put back
                    self._previous[number] = signal.signal(number, self._receive)
        return self

    def __exit__(self, *exception: object) -> None:
        for number, handler in self._previous.items():
            signal.signal(number, handler)

    def _receive(self, number: int, frame: FrameType | None) -> None:
        was_received, self.received = self.received, True
        if self.in_user_code or (self.is_closing and was_received):
            self.in_user_code = self.is_closing = False
            raise KeyboardInterrupt
