"""Notices, from the plate's texture, that steps were lost or that the calibration no longer holds."""

import math
from collections import deque
from typing import NamedTuple

from drivers.camera import Image
from drivers.geometry import Vector
from tracker.calibrating.shift import REACH, WORKING_SIDE_PX, View
from tracker.finding.found import Found
from tracker.settings.calibration import Calibration
from tracker.steering.verdict import Verdict, steers_badly

MEASURE_EVERY_S = 20  # in between, a glance at the expected shift is enough while the texture is there
DOUBT_S = 10
TOLERANCE = 0.04
CLEAR_CORRELATION = 0.3  # one wave of the worm's track matches the next by up to a quarter
BLANK_S = 20
RECENT_LOOKS = 8
FAINT_MISSES = 4  # in a row and alike, which chance does not give
# As shares of the field of view's shorter side.
SHORTEST, LONGEST = 0.15, 0.65  # the moves that are judged
SMALLEST_SLIP = 0.02


class _Look(NamedTuple):
    view: View
    table_um: Vector
    contrast: float  # the texture's standard deviation


class _Miss(NamedTuple):
    time_s: float
    gain: complex
    error_um: float


class PlateCheck:
    """Compares each look with one a little way back. Makes no move, and on blank agar gives no verdict."""

    def __init__(self, calibration: Calibration, field_um: float) -> None:
        self._calibration = calibration
        self._field_um = field_um
        # When a move was last seen to be right. A glance can pass a small error of scale; a measure cannot.
        self.glanced_right_s = self.measured_right_s = -math.inf
        self.start_afresh()

    def start_afresh(self) -> None:
        self._earlier: _Look | None = None
        self._miss: _Miss | None = None
        self._faint_gains: deque[complex] = deque(maxlen=FAINT_MISSES)
        self._measure_s = self._unclear_s = -math.inf
        self._were_clear: deque[bool] = deque(maxlen=RECENT_LOOKS)
        self.is_clear = False  # the last two looks matched beyond doubt
        # How strongly the last two looks agreed at the true shift, and in place, as dust on the sensor does.
        self._plate_agreement = self._sensor_agreement = math.inf

    def measure_next(self) -> None:
        """Start from the next frame, and do not settle for a glance."""
        self._earlier = None
        self._measure_s = -math.inf

    @property
    def has_doubts(self) -> bool:
        return self._miss is not None

    @property
    def is_usually_clear(self) -> bool:
        """A stall can make one look unclear. Faint texture comes and goes by itself."""
        return sum(self._were_clear) >= max(len(self._were_clear) - 1, 1)

    def is_blank(self, now_s: float) -> bool:
        """Whether it has lately failed to judge a move for want of texture."""
        return now_s < self._unclear_s + BLANK_S

    def is_due(self, time_s: float, table_um: Vector) -> bool:
        """Whether the stage has gone far enough for another look. Ask for every sharp frame: doubts lapse."""
        if self._miss and time_s > self._miss.time_s + DOUBT_S:
            self._miss = None
        return not self._earlier or abs(table_um - self._earlier.table_um) >= SHORTEST * self._field_um

    def see(self, time_s: float, table_um: Vector, image: Image, worm: Found | None) -> Verdict | None:
        view = _view_of(image, worm)
        earlier, self._earlier = self._earlier, _Look(view, table_um, view.agreement(view, Vector()) ** 0.5)
        self.is_clear = False
        if earlier is None:
            return None
        move_um = table_um - earlier.table_um
        clear = CLEAR_CORRELATION * earlier.contrast * self._earlier.contrast
        verdict = self._compare(time_s, earlier.view, view, move_um, clear)
        self._were_clear.append(self.is_clear)
        if not self.is_clear and abs(move_um) <= REACH * self._field_um:
            self._unclear_s = time_s
        return verdict

    def confirms(self, time_s: float, table_um: Vector, image: Image, worm: Found | None) -> bool | None:
        """A glance at the moves up to this frame, however short. None where the plate cannot tell."""
        if time_s <= self.glanced_right_s:
            return True
        last = self._earlier
        if last is None or not self.is_clear or not self._is_near(table_um - last.table_um):
            return None
        as_expected = self._as_expected(last.view, _view_of(image, worm), table_um - last.table_um)
        return as_expected > min(self._plate_agreement / 2, CLEAR_CORRELATION * last.contrast**2)

    def _is_near(self, move_um: Vector) -> bool:
        return abs(move_um) <= LONGEST * self._field_um

    def _as_expected(self, earlier: View, later: View, move_um: Vector) -> float:
        is_near = self._is_near(move_um)
        return earlier.agreement(later, self._calibration.to_px(move_um * -1)) if is_near else 0

    def _compare(
        self, time_s: float, earlier: View, later: View, move_um: Vector, clear: float
    ) -> Verdict | None:
        """An agreement below `clear` can confirm a move, but does not fault one by itself."""
        in_place, as_expected = earlier.agreement(later, Vector()), self._as_expected(earlier, later, move_um)
        if in_place > max(3 * max(as_expected, self._sensor_agreement) + self._plate_agreement / 2, clear):
            return Verdict.STALLED
        if not self._is_near(move_um):
            return None
        if as_expected > self._plate_agreement / 2 and time_s < self._measure_s and not self._miss:
            self.glanced_right_s, self.is_clear = time_s, as_expected > clear
            return None
        if (shift_px := earlier.shift_px(later)) is None:
            return None
        as_seen = earlier.agreement(later, shift_px)
        if abs(move_um) > REACH * self._field_um and as_seen < max(
            2 * as_expected, self._plate_agreement / 2
        ):
            return None  # the true shift is beyond the search, and this match is by chance
        seen_um = self._calibration.to_um(shift_px) * -1
        miss = _Miss(time_s, complex(seen_um) / complex(move_um), abs(seen_um - move_um))
        self.is_clear = as_seen > clear
        if not self.is_clear and abs(miss.gain - 1) > TOLERANCE:
            return self._judge_faint(miss.gain)
        self._faint_gains.clear()
        self._plate_agreement, self._sensor_agreement = as_seen, max(in_place, 0)
        self._measure_s = time_s + MEASURE_EVERY_S
        verdict = self._judge(miss)
        if not verdict and not self._miss:
            self.glanced_right_s = self.measured_right_s = time_s
        return verdict

    def _judge_faint(self, gain: complex) -> Verdict | None:
        self._faint_gains.append(gain)
        alike = sum(abs(gain - other) < TOLERANCE for other in self._faint_gains)
        return Verdict.SCALE_IS_OFF if alike == FAINT_MISSES else None

    def _judge(self, now: _Miss) -> Verdict | None:
        """A wrong calibration misses alike every time. Lost steps miss once."""
        before, self._miss = self._miss, now if abs(now.gain - 1) > TOLERANCE else None
        if before is None:
            return None
        if self._miss and steers_badly(now.gain) and steers_badly(before.gain):
            return Verdict.PUSHED_AWAY
        if self._miss and abs(now.gain - before.gain) < 2 * TOLERANCE:
            return Verdict.SCALE_IS_OFF
        if self._miss:
            self._miss = now._replace(error_um=max(now.error_um, before.error_um))
            return None
        return Verdict.SLIPPED if before.error_um > SMALLEST_SLIP * self._field_um else None


def _view_of(image: Image, worm: Found | None) -> View:
    return View(image, worm.box if worm else None, WORKING_SIDE_PX // 2)
