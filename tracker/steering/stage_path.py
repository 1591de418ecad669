"""Where the stage was at any recent moment, from what its controller reported."""

import bisect
import math
import threading
from typing import NamedTuple

from drivers.geometry import Rectangle, Vector

KEPT_SAMPLES = 4000  # 20 s of unbroken motion, far more than any frame waits


class Place(NamedTuple):
    reported_um: Vector
    table_um: Vector  # allowing for backlash
    speed_um_per_s: float = 0  # of the table
    is_at_rest: bool = True


class StagePath:
    """Written by the stage's thread, read by any."""

    def __init__(self, backlash_um: tuple[float, float]) -> None:
        self._play_um = Rectangle(*((-um / 2, um / 2) for um in backlash_um))
        self._times_s: list[float] = []
        self._samples: list[Place | None] = []
        self._last: Place | None = None  # that was known
        self._lock = threading.Lock()
        self.known_until_s = -math.inf

    def add(self, time_s: float, reported_um: Vector | None) -> None:
        """None: the position is unknown from the previous sample to the next."""
        if reported_um and not (self._last and self._last.reported_um == reported_um):
            # The table stays put until the screw has taken up the play.
            lag_um = self._play_um.nearest(self._last.table_um - reported_um) if self._last else Vector()
            self._last = Place(reported_um, reported_um + lag_um)
        with self._lock:
            if len(self._samples) >= 2 * KEPT_SAMPLES:
                del self._times_s[:KEPT_SAMPLES], self._samples[:KEPT_SAMPLES]
            self.known_until_s = max(time_s, self.known_until_s)
            self._times_s.append(self.known_until_s)
            self._samples.append(self._last if reported_um else None)

    def during(self, middle_s: float, exposure_s: float, *, at_rest_since: bool = False) -> Place | None:
        """The place in the middle of an exposure, with the mean speed over all of it."""
        start = self.at(middle_s - exposure_s / 2, at_rest_since=at_rest_since)
        middle = self.at(middle_s, at_rest_since=at_rest_since)
        end = self.at(middle_s + exposure_s / 2, at_rest_since=at_rest_since)
        if start is middle is end or not exposure_s:
            return middle
        if not (start and middle and end):
            return None
        travel_um = abs(middle.table_um - start.table_um) + abs(end.table_um - middle.table_um)
        is_at_rest = start.is_at_rest and start == middle == end
        return Place(middle.reported_um, middle.table_um, travel_um / exposure_s, is_at_rest)

    def at(self, time_s: float, *, at_rest_since: bool = False) -> Place | None:
        """None where unknown. Only a caller that knows the stage to be at rest may look past the end."""
        with self._lock:
            index = bisect.bisect_left(self._times_s, time_s)
            if index == len(self._samples):
                return self._samples[-1] if at_rest_since and self._samples else None
            before, after = self._samples[index - 1] if index else None, self._samples[index]
            if before is None or after is None:
                return None
            if before is after:
                return before
            span_s = self._times_s[index] - self._times_s[index - 1]
            share = (time_s - self._times_s[index - 1]) / span_s
        way_um = after.table_um - before.table_um
        reported_um = before.reported_um + (after.reported_um - before.reported_um) * share
        return Place(reported_um, before.table_um + way_um * share, abs(way_um) / span_s, False)
