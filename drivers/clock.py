"""Time and threads. Code that waits only through a Clock runs unchanged in real or virtual time."""

import ctypes
import math
import sys
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass


class Clock(ABC):
    @abstractmethod
    def now(self) -> float:
        """Seconds since some fixed moment. Never jumps, whatever the system's date does."""

    @abstractmethod
    def wait(self, event: threading.Event, timeout_s: float = math.inf) -> bool:
        """Wait until the event is set or the time is up, and tell whether it is set."""

    @abstractmethod
    def sleep(self, duration_s: float) -> None: ...

    @abstractmethod
    def start_thread(self, name: str, work: Callable[[], None]) -> threading.Thread:
        """Start a thread that may wait on this clock."""

    def sleep_until(self, time_s: float) -> None:
        self.sleep(time_s - self.now())


class SystemClock(Clock):
    def __init__(self) -> None:
        if sys.platform == "win32":
            # A wait for an event would otherwise last up to 16 ms too long. This ends with the process.
            ctypes.windll.winmm.timeBeginPeriod(1)

    def now(self) -> float:
        # These go on while the computer sleeps, so that a gap in a recording keeps its true length.
        if sys.platform == "linux":
            return time.clock_gettime(time.CLOCK_BOOTTIME)
        if sys.platform == "darwin":
            return time.clock_gettime(time.CLOCK_MONOTONIC_RAW)
        return time.perf_counter()

    def wait(self, event: threading.Event, timeout_s: float = math.inf) -> bool:
        while timeout_s == math.inf and not event.wait(0.5):
            pass  # Windows hands over Ctrl-C only between waits
        return timeout_s == math.inf or event.wait(max(timeout_s, 0))

    def sleep(self, duration_s: float) -> None:
        time.sleep(max(duration_s, 0))

    def start_thread(self, name: str, work: Callable[[], None]) -> threading.Thread:
        thread = threading.Thread(target=work, name=name, daemon=True)
        thread.start()
        return thread


@dataclass(eq=False, slots=True)
class _Waiter:
    wake_s: float
    event: threading.Event | None
    turn: threading.Lock  # released when the thread may run


class VirtualClock(Clock):
    """Time passes only while every thread waits, and then at once.

    One thread runs at a time, in an order that depends on nothing but the waits, so a run is as fast
    as the processor allows and exactly repeatable. Besides the threads it starts, one may use it.
    """

    def __init__(self) -> None:
        self._now_s = 0.0
        self._waiters: list[_Waiter] = []

    def now(self) -> float:
        return self._now_s

    def wait(self, event: threading.Event, timeout_s: float = math.inf) -> bool:
        if not event.is_set():
            self._yield(self._now_s + max(timeout_s, 0), event)
        return event.is_set()

    def sleep(self, duration_s: float) -> None:
        self._yield(self._now_s + max(duration_s, 0))

    def sleep_until(self, time_s: float) -> None:
        self._yield(max(time_s, self._now_s))  # exactly then, with no rounding

    def start_thread(self, name: str, work: Callable[[], None]) -> threading.Thread:
        turn = self._queue(self._now_s)

        def run() -> None:
            turn.acquire()
            try:
                work()
            finally:
                self._wake(*self._first_due())

        thread = threading.Thread(target=run, name=name, daemon=True)
        thread.start()
        return thread

    def _yield(self, wake_s: float, event: threading.Event | None = None) -> None:
        first, due_s = self._first_due()
        if wake_s < due_s:
            self._now_s = wake_s  # nobody else is due before, so keep the turn
            return
        turn = self._queue(wake_s, event)
        self._wake(first, due_s)
        turn.acquire()

    def _queue(self, wake_s: float, event: threading.Event | None = None) -> threading.Lock:
        turn = threading.Lock()
        turn.acquire()
        self._waiters.append(_Waiter(wake_s, event, turn))
        return turn

    def _first_due(self) -> tuple[_Waiter | None, float]:
        """Of those due at once, the one that has waited longest."""
        first, first_s = None, math.inf
        for waiter in self._waiters:
            due_s = self._now_s if waiter.event and waiter.event.is_set() else waiter.wake_s
            if due_s < first_s:
                first, first_s = waiter, due_s
        return first, first_s

    def _wake(self, waiter: _Waiter | None, time_s: float) -> None:
        if waiter is None:
            raise RuntimeError("Every thread on this virtual clock is waiting for ever.")
        self._waiters.remove(waiter)
        self._now_s = time_s
        waiter.turn.release()


class Worker:
    """A thread on a clock, whose failure reaches whoever joins it."""

    def __init__(self, clock: Clock, name: str, work: Callable[[], None]) -> None:
        self.done = threading.Event()
        self.error: BaseException | None = None
        self._clock = clock
        self._work = work
        self._thread = clock.start_thread(name, self._run)

    def _run(self) -> None:
        try:
            self._work()
        except BaseException as error:
            self.error = error
        finally:
            self.done.set()

    def join(self) -> None:
        self._clock.wait(self.done)
        self._thread.join()
        if self.error:
            raise self.error
