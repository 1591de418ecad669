"""A second process for heavy work. A thread would take the interpreter from a recording in progress."""

import multiprocessing
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import wait
from typing import Any

from drivers.errors import WormtrackError

type Progress = Callable[[float], object]

PROGRESS_EVERY_S = 0.05
_SPAWNING = multiprocessing.get_context("spawn")  # a fork would copy the locks of the window's threads


class _CancelledError(Exception):
    pass


class Worker:
    """The process starts with the first call. Make one call at a time; any thread may close it."""

    def __init__(self) -> None:
        self._pipe, self._far_end = _SPAWNING.Pipe()
        self._process = _SPAWNING.Process(target=_serve, args=(self._far_end,), daemon=True)
        self._changing = threading.Lock()

    def call[T](self, function: Callable[..., T], on_progress: Progress | None = None) -> T:
        """The function must pickle. An error raised by `on_progress` lets it tidy up, and is then raised."""
        cancelling: Exception | None = None
        try:
            self._start()
            self._pipe.send((function, on_progress is not None))
            kind, value = self._receive()
            while kind == "progress" and on_progress:
                try:
                    on_progress(value)
                except Exception as error:
                    cancelling = error
                self._pipe.send(cancelling is None)
                kind, value = self._receive()
        except (EOFError, OSError) as error:
            raise WormtrackError(
                "The work in the background ended early. Memory may have run out."
            ) from error
        if kind == "error":
            raise cancelling or value
        result: T = value
        return result

    def close(self) -> None:
        """At once, even in the middle of a call."""
        with self._changing:
            self._far_end.close()
            if self._process.is_alive():
                self._process.kill()
                self._process.join()

    def _receive(self) -> Any:
        """On Windows the pipe stays open if the process ends before it has taken its end over."""
        wait([self._pipe, self._process.sentinel])
        if not self._pipe.poll():
            raise EOFError
        return self._pipe.recv()

    def _start(self) -> None:
        with self._changing:
            if not self._far_end.closed:
                self._process.start()
                self._far_end.close()  # so that the pipe ends if the process does


def _serve(pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the window hears it too, and ends the work tidily
    due_s = 0.0

    def on_progress(share: float) -> None:
        nonlocal due_s
        if time.monotonic() < due_s:
            return
        due_s = time.monotonic() + PROGRESS_EVERY_S
        try:
            pipe.send(("progress", share))
            go_on = pipe.recv()
        except EOFError, OSError:
            go_on = False
        if not go_on:
            raise _CancelledError

    with suppress(EOFError, OSError):  # the window has gone
        while True:
            function, tells_progress = pipe.recv()
            try:
                answer = "result", function(on_progress=on_progress) if tells_progress else function()
            except Exception as error:
                answer = "error", error
            pipe.send(answer)
