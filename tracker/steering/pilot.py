"""The thread that owns the stage, so that a slow or dead serial line never holds up a frame."""

import math
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress

from drivers.camera import Image
from drivers.clock import Clock, Worker
from drivers.errors import InputError, StageBlockedError, StageError
from drivers.geometry import Vector
from drivers.stage import Stage
from tracker.orders import Orders
from tracker.steering.follower import Follower, Sighting
from tracker.steering.navigator import Step, Tell
from tracker.steering.stage_path import StagePath
from tracker.steering.verdict import Verdict

REPORT_S = 0.2  # a frame is saved only once a later report has confirmed its position
GLIDE_REPORT_S = 0.02
FRESH_S = 0.005  # a gliding stage is steered only by a position this new
RECONNECT_S = 0.3
SHORTEST_TURN_S = 0.008  # no stage is steered more often, so frames of a faster camera are taken in together


class Pilot:
    """Follows the worm if there is a follower, which takes a calibration. Any thread may call it."""

    def __init__(
        self,
        stage: Stage,
        path: StagePath,
        clock: Clock,
        follower: Follower | None,
        tell: Tell,
        *,
        follows: bool,
    ) -> None:
        self.path = path
        self.follower = follower
        self.judge = follower.judge if follower else None
        self.is_connected = True
        self._wake = threading.Event()
        self._woken_s = -math.inf
        self._follows = follows
        self._stage = stage
        self._clock = clock
        self._tell = tell
        self._orders = Orders()
        self._cancel, self._quit = threading.Event(), threading.Event()
        self._at_rest_since_s = self._asked_s = clock.now()
        self._origin_holds = stage.has_origin
        stage.on_position = self._log_position
        self.position_um = stage.read_position_um()
        self.worker = Worker(clock, "pilot", self._run)

    @property
    def has_origin(self) -> bool:
        return self._origin_holds and self._stage.has_origin

    @property
    def is_following(self) -> bool:
        return self._follows and self.has_origin and self.judge is not None and self.judge.may_steer

    def see(self, sighting: Sighting, image: Image) -> None:
        if self.follower and self.is_following:
            self.follower.see(sighting, image)
            if sighting.time_s >= self._woken_s + SHORTEST_TURN_S:
                self._woken_s = sighting.time_s
                self._wake.set()

    def follow(self) -> Future[None]:
        """Follow whichever worm the finder reports, and search if it reports none."""

        def start() -> None:
            if self.follower:
                self.follower.start_afresh()
            self._follows = not self._cancel.is_set()

        return self._order(start)

    def command(self, action: Callable[[Stage, threading.Event], object]) -> Future[None]:
        """Stop following, and act on the stage once the present move is over. Setting the event cancels."""

        def act() -> None:
            self._follows = False
            self._drop_origin_after_slip()
            try:
                action(self._stage, self._cancel)
            finally:
                self._origin_holds = self._stage.has_origin
            if self.judge and self.judge.has_lost_steps and self.has_origin:
                self.judge.verdict = None  # it has been homed since

        self._follows = False
        return self._order(act)

    def brake(self) -> None:
        """Stop the present move. Following goes on after the next frame."""
        self._cancel.set()

    def hold(self) -> None:
        """Let the present move end, and make no other until told to."""
        self._follows = False

    def stop(self) -> None:
        """Stop the present move, and make no other until told to."""
        self._follows = False
        self._orders.cancel()
        self._cancel.set()

    def quit(self) -> None:
        self._quit.set()
        self.stop()
        self._wake.set()

    def _order(self, action: Callable[[], None]) -> Future[None]:
        future = self._orders.add(action)
        self._wake.set()
        return future

    def _run(self) -> None:
        try:
            while not self._quit.is_set():
                try:
                    self._turn()
                except StageBlockedError as error:
                    self._note_block(error)
                except StageError as error:
                    self._reconnect(error)
            with suppress(StageError):
                self._stage.halt()
                self._stage.read_position_um()  # for the last frames
                self._drop_origin_after_slip()
        finally:
            self._orders.close()

    def _turn(self) -> None:
        self._wake.clear()
        if self._cancel.is_set():
            self._cancel.clear()
            self._stage.halt()
            if self.follower:
                self.follower.pause()
        self._orders.run_next()
        if self._stage.is_gliding and self._clock.now() > self._asked_s + FRESH_S:
            self._read_position()
        step = self._next_step()
        now_s = self._clock.now()
        if step.target_um and not step.glide_s:
            self._stage.move_to(step.target_um, self._cancel)
            self._note_rest()
        elif not step.target_um and now_s >= self._asked_s + REPORT_S:
            self._read_position()
        else:
            if step.target_um:
                self._stage.glide_to(step.target_um, step.glide_s)
                self._asked_s = self._clock.now()
            self._wait(step.ask_again_s)

    def _wait(self, until_s: float) -> None:
        """Or until a new frame or an order comes, or a report is due."""
        report_s = self._asked_s + (GLIDE_REPORT_S if self._stage.is_gliding else REPORT_S)
        if not self._quit.is_set() and not self._orders:
            self._clock.wait(self._wake, max(min(until_s, report_s) - self._clock.now(), 0.001))

    def _read_position(self) -> None:
        self._asked_s = self._clock.now()
        self._stage.read_position_um()

    def _next_step(self) -> Step:
        if not self.follower or not self.is_following:
            return Step()
        step = self.follower.next_step(self._clock.now(), self.position_um, self._at_rest_since_s)
        if self.follower.judge.verdict is Verdict.STALLED:
            self._origin_holds = False
            self.path.add(self._clock.now(), None)
            self._stage.forget_origin()
        return step

    def _drop_origin_after_slip(self) -> None:
        """Not at once, since following needs an origin."""
        if self.judge and self.judge.has_lost_steps and self._origin_holds:
            self._origin_holds = False
            self._stage.forget_origin()

    def _note_block(self, error: StageBlockedError) -> None:
        self._tell("stage blocked", str(error), True)
        if self.follower:
            self.follower.navigator.fence(self.position_um, error.directions)
        self._origin_holds = self.has_origin
        self._note_rest()

    def _note_rest(self) -> None:
        self._at_rest_since_s = self.path.known_until_s
        self._asked_s = self._clock.now()

    def _reconnect(self, error: StageError) -> None:
        self.is_connected = False
        self._tell("stage lost", str(error), True)
        while not self.is_connected:
            self.path.add(self._clock.now(), None)
            self._stage.close()
            self._orders.fail(error)  # a jog must not happen by surprise, long after it was asked for
            if self._quit.is_set():
                return
            try:
                self._stage.open()
                if not self._origin_holds:
                    self._stage.forget_origin()
                self.is_connected = True
            except StageError, InputError:
                self._clock.wait(self._quit, RECONNECT_S)
        if self._origin_holds and not self._stage.has_origin:
            self._origin_holds = False
            message = "The controller has restarted, so its position is unknown and steering has stopped."
            self._tell("origin lost", f"{message} Run `wormtrack home`.", True)
        else:
            self._tell("stage back", "The stage answers again.", False)

    def _log_position(self, time_s: float, position_um: Vector | None) -> None:
        self.position_um = position_um or self.position_um
        self.path.add(time_s, position_um if self.has_origin else None)
