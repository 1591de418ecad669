"""Keeps waiting off the GUI thread, and brings results and errors back to it."""

from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from drivers.errors import WormtrackError
from gui.wording import explain
from tracker.bench.kept_port import KeptPort


class Jobs(QObject):
    """One at a time and in order, so that a device is released before the next job opens it."""

    failed = Signal(str)  # where the job has no `otherwise` of its own
    _finished = Signal(object)

    def __init__(self, name: str, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1, name)
        self._is_shut = False
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def run[T](
        self,
        work: Callable[[], T],
        then: Callable[[T], object] | None = None,
        otherwise: Callable[[str], object] | None = None,
    ) -> None:
        self._watch(self._thread.submit(work), then, otherwise)

    def order(self, give: Callable[[], Future[None]], then: Callable[[None], object] | None = None) -> None:
        """For a session's orders, which return at once and may be refused now or later."""
        try:
            self._watch(give(), then, None)
        except WormtrackError as error:
            self.failed.emit(explain(error))

    def shut_down(self) -> None:
        """Waits for every job, and delivers no more results."""
        self._is_shut = True
        self._thread.shutdown()

    def _watch(self, future: Future[Any], then: object, otherwise: object) -> None:
        future.add_done_callback(lambda done: self._finished.emit((done, then, otherwise)))

    def _deliver(self, outcome: tuple[Future[Any], Any, Any]) -> None:
        future, then, otherwise = outcome
        if self._is_shut:
            return
        try:
            result = future.result()
        except CancelledError:  # by Stop, which needs no comment
            return
        except Exception as error:
            (otherwise or self.failed.emit)(explain(error))
        else:
            if then:
                then(result)


class DeviceJobs(Jobs):
    """Opens and closes the devices. It owns the stage's port, so that set-up costs no board its origin."""

    def __init__(self, parent: QObject) -> None:
        super().__init__("devices", parent)
        self.port = KeptPort()  # only for use within a job

    def shut_down(self) -> None:
        super().shut_down()
        self.port.let_go()
