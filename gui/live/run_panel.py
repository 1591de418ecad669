"""The Record button, which gives way to the countdown, the progress and the verdict."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Signal

from gui.rejecting import Rejecting, button_text
from gui.theme import Tone
from gui.widgets.dialogs import ask
from gui.widgets.findings import Findings
from gui.widgets.parts import Card, Progress, button, column, holder, label, row, say
from gui.wording import clock_time, explain, rough_time
from tracker.bench.run import Phase, Run


class RunPanel(Card):
    record_asked = Signal()
    next_asked = Signal(str)  # with the id of the worm just recorded
    review_asked = Signal(Path)

    def __init__(self, rejecting: Rejecting) -> None:
        super().__init__()
        self.run: Run | None = None  # until its verdict has been dealt with
        self.repeated_id: str | None = None  # from Again until Next worm
        self._phase: Phase | None = None
        self._rejection: str | None = None

        rejecting.changed.connect(self._show_rejection)

        self.record = button(
            "●  Record", self.record_asked.emit, "primary", "Follow the worm and record it (Ctrl+R)"
        )
        self.record.setShortcut("Ctrl+R")
        self.headline, self.counts, self.disk = label(style="headline"), label(wrap=True), label(wrap=True)
        self.problem = label(wrap=True)
        self.progress = Progress()
        self.start_now = button("Start now", self._with_run(Run.start_now))
        self.end = button("", self._with_run(self._end))
        self._running = holder(
            column(self.headline, self.progress, self.counts, row(self.start_now, self.end))
        )

        self.findings = Findings()
        self.next = button(
            "Next worm",
            self._with_run(self._next),
            "primary",
            "Return to the origin and advance the id (Ctrl+N)",
        )
        self.next.setShortcut("Ctrl+N")
        self.reject = button("", self._with_run(lambda run: rejecting.toggle(run.path, self._rejection)))
        self.again = button("Again", self._with_run(self._again), tip="Record the same worm once more")
        self.review = button("Review", self._with_run(lambda run: self.review_asked.emit(run.path)))
        self._verdict = holder(column(self.findings, row(self.reject, self.review, self.again), self.next))
        for big in (self.record, self.next):
            big.setMinimumHeight(40)
        self.fill(column(self.problem, self.record, self._running, self._verdict, self.disk))
        self.show_run(None)

    def show_run(self, run: Run | None) -> None:
        self.run, self._rejection = run, None
        self._show_phase(run.phase if run else None)
        self.refresh()

    def refresh(self) -> bool:
        """Tells whether the run has just come to its end."""
        if (run := self.run) is None:
            return False
        phase, is_new = run.phase, run.phase is not self._phase
        if is_new:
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
        return is_new and phase is Phase.OVER

    def show_disk_time(self, left_s: float, needed_s: float) -> None:
        text = f"Disk has room for {rough_time(left_s)}"
        say(
            self.disk,
            *((f"{text} only. Free some space.", Tone.BAD) if left_s < needed_s else (text, Tone.PLAIN)),
        )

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
            self.reject.setText(button_text(rejection))

    def _with_run(self, action: Callable[[Run], object]) -> Callable[[], object]:
        return lambda: self.run and action(self.run)

    def _end(self, run: Run) -> None:
        if run.phase is Phase.SETTLING:
            run.end()
        else:
            text = "The frames recorded so far are kept."
            ask(self, "End the recording now?", text, "End recording", "Keep recording", run.end)

    def _again(self, run: Run) -> None:
        self.repeated_id = run.plan.experiment.worm_id
        self.show_run(None)

    def _next(self, run: Run) -> None:
        self.repeated_id = None
        self.show_run(None)
        self.next_asked.emit(run.plan.experiment.worm_id)
