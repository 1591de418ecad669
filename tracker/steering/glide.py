"""Smooth steering, for a stage whose moves replace each other: a short, slow move at every frame."""

import math
from typing import NamedTuple

from drivers.camera import CameraInfo
from drivers.geometry import Vector
from tracker.steering.motion import FASTEST_UM_PER_S, WormMotion

SHORTEST_GLIDE_S = 0.1  # also about how long an offset takes to die away
SLOWEST_CAMERA_HZ = 9
CALM_OFFSET = 0.08  # of the field of view's shorter side
STEPPING_S = 1.5
SHARP_BLUR_PX = 0.8
TAKEOVER_S = 0.04  # for a new speed to reach both motors, or for them to stop


class Glide(NamedTuple):
    way_um: Vector
    duration_s: float


class Glider:
    """Glides only while all goes well. A stall or a wrong calibration soon shows as a worm that is far off
    or impossibly fast, and then moves from rest to rest take over, since those can be checked.
    """

    def __init__(self, camera: CameraInfo, um_per_px: float, field_um: float) -> None:
        self.sharp_um_per_s = SHARP_BLUR_PX * um_per_px / camera.exposure_s if camera.exposure_s else math.inf
        self._duration_s = max(SHORTEST_GLIDE_S, 2 / camera.frame_rate_hz)
        self._calm_um = CALM_OFFSET * field_um
        self._stepping_until_s = -math.inf

    def plan(
        self, now_s: float, stage_um: Vector, worm: WormMotion, exposure: tuple[float, float] | None
    ) -> Glide | None:
        """`exposure` is the next one that must not be blurred."""
        duration_s = self._duration_s
        worm_um, aim_um = worm.predict_um(now_s), worm.predict_um(now_s + duration_s)
        if (
            abs(worm_um - stage_um) > self._calm_um
            or abs(aim_um - worm_um) > 0.9 * FASTEST_UM_PER_S * duration_s
        ):
            self._stepping_until_s = now_s + STEPPING_S
        if now_s < self._stepping_until_s:
            return None
        velocity_um_per_s = (aim_um - stage_um) * (1 / duration_s)
        if exposure and abs(velocity_um_per_s) > self.sharp_um_per_s:
            clear_s = exposure[0] - now_s - TAKEOVER_S
            if clear_s > TAKEOVER_S / 2:
                duration_s = min(duration_s, clear_s)
            else:
                velocity_um_per_s = velocity_um_per_s.no_longer_than(self.sharp_um_per_s)
        return Glide(velocity_um_per_s * duration_s, duration_s)
