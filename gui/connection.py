"""Opens and closes the microscope in the background."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal

from gui.jobs import DeviceJobs
from tracker.bench.bench import Bench
from tracker.settings.rig import Rig
from tracker.settings.rig_file import load_rig


class Connection(QObject):
    opened = Signal(Bench)
    failed = Signal(str)

    def __init__(self, jobs: DeviceJobs, parent: QObject) -> None:
        super().__init__(parent)
        self.bench: Bench | None = None  # only while it is open
        self.jobs = jobs
        self._attempt = 0
        self._held: Bench | None = None  # belongs to the jobs' thread

    def open(self, source: Path | Rig) -> None:
        self.close()
        attempt = self._attempt

        def announce(bench: Bench) -> None:
            if attempt == self._attempt:
                self.bench = bench
                self.opened.emit(bench)

        def complain(message: str) -> None:
            if attempt == self._attempt:
                self.failed.emit(message)

        self.jobs.run(lambda: self._open(source), announce, complain)

    def close(self) -> None:
        """Also gives up an opening that is under way."""
        self.stop()
        self.bench = None
        self._attempt += 1
        self.jobs.run(self._close)

    def stop(self) -> None:
        if self.bench:
            self.bench.stop()

    def _open(self, source: Path | Rig) -> Bench:
        rig = load_rig(source) if isinstance(source, Path) else source
        self._held = Bench(rig, self.jobs.port.lend(rig.stage))
        self._held.open()
        return self._held

    def _close(self) -> None:
        held, self._held = self._held, None
        if held:
            held.close()
