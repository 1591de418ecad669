"""Positions during a move, between the few reports that a slow serial line allows."""

import math

from drivers.geometry import Vector
from drivers.stage import PositionListener
from drivers.stages.common.ramp import Ramp

SAMPLE_S = 0.005


class MoveTrace:
    """Joins reports with the ramps that the controller follows. Tells nothing ahead of a report."""

    def __init__(self, start_um: Vector, ramps_um: tuple[Ramp, Ramp], listener: PositionListener) -> None:
        self._ramps_um = ramps_um
        self._listener = listener
        self._start_um = start_um
        self._told_s = min(ramp.start_s for ramp in ramps_um)
        self._lead_um = Vector()
        self.end_s = max(ramp.end_s for ramp in ramps_um)
        listener(self._told_s, start_um)

    def planned_um(self, time_s: float) -> Vector:
        start_um, (x_ramp, y_ramp) = self._start_um, self._ramps_um
        return Vector(start_um.x + x_ramp.travelled(time_s), start_um.y + y_ramp.travelled(time_s))

    def confirm(self, time_s: float, lead_um: Vector) -> None:
        """Take a report that found the stage this far ahead of its ramps."""
        span_s = min(time_s, self.end_s) - self._told_s
        count = max(math.ceil(span_s / SAMPLE_S), 1)
        gained_um = lead_um - self._lead_um
        for index in range(1, count + 1):
            share = index / count
            sample_s = self._told_s + span_s * share
            place_um = self.planned_um(sample_s)
            if abs(lead_um) or abs(gained_um):  # most moves are too short to be asked about
                place_um = place_um + self._lead_um + gained_um * share
            self._listener(sample_s, place_um)
        self._told_s += span_s
        self._lead_um = lead_um
