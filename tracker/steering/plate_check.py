"""Notices, from the plate's texture, that steps were lost or that the calibration no longer holds."""

import math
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
# As shares of the field of view's shorter side.
SHORTEST, LONGEST = 0.15, 0.65  # the moves that are judged
SMALLEST_SLIP = 0.02


class _Look(NamedTuple):
    view: View
    table_um: Vector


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
        self._measure_s = -math.inf
        # How strongly the last two looks agreed at the true shift, and in place, as dust on the sensor does.
        self._plate_agreement = self._sensor_agreement = math.inf

    def measure_next(self) -> None:
        """Start from the next frame, and do not settle for a glance."""
        self._earlier = None
        self._measure_s = -math.inf

    @property
    def has_doubts(self) -> bool:
        return self._miss is not None

    def see(self, time_s: float, table_um: Vector, image: Image, worm: Found | None) -> Verdict | None:
        """Takes frames that no move has blurred."""
        if self._miss and time_s > self._miss.time_s + DOUBT_S:
            self._miss = None
        earlier = self._earlier
        if earlier and abs(table_um - earlier.table_um) < SHORTEST * self._field_um:
            return None
        view = View(image, worm.box if worm else None, WORKING_SIDE_PX // 2)
        self._earlier = _Look(view, table_um)
        return self._compare(time_s, earlier.view, view, table_um - earlier.table_um) if earlier else None

    def _compare(self, time_s: float, earlier: View, later: View, move_um: Vector) -> Verdict | None:
        is_near = abs(move_um) <= LONGEST * self._field_um
        in_place = earlier.agreement(later, Vector())
        as_expected = earlier.agreement(later, self._calibration.to_px(move_um * -1)) if is_near else 0
        if in_place > 3 * max(as_expected, self._sensor_agreement) + self._plate_agreement / 2:
            return Verdict.STALLED
        if not is_near:
            return None
        if as_expected > self._plate_agreement / 2 and time_s < self._measure_s and not self._miss:
            self.glanced_right_s = time_s
            return None
        if (shift_px := earlier.shift_px(later)) is None:
            return None
        as_seen = earlier.agreement(later, shift_px)
        if abs(move_um) > REACH * self._field_um and as_seen < max(
            2 * as_expected, self._plate_agreement / 2
        ):
            return None  # the true shift is beyond the search, and this match is by chance
        self._plate_agreement, self._sensor_agreement = as_seen, max(in_place, 0)
        self._measure_s = time_s + MEASURE_EVERY_S
        seen_um = self._calibration.to_um(shift_px) * -1
        verdict = self._judge(_Miss(time_s, complex(seen_um) / complex(move_um), abs(seen_um - move_um)))
        if not verdict and not self._miss:
            self.glanced_right_s = self.measured_right_s = time_s
        return verdict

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
