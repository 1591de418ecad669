"""Makes a report in a process of its own, at low priority, so that a recording never waits for it."""

import _thread
import ctypes
import multiprocessing
import os
import signal
import sys
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from drivers.errors import InputError, WormtrackError

NICENESS, WINDOWS_IDLE_PRIORITY = 19, 0x40  # the lowest priority
THREAD_SETTINGS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM")
FAULT = "This is a fault in wormtrack: please report it."
DIED = "The report's process ended early, perhaps for want of memory. Try again: what was measured is kept."


class ReportState(StrEnum):
    WORKING = "working"
    CANCELLING = "cancelling"
    CANCELLED = "cancelled"
    FAILED = "failed"
    DONE = "done"


@dataclass(frozen=True)
class ReportStatus:
    state: ReportState = ReportState.WORKING
    message: str = "Looking for recordings"  # the present step, or why it failed
    share: float | None = None
    left_out: dict[Path, str] = field(default_factory=dict)  # with the reason
    page: Path | None = None

    @property
    def is_over(self) -> bool:
        return self.state not in (ReportState.WORKING, ReportState.CANCELLING)


class ReportJob:
    """No method waits. Python itself waits for the process before it exits."""

    def __init__(self, folder: Path, unfinished: Path | None = None) -> None:
        context = multiprocessing.get_context("spawn")
        self._status = ReportStatus()
        self._pipe, theirs = context.Pipe()
        with theirs:
            self.process = context.Process(
                target=_work,
                args=(folder.absolute(), unfinished and unfinished.absolute(), NICENESS, theirs),
                name="report",
            )
            self.process.start()

    def status(self) -> ReportStatus:
        if self._pipe.closed:
            return self._status
        has_died = not self.process.is_alive()  # asked first, so that its last words are still read
        with suppress(EOFError, OSError):
            while self._pipe.poll():
                self._status = replace(self._status, **self._pipe.recv())
        if has_died and not self._status.is_over:
            self._status = replace(self._status, state=ReportState.FAILED, message=DIED)
        if self._status.is_over:
            self._pipe.close()
        return self._status

    def cancel(self) -> None:
        if self.status().state is ReportState.WORKING:
            self._status = replace(self._status, state=ReportState.CANCELLING)
            with suppress(OSError):
                self._pipe.send("cancel")

    def leave(self) -> None:
        """It carries on, and opens the report in the browser by itself."""
        self._pipe.close()


def _work(folder: Path, unfinished: Path | None, niceness: int, pipe: Any) -> None:
    cancelled = threading.Event()

    def await_cancel() -> None:
        with suppress(EOFError, OSError):
            pipe.recv()
            cancelled.set()
            _thread.interrupt_main()

    def tell(**changes: object) -> None:
        if cancelled.is_set():  # a library may have swallowed the interrupt
            raise KeyboardInterrupt
        with suppress(OSError):
            pipe.send(changes)

    try:
        try:
            signal.signal(signal.SIGINT, signal.default_int_handler)
            threading.Thread(target=await_cancel, daemon=True).start()
            _give_way(niceness)
            page = _report(folder, unfinished, tell)
        finally:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
        outcome: dict[str, Any] = {"state": ReportState.DONE, "page": page}
    except (Exception, KeyboardInterrupt) as error:
        is_cancelled = cancelled.is_set() or isinstance(error, KeyboardInterrupt)
        is_explained = isinstance(error, WormtrackError | OSError)
        outcome = {
            "state": ReportState.CANCELLED if is_cancelled else ReportState.FAILED,
            "message": str(error) if is_explained else f"{error!r}. {FAULT}",
        }
    try:
        pipe.send(outcome)
    except OSError:  # the window has closed
        if outcome["state"] is not ReportState.CANCELLED:
            webbrowser.open((outcome.get("page") or _failure_note(folder, outcome["message"])).as_uri())


def _give_way(niceness: int) -> None:
    """It comes before the libraries load, and workers inherit it."""
    if sys.platform != "win32":
        os.nice(niceness)
    elif niceness:
        ctypes.windll.kernel32.SetPriorityClass(ctypes.c_void_p(-1), WINDOWS_IDLE_PRIORITY)  # this process
    os.environ.update(dict.fromkeys(THREAD_SETTINGS, "1"))


def _report(folder: Path, unfinished: Path | None, tell: Callable[..., None]) -> Path:
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}. Choose another.")
    from joblib.externals import loky

    os.environ["LOKY_MAX_CPU_COUNT"] = str(max(loky.cpu_count() - 1, 1))
    from tracker.bench.report.folder import report_on

    try:
        return report_on(
            folder,
            unfinished,
            lambda step, share: tell(message=step, share=share),
            lambda reasons: tell(left_out=reasons),
        )
    finally:  # idle workers would keep this process alive for minutes
        loky.get_reusable_executor(reuse=True).shutdown(kill_workers=True)


def _failure_note(folder: Path, message: str) -> Path:
    with NamedTemporaryFile(
        "w", encoding="utf-8-sig", prefix="wormtrack-", suffix=".txt", delete=False
    ) as file:
        file.write(f"There is no report on {folder}.\n\n{message}\n")
    return Path(file.name)
