"""The Record button, which gives way to the countdown, the progress and the verdict."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Signal

from gui.amending import EDIT, Amending, reject_text
from gui.theme import Tone
from gui.widgets.dialogs import ask
from gui.widgets.findings import Findings
from gui.widgets.parts import Card, Progress, button, column, holder, label, row, say
from gui.wording import clock_time, explain, rough_time
from tracker.bench.run import Phase, Run


class RunPanel(Card):
    record_asked = Signal()
    again_asked = Signal()
    next_asked = Signal()
    review_asked = Signal(Path)

    def __init__(self, amending: Amending) -> None:
        super().__init__()
        self.run: Run | None = None  # until its verdict has been dealt with
        self._phase: Phase | None = None
        self._rejection: str | None = None

        amending.rejection_changed.connect(self._show_rejection)

        self.record = button(
            "●  Record", self.record_asked.emit, "primary", "Follow the worm and record it (Ctrl+R)"
        )
        self.record.setShortcut("Ctrl+R")
        self.headline, self.counts, self.disk = label(style="headline"), label(wrap=True), label(wrap=True)
        self.problem = label(wrap=True)
        self.progress = Progress()
        self.start_now = button("Start now", self._with_run(Run.start_now))
        edit = self._with_run(lambda run: amending.edit_details(run.path))
        self.edit_meanwhile = button(EDIT, edit)
        self.end = button("", self._with_run(self._end))
        self._running = holder(
            column(
                self.headline, self.progress, self.counts, row(self.start_now, self.edit_meanwhile, self.end)
            )
        )

        self.findings = Findings()
        self.next = button(
            "Next worm",
            self.next_asked.emit,
            "primary",
            "Return to the origin and advance the id (Ctrl+N)",
        )
        self.next.setShortcut("Ctrl+N")
        self.reject = button(
            "", self._with_run(lambda run: amending.toggle_rejection(run.path, self._rejection))
        )
        self.again = button("Again", self.again_asked.emit, tip="Record the same worm once more")
        self.review = button("Review", self._with_run(lambda run: self.review_asked.emit(run.path)))
        ways_on = row(self.again, self.next, grow=self.next)
        self._verdict = holder(
            column(self.findings, row(self.reject, button(EDIT, edit), self.review), ways_on)
        )
        for big in (self.record, self.again, self.next):
            big.setMinimumHeight(40)
        self.fill(column(self.problem, self.record, self._running, self._verdict, self.disk))
        self.show_run(None)

    def show_run(self, run: Run | None) -> None:
        self.run, self._rejection = run, None
        self._show_phase(run.phase if run else None)
        self.refresh()

    def refresh(self) -> None:
        if (run := self.run) is None:
            return
        if (phase := run.phase) is not self._phase:
            self._show_phase(phase)
        elapsed_s, duration_s = run.elapsed_s, run.plan.duration_s or 0
        if phase is Phase.SETTLING:
            say(self.headline, f"Settling: {clock_time(-elapsed_s)} left")
            say(self.counts, "The recording then starts by itself.")
            self.progress.show_share(1 + elapsed_s / run.settle_s if run.settle_s else 0)
        elif phase is Phase.RECORDING:
            say(self.headline, f"● Recording  {clock_time(elapsed_s)} / {clock_time(duration_s)}", Tone.BAD)
            counts = f"{run.saved_frames:,} saved, {run.dropped_frames:,} dropped"
            counts += f"\nFaults: {', '.join(run.faults)}" if run.faults else ""
            say(self.counts, counts, Tone.BAD if run.dropped_frames or run.faults else Tone.PLAIN)
            self.progress.show_share(elapsed_s / duration_s if duration_s else None)
        elif phase is Phase.SAVING:
            say(self.headline, "Closing the file…")
            self.progress.show_share(None)

    def show_disk_time(self, left_s: float, needed_s: float) -> None:
        text = f"Disk has room for {rough_time(left_s)}"
        if left_s < needed_s:
            say(self.disk, f"{text} only. Free some space.", Tone.BAD)
        else:
            say(self.disk, text)

    def _show_phase(self, phase: Phase | None) -> None:
        self._phase, run = phase, self.run
        is_over = phase in (None, Phase.OVER)
        quality, error = (run.quality, run.error) if run and is_over else (None, None)
        if self.isAncestorOf(self.window().focusWidget()):
            self.setFocus()  # so that the space bar does not land on whichever button comes next
        self.record.setVisible(is_over and not quality)
        self._running.setVisible(not is_over)
        self._verdict.setVisible(quality is not None)
        self.disk.setVisible(quality is None)
        self.start_now.setVisible(phase is Phase.SETTLING)
        self.edit_meanwhile.setVisible(phase is not Phase.SETTLING)  # until then there is no file
        self.end.setText("Cancel" if phase is Phase.SETTLING else "End early…")
        self.end.setEnabled(phase is not Phase.SAVING)
        say(self.problem, explain(error) if error else "", Tone.BAD)
        self.problem.setVisible(error is not None)
        if run and quality:
            self._show_rejection(run.path, None)

    def _show_rejection(self, path: Path, rejection: str | None) -> None:
        if self.run and self.run.quality and self.run.path == path:
            self._rejection = rejection
            self.findings.show_quality(self.run.quality, rejection)
            self.reject.setText(reject_text(rejection))

    def _with_run(self, action: Callable[[Run], object]) -> Callable[[], object]:
        return lambda: self.run and action(self.run)

    def _end(self, run: Run) -> None:
        if run.phase is Phase.SETTLING:
            run.end()
        else:
            text = "The frames recorded so far are kept."
            ask(self, "End the recording now?", text, "End recording", "Keep recording", run.end)
