"""One worm after another: the questions before Record, the way to the next worm, and today's list."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QApplication

from drivers.errors import InputError
from gui.amending import Amending
from gui.connection import Connection
from gui.jobs import Jobs
from gui.live.day_list import DayList
from gui.live.details_form import DetailsForm
from gui.live.run_panel import RunPanel
from gui.preferences import Preferences
from gui.widgets.detail_fields import Details
from gui.widgets.dialogs import ask
from tracker.bench.bench import Bench
from tracker.bench.daybook import day_folder, list_recordings
from tracker.bench.run import Run


class Routine(QObject):
    complained = Signal(str)
    plate_changed = Signal()

    def __init__(
        self, connection: Connection, files: Jobs, amending: Amending, preferences: Preferences
    ) -> None:
        super().__init__(connection)
        self._connection, self._files = connection, files
        self._recorded_path, self._recorded_id = Path(), ""  # of the last run; the id as corrected
        self._announced: Run | None = None  # the last run whose end has been noticed
        self._is_repeat = False  # from Again until Next worm
        self.details, self.run, self.day = DetailsForm(preferences), RunPanel(amending), DayList()
        self.run.record_asked.connect(self._check_id)
        self.run.again_asked.connect(self._again)
        self.run.next_asked.connect(self._next_worm)
        self.day.edit_asked.connect(amending.edit_details)
        amending.corrected.connect(self._follow_correction)
        amending.corrected.connect(self._list_day)
        amending.rejection_changed.connect(self._list_day)
        connection.opened.connect(self._list_day)
        self.details.folder_changed.connect(self._list_day)

    def show_run(self, bench: Bench) -> None:
        has_verdict = bool(self.run.run and self.run.run.quality)
        self.details.show_use(is_busy=bench.is_busy, has_verdict=has_verdict)
        self.run.refresh()
        if bench.run and not bench.is_busy and bench.run is not self._announced:
            self._announced = bench.run
            self._list_day()
            QApplication.alert(self.run)

    def show_disk_time(self, bench: Bench) -> None:
        folder, numbers = self.details.folder, self.details.numbers
        rate_hz, needed_s = numbers["rate_hz"].value(), 60 * numbers["duration_min"].value()
        if bench.run and bench.is_busy:
            needed_s -= max(bench.run.elapsed_s, 0)
        self._files.run(
            lambda: bench.disk_time_left_s(folder, rate_hz),
            lambda left_s: self.run.show_disk_time(left_s, needed_s),
            self.run.disk.setText,
        )

    def _list_day(self) -> None:
        if bench := self._connection.bench:
            folder = day_folder(self.details.folder, bench.rig)
            unfinished = bench.run.path if bench.run and bench.is_busy else None
            self._files.run(lambda: list_recordings(folder, unfinished), self.day.show_entries)

    def _check_id(self) -> None:
        typed = self.details.fields.read()
        is_meant = self._is_repeat and typed["worm_id"] == self._recorded_id
        if (typed["strain"], typed["worm_id"]) in self.day.animals and not is_meant:
            text = "Recordings with one strain and id count as one animal. If this is another, change the id."
            ask(self.run, "This id was used today", text, "It is the same worm", "Cancel", self._check_worm)
        else:
            self._check_worm()

    def _check_worm(self) -> None:
        bench = self._connection.bench
        if bench and (shot := bench.session.status().shot) and not shot.found and bench.can_move:
            text = "The stage will search for one. Until it finds one, the frames are empty."
            ask(self.run, "No worm is in view", text, "Search and record", "Cancel", self._record)
        else:
            self._record()

    def _record(self) -> None:
        """In the background, since the folder may be on a network drive and Stop must stay within reach."""
        self.run.setFocus()  # which commits a number that is still being typed
        self.details.remember()
        try:
            plan = self.details.plan()
        except InputError as error:
            self.complained.emit(str(error))
            return
        if bench := self._connection.bench:
            start = partial(bench.record, self.details.folder, plan, self.details.settle_s)
            self._connection.jobs.run(start, self._show_start)
            self._hold_record_button()

    def _show_start(self, run: Run) -> None:
        self._recorded_path, self._recorded_id = run.path, run.plan.experiment.worm_id
        self.run.show_run(run)

    def _follow_correction(self, path: Path, old: Details, new: Details) -> None:
        """The form still holds the last worm's details, and would hand a typo on to the next."""
        if path == self._recorded_path:
            self._recorded_id = new.get("worm_id", self._recorded_id)
            self.details.correct(old, new, is_same_worm=self.run.run is not None or self._is_repeat)

    def _again(self) -> None:
        self._is_repeat = True
        self.run.show_run(None)

    def _next_worm(self) -> None:
        self._is_repeat = False
        self.run.show_run(None)
        self.details.advance(self._recorded_id)
        if bench := self._connection.bench:
            self._connection.jobs.run(bench.next_worm, lambda _: self.plate_changed.emit())
            self._hold_record_button()

    def _hold_record_button(self) -> None:
        """Until the devices' jobs so far have ended, well or badly."""
        self.run.record.setEnabled(False)
        self._connection.jobs.run(lambda: None, lambda _: self.run.record.setEnabled(True))
