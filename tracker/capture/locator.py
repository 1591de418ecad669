"""Puts a frame, and the worm in it, on the plate."""

from typing import Any

from drivers.geometry import Vector
from tracker.capture.shot import Shot
from tracker.settings.calibration import Calibration
from tracker.steering.pilot import Pilot
from tracker.steering.stage_path import Place

FIXED = Place(Vector(), Vector())


class Locator:
    def __init__(self, calibration: Calibration | None, pilot: Pilot | None, exposure_s: float) -> None:
        self._calibration = calibration
        self._pilot = pilot
        self._exposure_s = exposure_s

    def is_waiting_for(self, shot: Shot) -> bool:
        """Whether the stage has yet to report on the time of this exposure."""
        return self._pilot is not None and self._pilot.path.known_until_s < shot.time_s + self._exposure_s / 2

    def columns(self, shot: Shot) -> dict[str, Any]:
        """Those of a FrameRow that are known. With no scale, none is."""
        place = self._pilot.path.during(shot.time_s, self._exposure_s) if self._pilot else FIXED
        if place is None or self._calibration is None:
            return {}
        columns: dict[str, Any] = {
            "stage_x_um": place.reported_um.x,
            "stage_y_um": place.reported_um.y,
            "blurred": place.speed_um_per_s * self._exposure_s > self._calibration.um_per_px,
        }
        follower = self._pilot.follower if self._pilot else None
        if shot.found and (follower is None or follower.calibration_holds):
            from_middle_um = self._calibration.from_middle_um(shot.found.centroid_px, shot.frame.image.shape)
            columns["x_um"], columns["y_um"] = place.table_um + from_middle_um
        return columns
