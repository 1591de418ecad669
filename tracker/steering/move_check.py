"""Watches whether the picture moves as the calibration says it should.

An open-loop stepper reports the steps it was sent, so only the camera can tell of a stall, a turned
camera or a changed zoom. Plate points are complex numbers here: a move's gain is the picture's shift
over the expected one, and should be 1.
"""

import statistics
from collections import deque
from enum import Enum, auto
from typing import NamedTuple

from drivers.geometry import Vector

SURE_SPEED_UM_PER_S = 100  # how wrong the worm's speed during a move may be, if it was measured just before
UNSURE_SPEED_UM_PER_S = 400
LONGEST_MOVE_S = 1.1
STRIKES = 3
SCALE_MOVES = 60
SCALE_TOLERANCE = 0.15


class Verdict(Enum):
    STALLED = auto()
    PUSHED_AWAY = auto()
    SCALE_IS_OFF = auto()


class Look(NamedTuple):
    """The worm in a frame taken with the stage at rest."""

    time_s: float
    stage_um: Vector
    from_middle_um: Vector
    area_px: float
    is_whole: bool


class MoveCheck:
    def __init__(self, um_per_px: float) -> None:
        self._noise_um = 2 * um_per_px
        self._first: Look | None = None  # of the present rest
        self._last: Look | None = None
        self._wrong_gains: deque[complex] = deque(maxlen=STRIKES)
        self._gains: deque[complex] = deque(maxlen=SCALE_MOVES)

    def see(self, look: Look) -> Verdict | None:
        first, last, self._last = self._first, self._last, look
        continues = (
            last and look.time_s - last.time_s < LONGEST_MOVE_S and 0.6 < look.area_px / last.area_px < 1.6
        )
        if continues and last and look.stage_um == last.stage_um:
            if first and look.time_s - first.time_s > 0.3:
                self._first = last
            return None
        self._first = look
        return self._judge(first, last, look) if continues and first and last else None

    def _judge(self, first: Look, before: Look, after: Look) -> Verdict | None:
        move_um, span_s = complex(after.stage_um - before.stage_um), after.time_s - before.time_s
        rest_s = before.time_s - first.time_s
        crawl_um = complex(before.from_middle_um - first.from_middle_um) * span_s / rest_s if rest_s else 0
        gain = (crawl_um - complex(after.from_middle_um - before.from_middle_um)) / move_um
        doubt_um = self._noise_um + span_s * (SURE_SPEED_UM_PER_S if rest_s else UNSURE_SPEED_UM_PER_S)
        if abs(move_um) > 2 * doubt_um and (verdict := self._judge_gross(gain)):
            return verdict
        if rest_s and first.is_whole and before.is_whole and after.is_whole and abs(move_um) > doubt_um:
            return self._judge_scale(gain)
        return None

    def _judge_gross(self, gain: complex) -> Verdict | None:
        """A real fault gives the same wrong gain each time, and a darting worm does not."""
        if abs(gain - 1) < 0.7:
            self._wrong_gains.clear()
            return None
        self._wrong_gains.append(gain)
        mean = sum(self._wrong_gains) / STRIKES
        if len(self._wrong_gains) < STRIKES or any(abs(wrong - mean) > 0.5 for wrong in self._wrong_gains):
            return None
        return Verdict.STALLED if abs(mean) < 0.3 else Verdict.PUSHED_AWAY

    def _judge_scale(self, gain: complex) -> Verdict | None:
        self._gains.append(gain)
        if len(self._gains) < SCALE_MOVES:
            return None
        typical = complex(*map(statistics.median, zip(*((g.real, g.imag) for g in self._gains), strict=True)))
        return Verdict.SCALE_IS_OFF if abs(typical - 1) > SCALE_TOLERANCE else None
