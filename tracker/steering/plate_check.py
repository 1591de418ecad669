"""Notices, from the plate's texture, that the calibration no longer holds, even by a few percent."""

import math
from typing import NamedTuple

from drivers.camera import Image
from drivers.geometry import Vector
from tracker.calibrating.shift import View
from tracker.finding.found import Found
from tracker.settings.calibration import Calibration
from tracker.steering.verdict import Verdict, steers_badly

EVERY_S = 20
TOLERANCE = 0.04
# The moves that can be judged, as shares of the field of view's shorter side.
SHORTEST, LONGEST = 0.12, 0.3


class _Earlier(NamedTuple):
    view: View
    table_um: Vector


class PlateCheck:
    """Makes no move of its own, and on blank agar gives no verdict."""

    def __init__(self, calibration: Calibration, field_um: float) -> None:
        self.due_s = -math.inf
        self._calibration = calibration
        self._field_um = field_um
        self._earlier: _Earlier | None = None
        self._wrong_gain: complex | None = None

    def see(self, time_s: float, table_um: Vector, image: Image, worm: Found | None) -> Verdict | None:
        """Takes frames that no move has blurred."""
        earlier = self._earlier
        move_um = table_um - earlier.table_um if earlier else Vector()
        if time_s < self.due_s or (earlier and abs(move_um) < SHORTEST * self._field_um):
            return None
        self._earlier = _Earlier(View(image, without=worm.box if worm else None), table_um)
        shift_px = None
        if earlier is None:
            return None
        if abs(move_um) <= LONGEST * self._field_um:
            shift_px = earlier.view.shift_px(self._earlier.view)
        gain = -complex(self._calibration.to_um(shift_px)) / complex(move_um) if shift_px else 1
        previous, self._wrong_gain = self._wrong_gain, gain if abs(gain - 1) > TOLERANCE else None
        if self._wrong_gain is None:
            self._earlier, self.due_s = None, time_s + (EVERY_S if shift_px else EVERY_S / 10)
        elif previous is not None and steers_badly(gain) and steers_badly(previous):
            return Verdict.PUSHED_AWAY
        elif previous is not None and abs(gain - previous) < 2 * TOLERANCE:
            self._earlier, self.due_s = None, time_s + EVERY_S
            return Verdict.SCALE_IS_OFF
        return None

    def start_afresh(self) -> None:
        self._earlier, self.due_s = None, -math.inf
