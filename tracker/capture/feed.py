"""Frames from a camera that may go quiet, be unplugged, and come back."""

import dataclasses
from collections.abc import Callable

from drivers.camera import FIRST_FRAME_S, Camera, Frame
from drivers.clock import Clock
from drivers.errors import CameraError
from tracker.steering.navigator import Tell

GRAB_S = 0.2  # the longest that a request to stop can go unheard
RECONNECT_S = 0.25
LONGEST_QUIET_S = 0.5  # beyond three frame periods


class Feed:
    """Reconnects by itself, counts what was lost meanwhile, and keeps frame ids rising throughout."""

    def __init__(self, camera: Camera, clock: Clock, tell: Tell, on_lost: Callable[[], None]) -> None:
        self._camera = camera
        self._clock = clock
        self._tell = tell
        self._on_lost = on_lost
        self._last: Frame | None = None
        self._id_offset = 0
        self._is_open = True
        self.is_lost = False
        self._told_of_gap_s = -float("inf")
        self._give_up_s = self._deadline_s(FIRST_FRAME_S)

    def next_frame(self) -> Frame | None:
        """Returns within a fraction of a second, with or without a frame."""
        try:
            if not self._is_open:
                self._clock.sleep(RECONNECT_S)
                self._reopen()
            if frame := self._camera.grab(GRAB_S):
                return self._accept(frame)
            if self._clock.now() > self._give_up_s:
                raise CameraError(f"{self._camera.info.name} has stopped sending frames. Check its cable.")
        except CameraError as error:
            self._on_lost()
            if not self.is_lost:
                self._tell("camera lost", str(error), True)
            self.is_lost, self._is_open = True, False
            self._camera.close()
        return None

    def _reopen(self) -> None:
        self._camera.open()
        self._is_open = True
        self._give_up_s = self._deadline_s(FIRST_FRAME_S)

    def _accept(self, frame: Frame) -> Frame:
        lost = frame.lost_before
        if self.is_lost:
            self.is_lost = False
            if self._last:
                lost = max(round((frame.time_s - self._last.time_s) * self._camera.info.frame_rate_hz) - 1, 0)
                self._id_offset = self._last.id + lost + 1 - frame.id
            self._tell("camera back", f"The camera sends frames again, after losing {lost}.", False)
        elif lost and self._last and frame.time_s - self._told_of_gap_s > 10:
            self._told_of_gap_s = frame.time_s
            advice = "Check its cable, or lower its frame rate."
            self._tell("camera frames lost", f"The camera's frames are skipped or incomplete. {advice}", True)
        if self._id_offset or lost != frame.lost_before:
            frame = dataclasses.replace(frame, id=frame.id + self._id_offset, lost_before=lost)
        self._last = frame
        self._give_up_s = self._deadline_s(LONGEST_QUIET_S)
        return frame

    def _deadline_s(self, allowance_s: float) -> float:
        return self._clock.now() + allowance_s + 3 / self._camera.info.frame_rate_hz
