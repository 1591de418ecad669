"""The one loop: camera to finder, then to the pilot and the recording."""

import dataclasses
import math
import threading
from collections import deque
from collections.abc import Callable
from contextlib import nullcontext

from drivers.camera import EndOfFootage, Frame
from drivers.errors import CameraError
from tracker.capture.computer import kept_awake
from tracker.capture.feed import GRAB_S, Feed
from tracker.capture.shot import Shot
from tracker.capture.take import Take
from tracker.devices import Devices
from tracker.finding.finder import WormFinder
from tracker.orders import Orders
from tracker.recording.schema import Ending, Event
from tracker.settings.calibration import exposure_middle_s
from tracker.steering.follower import Sighting
from tracker.steering.pilot import Pilot

STALE_S = 0.1  # older frames are too late to steer by, and are looked at only if they are to be saved
LATEST_FRAME_S = 0.5  # a frame that has not come this long after it was due counts as dropped
LONGEST_TURN_S = 10  # far more than anything in the loop waits for a camera that is there


class Loop:
    def __init__(self, devices: Devices, finder: WormFinder, on_event: Callable[[Event], None]) -> None:
        self.pilot: Pilot | None = None
        self.take: Take | None = None
        self.latest: Shot | None = None
        self.recent: deque[Shot] = deque(maxlen=8)  # a sample of the last half second
        self.frames_seen = 0
        self.orders = Orders()
        self.quit = threading.Event()
        self._devices = devices
        self._clock = devices.clock
        self._finder = finder
        self.feed = Feed(devices.camera, devices.clock, self.tell, self._brake)
        self._on_event = on_event
        self._lost_unseen = 0
        self._awake_s = math.inf

    @property
    def take_under_way(self) -> Take | None:
        return self.take if self.take and not self.take.ended.is_set() else None

    def tell(self, kind: str, message: str, is_fault: bool) -> None:
        self._on_event(Event(self._clock.now(), kind, message, is_fault))
        if take := self.take:
            take.tell(self._clock.now(), kind, message, is_fault)

    def run(self) -> None:
        try:
            with kept_awake() if self._devices.rig.has_hardware else nullcontext():
                while not self.quit.is_set():
                    self._turn()
        except BaseException as error:
            self.tell("error", str(error) or repr(error), True)
            raise
        finally:
            self.orders.close()
            if self.pilot:
                self.pilot.quit()
            if self.take:
                self.take.end(Ending.ERROR)
                self.take.save_ready(math.inf)

    def _turn(self) -> None:
        self.orders.run_next()
        take = self.take_under_way
        try:
            frame = self.feed.next_frame() if self._devices.is_live else self._devices.camera.grab(GRAB_S)
        except EndOfFootage:
            frame = None
            self.quit.set()
            if take:
                take.end(Ending.FINISHED)
        if self._devices.is_live:
            self._watch_for_sleep()
        if frame:
            self._look_at(frame, take if take and not take.ending else None)
        if self.pilot and self.pilot.worker.error:
            raise self.pilot.worker.error
        if take:
            self._end_if_due(take, is_idle=frame is None)
            if take.ending and self.pilot:
                self.pilot.hold()  # at once, however late the take's maker hears of its end
            take.save_ready(self._clock.now())

    def _watch_for_sleep(self) -> None:
        now_s = self._clock.now()
        if (still_s := now_s - self._awake_s) > LONGEST_TURN_S:
            message = f"The computer slept or stood still for {still_s:.0f} s. Turn its automatic sleep off."
            self.tell("computer slept", message, True)
        self._awake_s = math.inf if self.feed.is_lost else now_s  # looking for a camera can take long

    def _look_at(self, frame: Frame, take: Take | None) -> None:
        devices = self._devices
        time_s = exposure_middle_s(frame, devices.camera.info, devices.rig.calibration)
        if self._clock.now() - frame.time_s > STALE_S and not (take and take.schedule.is_due(time_s)):
            self._lost_unseen += frame.lost_before
            return
        if self._lost_unseen:
            frame = dataclasses.replace(frame, lost_before=frame.lost_before + self._lost_unseen)
            self._lost_unseen = 0
        frame.image.flags.writeable = False  # scripts see it while it waits to be saved
        found = self._finder.find(frame.image)
        self.frames_seen += 1
        if self.pilot:
            self.pilot.see(Sighting(time_s, found), frame.image)
        truth_um = devices.true_centroid_um and devices.true_centroid_um()
        self.latest = Shot(frame, time_s, devices.camera.info.exposure_s, found, truth_um)
        if not self.recent or time_s - self.recent[-1].time_s > 0.06:
            self.recent.append(self.latest)
        if take:
            take.offer(self.latest)

    def _end_if_due(self, take: Take, is_idle: bool) -> None:
        overdue_s = self._clock.now() - LATEST_FRAME_S - self._devices.camera.info.exposure_s
        missed = take.schedule.missed_by(overdue_s) if is_idle else 0
        if self.feed.is_lost and not take.schedule.has_started:
            take.fail(CameraError(f"{self._devices.camera.info.name} sends no frames. Check its cable."))
        elif take.has_failed:
            take.end(Ending.ERROR, missed)
        elif (ending := take.asked_to_end()) and not take.ending:
            self._brake()
            take.end(ending, missed)
        elif is_idle and take.schedule.has_run_out(overdue_s):
            take.end(Ending.FINISHED, missed)

    def _brake(self) -> None:
        if self.pilot:
            self.pilot.brake()
