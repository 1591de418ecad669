"""Requests from any thread to the one that owns a device."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future

from drivers.errors import WormtrackError

# With a key held down, jogs that come faster than they are done must not pile up.
MOST_WAITING = 2


class Orders:
    """An order that there is no room or time for comes back cancelled."""

    def __init__(self) -> None:
        self._waiting: deque[tuple[Callable[[], object], Future[None]]] = deque()
        self._is_closed = False
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._waiting)

    def add(self, action: Callable[[], object]) -> Future[None]:
        future: Future[None] = Future()
        with self._lock:
            self._waiting.append((action, future))
        for _, surplus in self._take(len(self) - (0 if self._is_closed else MOST_WAITING)):
            surplus.cancel()
        return future

    def run_next(self) -> None:
        """An error that the user can act on goes to whoever asked; any other is the owner's too."""
        for action, future in self._take(1) if self._waiting else ():
            if future.set_running_or_notify_cancel():
                try:
                    action()
                except BaseException as error:
                    future.set_exception(error)
                    if not isinstance(error, WormtrackError):
                        raise
                else:
                    future.set_result(None)

    def cancel(self) -> None:
        for _, future in self._take(len(self)):
            future.cancel()

    def fail(self, error: WormtrackError) -> None:
        for _, future in self._take(len(self)):
            if future.set_running_or_notify_cancel():
                future.set_exception(error)

    def close(self) -> None:
        self._is_closed = True
        self.cancel()

    def _take(self, count: int) -> list[tuple[Callable[[], object], Future[None]]]:
        """The oldest first."""
        with self._lock:
            return [self._waiting.popleft() for _ in range(min(count, len(self._waiting)))]
