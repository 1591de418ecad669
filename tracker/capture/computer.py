"""What the loop needs of the computer: prompt turns, and no sleep."""

import ctypes
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

# A frame takes some hundred calls that each give up the interpreter. To get it back from a busy thread,
# each waits this long, and Python's own 5 ms would allow only a few frames a second.
SWITCH_INTERVAL_S = 2e-5

ES_CONTINUOUS, ES_SYSTEM_REQUIRED = 0x80000000, 1

_lock = threading.Lock()
_earlier_intervals_s: list[float] = []


@contextmanager
def quick_thread_switches() -> Iterator[None]:
    """For running beside a thread that is busy in Python, such as a script's or a window's.

    The setting is the whole process's, so the last session to leave restores it.
    """
    with _lock:
        _earlier_intervals_s.append(sys.getswitchinterval())
        sys.setswitchinterval(SWITCH_INTERVAL_S)
    try:
        yield
    finally:
        with _lock:
            sys.setswitchinterval(_earlier_intervals_s.pop())


@contextmanager
def kept_awake() -> Iterator[None]:
    """Windows goes to sleep when nobody has typed for a while, however busy it is."""
    _tell_windows(ES_CONTINUOUS | ES_SYSTEM_REQUIRED)
    try:
        yield
    finally:
        _tell_windows(ES_CONTINUOUS)


def _tell_windows(needs: int) -> None:
    if sys.platform == "win32":
        ctypes.windll.kernel32.SetThreadExecutionState(needs)
