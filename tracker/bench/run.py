"""One worm from the Record button to the verdict, on a thread of its own, so that nobody has to watch it."""

import threading
from collections import deque
from enum import StrEnum
from pathlib import Path

import numpy as np

from drivers.clock import Worker
from tracker.bench.daybook import new_recording_path
from tracker.bench.quality import Quality, judge_quality
from tracker.bench.speed import Series, speed_series
from tracker.capture.schedule import Schedule
from tracker.capture.session import Session
from tracker.capture.shot import News, Snapshot
from tracker.capture.take import Take
from tracker.recording.reader import open_recording
from tracker.recording.schema import Ending, Event
from tracker.settings.plan import Plan

KEPT_PLACES = 2000
POLL_S = 0.1


class Phase(StrEnum):
    SETTLING = "settling"
    RECORDING = "recording"
    SAVING = "saving"
    OVER = "over"


class Run:
    """When it is over, `quality` is None if no file was made, and `error` is what went wrong, if anything."""

    def __init__(self, session: Session, folder: Path, plan: Plan, settle_s: float = 0) -> None:
        Schedule(plan, session.devices.camera.info)  # refuses a wrong rate now, not after the countdown
        self.plan = plan
        self.settle_s = settle_s
        self.path = new_recording_path(folder, plan.experiment)
        self.phase = Phase.SETTLING
        self.dropped_frames = 0
        self.faults: tuple[str, ...] = ()  # each kind so far; the disk's reach no other listener
        self.quality: Quality | None = None
        self.error: Exception | None = None
        self._session = session
        self._clock = session.devices.clock
        self._start_s = self._clock.now() + settle_s
        self._take: Take | None = None
        self._places: deque[tuple[float, float, float]] = deque(maxlen=KEPT_PLACES)
        self._settled, self._end = threading.Event(), threading.Event()
        self._worker = Worker(self._clock, "run", self._work)

    @property
    def elapsed_s(self) -> float:
        """Negative while the worm settles."""
        return self._clock.now() - self._start_s

    @property
    def saved_frames(self) -> int:
        return self._take.saved_frames if self._take else 0

    def recent_speed(self) -> tuple[Series, Series]:
        """Times in seconds and speeds in µm/s."""
        time_s, x_um, y_um = np.reshape(np.array(self._places.copy(), float), (-1, 3)).T
        return time_s, speed_series(time_s, x_um, y_um)

    def start_now(self) -> None:
        self._settled.set()

    def end(self) -> None:
        """Cancel the countdown, or end the recording early and keep it."""
        self._end.set()
        self._settled.set()

    def wait(self) -> None:
        self._worker.join()

    def _work(self) -> None:
        try:
            self._clock.wait(self._settled, self.settle_s)
            if not self._end.is_set():
                self._record()
        except Exception as error:
            self.error = self.error or error
        finally:
            self._session.stop_stage()
            self.phase = Phase.OVER

    def _record(self) -> None:
        session = self._session
        self._take = take = session.start_recording(self.path, self.plan, self._note, self._asked_to_end)
        self._start_s, self.phase = self._clock.now(), Phase.RECORDING
        while not (self._clock.wait(take.ended, POLL_S) or session.has_ended):
            pass
        session.stop_stage()  # hands will be on the plate soon, and closing may take a while
        self.phase = Phase.SAVING
        try:
            take.close()
        except Exception as error:
            self.error = error  # what was saved still gets its verdict
        with open_recording(self.path) as recording:
            self.quality = judge_quality(recording)

    def _note(self, news: News) -> None:
        if isinstance(news, Snapshot):
            self._places.append((news.row.time_s, news.row.x_um, news.row.y_um))
            self.dropped_frames = news.dropped_frames
        elif isinstance(news, Event) and news.is_fault and news.kind not in self.faults:
            self.faults += (news.kind,)

    def _asked_to_end(self) -> Ending | None:
        return Ending.STOPPED if self._end.is_set() else None
