"""Puts a frame, and the worm in it, on the plate."""

import math
from collections.abc import Reversible
from typing import NamedTuple

from drivers.geometry import Vector
from tracker.capture.shot import Shot
from tracker.settings.calibration import Calibration
from tracker.steering.pilot import Pilot
from tracker.steering.stage_path import Place

FIXED = Place(Vector(), Vector())


class Location(NamedTuple):
    stage_um: Vector | None = None
    worm_um: Vector | None = None
    is_blurred: bool = False


class Locator:
    """With no scale, nothing has a place."""

    def __init__(self, calibration: Calibration | None, pilot: Pilot | None) -> None:
        self._calibration = calibration
        self._path = pilot.path if pilot else None
        self._judge = pilot.judge if pilot else None

    def is_waiting_for(self, shot: Shot) -> bool:
        """Whether the stage has yet to report on the time of this exposure."""
        return self._path is not None and self._path.known_until_s < shot.time_s + shot.exposure_s / 2

    def locate(self, shot: Shot) -> Location:
        place = self._path.during(shot.time_s, shot.exposure_s) if self._path else FIXED
        if place is None or self._calibration is None:
            return Location()
        worm_um = None
        if shot.found and not (self._judge and self._judge.has_doubts):
            from_middle_um = self._calibration.from_middle_um(shot.found.centroid_px, shot.frame.image.shape)
            worm_um = place.table_um + from_middle_um
        is_blurred = place.speed_um_per_s * shot.exposure_s > self._calibration.um_per_px
        return Location(place.reported_um, worm_um, is_blurred)

    def latest_worm_um(self, shots: Reversible[Shot]) -> Vector | None:
        """In the newest frame that the stage has reported on."""
        reported = (shot for shot in reversed(shots) if not self.is_waiting_for(shot))
        return next(map(self.locate, reported), Location()).worm_um

    @property
    def wrong_since_s(self) -> float:
        return self._judge.wrong_since_s if self._judge else math.inf

    def doubted_since_s(self, last: Shot) -> float:
        """At a recording's end, when moves that nothing has confirmed count as wrong."""
        if self._judge is None or self._path is None:
            return math.inf
        place = self._path.during(last.time_s, last.exposure_s)
        return self._judge.see_last(last.time_s, place, last.frame.image, last.found)
