"""Notices lost steps and a wrong scale or angle from the worm's crawl, where the plate shows nothing."""

import math
from collections import deque

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from drivers.geometry import Vector
from tracker.steering.verdict import Verdict

KEPT_FRAMES = 4096
SPAN_S, FEWEST_FRAMES, LONGEST_SPAN_S = 0.3, 6, 0.6  # over such a span, a parabola fits the worm's way
SPANS_OVER_A_FRAME = 4
KEPT_SPANS = 120
SMALLEST_JOLT_PX = 1
STALLED_SHARE = 0.25  # a worm that bolts just as the stage moves can bring the share down to a half
STALL_OVER_SWAY = 5
TOLERANCE = 0.06  # of the gain, beyond what its scatter explains


class CrawlCheck:
    """A worm crawls smoothly and the stage steps, so in the picture the worm must jump with each step.

    A jolt is what a parabola leaves of a way. The share is the size of the jolt in the picture over the
    table's. A glide is as smooth as the worm, and a slow camera cannot tell the two apart either.
    """

    def __init__(self, um_per_px: float, frame_rate_hz: float) -> None:
        self.right_until_s = -math.inf
        self._smallest_jolt_um = SMALLEST_JOLT_PX * um_per_px
        self._span = max(round(SPAN_S * frame_rate_hz), FEWEST_FRAMES)
        self.can_judge = (self._span - 1) / frame_rate_hz <= LONGEST_SPAN_S
        self._frames: deque[tuple[float, complex, complex]] = deque(maxlen=KEPT_FRAMES)
        self._sways_um: deque[float] = deque(maxlen=KEPT_SPANS)  # the jolts of the worm itself
        self._spans: deque[tuple[float, complex, float]] = deque(maxlen=KEPT_SPANS)  # start, gain, share

    def see(self, time_s: float, table_um: Vector, from_middle_um: Vector) -> None:
        self._frames.append((time_s, complex(table_um), complex(from_middle_um)))

    def acquit(self) -> None:
        """The plate has confirmed the moves so far."""
        self.right_until_s = self._frames[0][0] if self._frames else self.right_until_s
        self._drop_frames()
        self._spans.clear()

    def start_afresh(self) -> None:
        self._frames.clear()
        self._sways_um.clear()
        self._spans.clear()

    def judge(self) -> Verdict | None:
        """Of the moves since the last call."""
        if len(self._frames) < self._span:
            return None
        starts_s, table_um, picture_um = self._jolts()
        self._drop_frames()
        self._sways_um.extend(np.minimum(_rms(table_um + picture_um), _rms(picture_um)))  # stalled or not
        has_moved = _rms(table_um) > self._smallest_jolt_um
        if not has_moved.any():
            return None
        starts_s, table_um, picture_um = starts_s[has_moved], table_um[has_moved], picture_um[has_moved]
        jolts_um = _rms(table_um)
        shares = _rms(picture_um) / jolts_um
        is_stalled = (shares < STALLED_SHARE) & (jolts_um > STALL_OVER_SWAY * np.median(self._sways_um))
        if is_stalled.any():
            self.right_until_s = float(starts_s[is_stalled][0]) - LONGEST_SPAN_S
            return Verdict.SLIPPED
        gains = -(picture_um * table_um.conj()).mean(axis=1) / jolts_um**2
        self._spans.extend(zip(starts_s, gains, shares, strict=True))
        return self._judge_scale() if len(self._spans) == KEPT_SPANS else None

    def _jolts(self) -> tuple[NDArray[np.float64], NDArray[np.complex128], NDArray[np.complex128]]:
        """When each span starts, and a row for each with the jolt of the table, and that in the picture."""
        spans = sliding_window_view(np.array(self._frames), self._span, axis=0)
        spans = spans[:: self._span // SPANS_OVER_A_FRAME]
        spans = spans[(spans[:, 0, -1] - spans[:, 0, 0]).real <= LONGEST_SPAN_S]
        times_s, ways_um = spans[:, 0].real, spans[:, 1:]
        parabolas, _ = np.linalg.qr((times_s - times_s[:, :1])[..., None] ** np.arange(3))
        jolts_um = ways_um - ways_um @ parabolas @ parabolas.swapaxes(1, 2)
        return times_s[:, 0], jolts_um[:, 0], jolts_um[:, 1]

    def _drop_frames(self) -> None:
        """All but those that the next spans begin with."""
        for _ in range(len(self._frames) - self._span + 1):
            self._frames.popleft()

    def _judge_scale(self) -> Verdict | None:
        """A wrong camera delay lowers the gain, and noise raises the share, so each is believed one way."""
        _, gains, shares = np.array(self._spans).T
        errors = np.array([gains.real - 1, 1 - shares.real, gains.imag, -gains.imag])
        low, usual, high = np.percentile(errors, (25, 50, 75), axis=1)
        if usual.max() < TOLERANCE:
            self.right_until_s = float(self._spans[0][0])
        return Verdict.SCALE_IS_OFF if (usual > TOLERANCE + 1.5 * (high - low)).any() else None


def _rms(jolts_um: NDArray[np.complex128]) -> NDArray[np.float64]:
    return np.asarray(np.sqrt(np.mean(np.abs(jolts_um) ** 2, axis=1)))
