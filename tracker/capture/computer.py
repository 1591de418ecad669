"""What the loop needs of the computer: prompt turns, and no sleep."""

import ctypes
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

# A frame takes some hundred calls that each give up the interpreter. To get it back from a busy thread,
# each waits this long, and Python's own 5 ms would allow only a few frames a second.
SWITCH_INTERVAL_S = 2e-5

ES_CONTINUOUS, ES_SYSTEM_REQUIRED = 0x80000000, 1
# Each keeps the computer awake while `cat` waits for input, so no longer than this process lives.
WAKERS = {
    "darwin": ["caffeinate", "-i", "cat"],
    "linux": ["systemd-inhibit", "--what=idle:sleep", "--who=wormtrack", "--why=A microscope is open", "cat"],
}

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
    """A computer goes to sleep when nobody has typed for a while, however busy it is. It may refuse."""
    with ExitStack() as awake:
        if sys.platform == "win32":
            tell_windows = ctypes.windll.kernel32.SetThreadExecutionState
            tell_windows(ES_CONTINUOUS | ES_SYSTEM_REQUIRED)
            awake.callback(tell_windows, ES_CONTINUOUS)
        elif command := WAKERS.get(sys.platform):
            with suppress(OSError):
                waker = subprocess.Popen(
                    command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True
                )
                awake.enter_context(waker)
                awake.callback(waker.terminate)  # a script's forked workers hold the input open
        yield
