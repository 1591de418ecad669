"""Makes one recording from start to end, and runs a script's callbacks on the script's own thread."""

import threading
from collections import deque
from collections.abc import Callable
from pathlib import Path

from tracker.capture.session import Session
from tracker.capture.shot import Snapshot
from tracker.capture.signals import HeldSignals
from tracker.capture.take import Take
from tracker.recording.reader import Summary, open_recording
from tracker.recording.schema import Ending, Event
from tracker.settings.plan import Plan

WAITING_SNAPSHOT_BYTES = 128_000_000  # past this, a slow callback misses frames; the file does not
WAKE_S = 0.5  # Windows hands over Ctrl-C only between waits


class RecordingInterrupted(KeyboardInterrupt):
    """Ctrl-C or SIGTERM. The stage has stopped and the file is closed."""

    def __init__(self, summary: Summary) -> None:
        super().__init__(f"The recording was stopped. {summary.path} holds {summary.frames} frames.")
        self.summary = summary


class Recorder:
    def __init__(
        self,
        session: Session,
        on_frame: Callable[[Snapshot], object] | None = None,
        on_event: Callable[[Event], object] | None = None,
        stop: threading.Event | None = None,
    ) -> None:
        self._session = session
        self._clock = session.devices.clock
        self._on_frame = on_frame
        self._on_event = on_event
        self._stop = stop or threading.Event()
        self._signals = HeldSignals()
        self._failure: BaseException | None = None
        self._news: deque[Snapshot | Event] = deque()
        self._wake = threading.Event()

    def record(self, path: Path, plan: Plan) -> Summary:
        take = None
        with self._signals:
            try:
                with self._session:
                    take = self._start(path, plan)
                    self._follow(take)
            except BaseException as error:
                self._failure = self._failure or error
            if take is None:
                raise self._failure or KeyboardInterrupt
            self._close(take)  # only now, with the stage at rest, since it can take a while
            while self._news and not self._failure and not self._signals.received:
                self._deliver(self._news.popleft(), take)
        if self._failure and not isinstance(self._failure, KeyboardInterrupt):
            self._failure.add_note(f"The frames recorded until then are in {path}.")
            self._failure.recording_path = path  # type: ignore[attr-defined]
            raise self._failure
        with open_recording(path) as recording:
            summary = recording.summary()
        if self._signals.received or self._failure:
            raise RecordingInterrupted(summary)
        return summary

    def _start(self, path: Path, plan: Plan) -> Take:
        if self._signals.received:
            raise KeyboardInterrupt
        camera = self._session.devices.camera.info
        self._news = deque(maxlen=max(WAITING_SNAPSHOT_BYTES // (2 * camera.width_px * camera.height_px), 4))
        return self._session.start_recording(path, plan, self._publish, self._asked_to_end, then_hold=True)

    def _follow(self, take: Take) -> None:
        take.on_ended = self._wake.set
        while not take.ended.is_set() and not self._session.has_ended:
            if self._news and not self._failure:
                self._deliver(self._news.popleft(), take)
            else:
                self._clock.wait(self._wake, WAKE_S)
                self._wake.clear()

    def _deliver(self, news: Snapshot | Event, take: Take) -> None:
        try:
            try:
                self._signals.in_user_code = True
                if isinstance(news, Event) and self._on_event:
                    self._on_event(news)
                elif isinstance(news, Snapshot) and self._on_frame:
                    self._on_frame(news)
            finally:
                self._signals.in_user_code = False
        except BaseException as error:
            if not isinstance(error, KeyboardInterrupt):
                take.tell(self._clock.now(), "error", f"The script's callback raised {error!r}.", True)
            self._failure = error

    def _publish(self, news: Snapshot | Event) -> None:
        if self._on_event if isinstance(news, Event) else self._on_frame:
            self._news.append(news)
            self._wake.set()

    def _asked_to_end(self) -> Ending | None:
        if self._failure and not isinstance(self._failure, KeyboardInterrupt):
            return Ending.ERROR
        return Ending.STOPPED if self._failure or self._signals.received or self._stop.is_set() else None

    def _close(self, take: Take) -> None:
        self._signals.is_closing = True
        try:
            take.close()
        except Exception as error:
            self._failure = self._failure or error
        self._signals.is_closing = False
