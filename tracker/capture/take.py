"""One recording in progress: picks frames, gives each its stage position, and hands it to the saver."""

import math
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from drivers.geometry import Vector
from tracker.capture.identity import Identity
from tracker.capture.locator import Locator
from tracker.capture.schedule import Schedule
from tracker.capture.shot import News, Shot, Snapshot
from tracker.finding.found import Box
from tracker.recording.saver import Saver
from tracker.recording.schema import POSITIONS_WITHDRAWN, Ending, Event, FrameRow

POSITION_WAIT_S = 0.5  # with the saver's own delay, keeps "saved" within a second of the live frame
SLOW_DISK_S = 2
FULL_FRAME_EVERY_S = 60
NOWHERE = Vector(math.nan, math.nan)


@dataclass(slots=True)
class _Waiting:
    shot: Shot
    maybe_other_animal: bool
    missed_before: int
    camera_lost_before: int


class Take:
    """The loop's thread feeds it. When `ended` is set, any one thread may close it."""

    def __init__(
        self,
        saver: Saver,
        schedule: Schedule,
        locator: Locator,
        lost_after_s: float,
        publish: Callable[[News], None],
        asked_to_end: Callable[[], Ending | None],
    ) -> None:
        self.schedule = schedule
        self.asked_to_end = asked_to_end
        self.ending: Ending | None = None
        self.identity = Identity(lost_after_s, partial(self.tell, is_fault=False))
        self.ended = threading.Event()
        self._saver = saver
        self._locator = locator
        self._publish = publish
        self._waiting: deque[_Waiting] = deque()
        self._frames = self._dropped = 0
        self._missed = self._camera_lost = 0  # since the last frame that was picked
        self._refused = self._refused_camera_lost = 0  # since the last frame that the saver took
        self._next_full_frame_s = 0.0
        self._withdrawn_s = math.inf
        self._last_placed: Shot | None = None  # the newest sharp frame with the worm's place
        self._was_overdue = self._disk_is_slow = False
        self._error: Exception | None = None

    @property
    def saved_frames(self) -> int:
        return self._saver.saved_frames

    @property
    def has_failed(self) -> bool:
        return self._saver.error is not None

    def tell(self, time_s: float, kind: str, message: str, is_fault: bool) -> None:
        if self.ended.is_set():
            return
        since_start_s = time_s - self.schedule.start_s
        event = Event(since_start_s if since_start_s > 0 else 0, kind, message, is_fault)
        self._saver.add_event(event)
        self._publish(event)

    def offer(self, shot: Shot) -> None:
        is_first = not self.schedule.has_started
        is_picked, missed = self.schedule.offer(shot.time_s, shot.frame.lost_before)
        self._missed += missed
        self._camera_lost += 0 if is_first else shot.frame.lost_before
        self.identity.see(shot.time_s, shot.found)
        if is_picked:
            self._waiting.append(_Waiting(shot, self.identity.is_in_doubt, self._missed, self._camera_lost))
            self._missed = self._camera_lost = 0
        if self.schedule.is_over:
            self.end(Ending.FINISHED)

    def end(self, ending: Ending, missed: int = 0) -> None:
        """Take no more frames. The first reason given stands."""
        if self.ending is None:
            self.ending = ending
            self.schedule.is_over = True
            self._missed += missed

    def fail(self, error: Exception) -> None:
        """End, and have close() raise this."""
        self._error = error
        self.end(Ending.ERROR)

    def save_ready(self, now_s: float) -> None:
        self._watch_disk(now_s)
        self._withdraw_positions(self._locator.wrong_since_s)
        while self._waiting:
            shot = self._waiting[0].shot
            is_overdue = self._locator.is_waiting_for(shot)
            if is_overdue and now_s - shot.frame.time_s < POSITION_WAIT_S:
                return
            if is_overdue and not self._was_overdue:
                self.tell(
                    shot.time_s, "position unknown", "The stage did not report its position in time.", True
                )
            self._was_overdue = is_overdue
            self._save(self._waiting.popleft())
        if self.ending:
            if self._last_placed:
                self._withdraw_positions(self._locator.doubted_since_s(self._last_placed))
            self.ended.set()
            self._publish(self.ending)

    def close(self) -> None:
        dropped, camera_lost = self._missed + self._refused, self._camera_lost + self._refused_camera_lost
        self._saver.close(self.ending or Ending.ERROR, dropped + len(self._waiting), camera_lost)
        if self._error:
            raise self._error

    def _watch_disk(self, now_s: float) -> None:
        """Tells once, and not again until the disk has caught up."""
        delay_s = self._saver.delay_s
        if delay_s > SLOW_DISK_S and not self._disk_is_slow:
            message = f"Frames wait over {SLOW_DISK_S} s to be saved. Use a faster disk."
            self.tell(now_s, "slow disk", message, True)
        self._disk_is_slow = delay_s > (0 if self._disk_is_slow else SLOW_DISK_S)

    def _withdraw_positions(self, since_s: float) -> None:
        if since_s < self._withdrawn_s:
            self._withdrawn_s = since_s
            message = "Later moves are in doubt, so the worm's place on the plate is empty."
            self.tell(since_s, POSITIONS_WITHDRAWN, message, False)

    def _save(self, waiting: _Waiting) -> None:
        shot, crop, row = waiting.shot, waiting.shot.crop, self._row(waiting)
        full_frame = shot.frame.image if row.time_s >= self._next_full_frame_s else None
        self._dropped += waiting.missed_before
        if math.isfinite(row.x_um) and not row.blurred:
            self._last_placed = shot
        if not self._saver.add_frame(row, crop, full_frame):
            if not self._refused and not self.has_failed:
                message = "The disk cannot keep up, so frames are being dropped."
                self.tell(shot.time_s, "frames dropped", message, True)
            self._refused, self._refused_camera_lost = row.dropped_before + 1, row.camera_lost_before
            self._dropped += 1
            return
        self._refused = self._refused_camera_lost = 0
        if full_frame is not None:
            self._next_full_frame_s = (row.time_s // FULL_FRAME_EVERY_S + 1) * FULL_FRAME_EVERY_S
        saved, planned = self._saver.saved_frames, self.schedule.planned_frames
        self._publish(Snapshot(self._frames, row, shot.frame.image, crop, saved, self._dropped, planned))
        self._frames += 1

    def _row(self, waiting: _Waiting) -> FrameRow:
        shot, found = waiting.shot, waiting.shot.found
        stage_um, worm_um, is_blurred = self._locator.locate(shot)
        stage_um, worm_um, true_um = stage_um or NOWHERE, worm_um or NOWHERE, shot.true_centroid_um or NOWHERE
        box, centroid_px = (found.box, found.centroid_px) if found else (Box(0, 0, 0, 0), (math.nan,) * 2)
        return FrameRow(
            time_s=shot.time_s - self.schedule.start_s,
            found=found is not None,
            crop_x_px=box.x,
            crop_y_px=box.y,
            crop_width_px=box.width,
            crop_height_px=box.height,
            stage_x_um=stage_um.x,
            stage_y_um=stage_um.y,
            x_um=worm_um.x,
            y_um=worm_um.y,
            centroid_x_px=centroid_px[0],
            centroid_y_px=centroid_px[1],
            touches_edge=found is not None and found.touches_edge,
            touches_other=found is not None and found.touches_other,
            blurred=is_blurred,
            maybe_other_animal=waiting.maybe_other_animal,
            dropped_before=waiting.missed_before + self._refused,
            camera_lost_before=waiting.camera_lost_before + self._refused_camera_lost,
            camera_frame_id=shot.frame.id,
            camera_time_s=shot.frame.camera_time_s,
            true_x_um=true_um.x,
            true_y_um=true_um.y,
        )
