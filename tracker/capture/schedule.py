"""Which camera frames are saved. Ticks count from the first frame, so the rate cannot drift."""

import math

from drivers.camera import CameraInfo
from drivers.errors import InputError
from tracker.settings.plan import Plan

SAME_RATE = 0.02  # a camera set to the recording rate runs only about that fast
HIGHEST_UNBLURRED_RATE_HZ = 5
TIMING_MARGIN_S = 0.004


class Schedule:
    def __init__(self, plan: Plan, camera: CameraInfo, is_live: bool = True) -> None:
        rate_hz = plan.rate_hz or camera.frame_rate_hz
        if rate_hz > camera.frame_rate_hz * (1 + SAME_RATE) and camera.frame_count != 1:
            raise InputError(
                f"Cannot save {rate_hz:g} frames/s: {camera.name} gives {camera.frame_rate_hz:.4g}. "
                "Lower the rate or, for a camera, raise frame_rate_hz or shorten the exposure."
            )
        self.rate_hz = rate_hz = min(rate_hz, camera.frame_rate_hz * (1 + SAME_RATE))
        self.start_s = math.nan
        self.is_over = False
        self._is_live = is_live  # a gap in footage is no loss of ours
        self._keeps_all = rate_hz >= camera.frame_rate_hz * (1 - SAME_RATE) if is_live else not plan.rate_hz
        self._period_s = 1 / camera.frame_rate_hz
        self._exposure_s = camera.exposure_s
        self._duration_s = plan.duration_s or math.inf
        ticks = self._ticks_in(self._duration_s)
        # Footage may have any number of frames in a given time.
        self._ticks = math.inf if self._keeps_all and not is_live else ticks
        self._next_tick = 0
        self._last_frame_s = math.nan
        planned = min(ticks, self._ticks_in((camera.frame_count or math.inf) * self._period_s))
        self.planned_frames = None if planned == math.inf else int(planned)

    @property
    def has_started(self) -> bool:
        return not math.isnan(self.start_s)

    def offer(self, time_s: float, lost_before: int) -> tuple[bool, int]:
        """Whether to save this frame, and how many that were due before it never came."""
        if not self.has_started:
            self.start_s, lost_before = time_s, 0
        self._last_frame_s = time_s
        elapsed_s = time_s - self.start_s
        if self._is_live and self._next_tick > (elapsed_s + 0.1) * self.rate_hz * (1 + SAME_RATE) + 2:
            self._keeps_all = False  # the camera is faster than it says
        tick = self._next_tick + lost_before if self._keeps_all else self._tick_at(time_s)
        if tick < self._next_tick:
            return False, 0
        is_late = self._keeps_all and tick > 0 and elapsed_s > self._duration_s - 1e-4
        if is_late and tick < self._ticks * (1 - SAME_RATE) < math.inf:
            tick = int(self._ticks)  # the camera is slower than it says, so frames are missing
        missed = int(min(tick, self._ticks)) - self._next_tick
        self._next_tick += missed + (tick < self._ticks)
        self.is_over = is_late or self._next_tick >= self._ticks
        return tick < self._ticks and not is_late, missed if self._is_live else 0

    def is_due(self, time_s: float) -> bool:
        return self._keeps_all or not self.has_started or self._tick_at(time_s) >= self._next_tick

    def missed_by(self, time_s: float) -> int:
        """For a camera that has gone quiet: how many frames were due, and came not, up to a time."""
        if not self.has_started or not self._is_live:
            return 0
        quiet_ticks = math.floor((time_s - self._last_frame_s) * self.rate_hz)
        due = self._next_tick + quiet_ticks if self._keeps_all else self._tick_at(time_s) + 1
        return max(int(min(due, self._ticks)) - self._next_tick, 0)

    def has_run_out(self, time_s: float) -> bool:
        return time_s - self.start_s > self._duration_s + self._period_s

    def next_exposure(self, time_s: float) -> tuple[float, float] | None:
        """The start and end of the first saved exposure that ends after a time, with a margin."""
        if self.rate_hz > HIGHEST_UNBLURRED_RATE_HZ or not self.has_started or self.is_over:
            return None
        reach_s = self._exposure_s / 2 + TIMING_MARGIN_S
        tick = math.floor((time_s - self.start_s - self._period_s - reach_s) * self.rate_hz)
        while True:
            tick_s = self.start_s + tick / self.rate_hz
            # Where two frames are about equally near a tick, either may be chosen.
            first_s, last_s = (self._nearest_frame_s(tick_s + side * TIMING_MARGIN_S) for side in (-1, 1))
            if self._keeps_all:
                first_s = last_s = self._nearest_frame_s(tick_s)
            if last_s + reach_s > time_s:
                return first_s - reach_s, last_s + reach_s
            tick += 1

    def _ticks_in(self, duration_s: float) -> float:
        return duration_s if duration_s == math.inf else max(math.ceil(duration_s * self.rate_hz - 1e-6), 1)

    def _tick_at(self, time_s: float) -> int:
        """The last tick to which this frame is nearer than the following one will be."""
        return math.floor((time_s - self.start_s + self._period_s / 2) * self.rate_hz)

    def _nearest_frame_s(self, time_s: float) -> float:
        return self._last_frame_s + round((time_s - self._last_frame_s) / self._period_s) * self._period_s
