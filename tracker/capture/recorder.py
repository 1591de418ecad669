"""Makes one recording from start to end, and runs a script's callbacks on the script's own thread."""

import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from drivers.errors import InputError
from tracker.capture.session import Session
from tracker.capture.shot import News, Snapshot
from tracker.capture.signals import HeldSignals
from tracker.capture.take import Take
from tracker.recording.description import describe
from tracker.recording.reader import Summary, open_recording
from tracker.recording.saver import MAX_QUEUED_EVENTS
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
        self._events: deque[Event] = deque(maxlen=MAX_QUEUED_EVENTS)
        self._snapshots: deque[Snapshot] = deque()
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
            while not self._signals.received and (news := self._next_news()):
                self._deliver(news, take)
        if self._failure and not isinstance(self._failure, KeyboardInterrupt):
            self._failure.add_note(f"The frames recorded until then are in {path}.")
            with suppress(InputError):
                self._failure.add_note(describe(_summary_of(path)))
            raise self._failure
        if self._signals.received or self._failure:
            raise RecordingInterrupted(_summary_of(path))
        return _summary_of(path)

    def _start(self, path: Path, plan: Plan) -> Take:
        if self._signals.received:
            raise KeyboardInterrupt
        camera = self._session.devices.camera.info
        most_waiting = max(WAITING_SNAPSHOT_BYTES // (2 * camera.width_px * camera.height_px), 4)
        self._snapshots = deque(maxlen=most_waiting)
        return self._session.start_recording(path, plan, self._publish, self._asked_to_end)

    def _follow(self, take: Take) -> None:
        while not take.ended.is_set() and not self._session.has_ended:
            if news := self._next_news():
                self._deliver(news, take)
            else:
                self._clock.wait(self._wake, WAKE_S)
                self._wake.clear()

    def _next_news(self) -> Snapshot | Event | None:
        """Events come first, so that a script that is behind with its frames hears of a fault in time."""
        waiting = self._events or self._snapshots
        return waiting.popleft() if waiting and not self._failure else None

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

    def _publish(self, news: News) -> None:
        if isinstance(news, Event):
            self._events.append(news)
        elif isinstance(news, Snapshot):
            if not self._on_frame:
                return
            self._snapshots.append(news)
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


def _summary_of(path: Path) -> Summary:
    with open_recording(path) as recording:
        return recording.summary()
