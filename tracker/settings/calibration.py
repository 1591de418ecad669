"""How camera pixels relate to the stage: the [calibration] table of a rig file."""

import cmath
import math
from typing import Annotated

from pydantic import Field

from drivers.camera import CameraInfo, Frame
from drivers.geometry import Vector
from drivers.settings import Settings

Backlash = Annotated[float, Field(ge=0, le=2000)]


class Calibration(Settings):
    """A stage position is the point of the plate that lies in the middle of the frame."""

    um_per_px: float = Field(ge=0.001, le=10_000)
    rotation_deg: float = Field(default=0, ge=-360, le=360)  # from the stage's x axis to the image's
    mirrored: bool = False  # the image's y is reversed before it is rotated
    backlash_um: tuple[Backlash, Backlash] = (0, 0)
    camera_delay_ms: float = Field(default=0, ge=-100, le=2000)  # from the end of an exposure to its arrival
    binning: int = Field(default=1, ge=1)  # of the camera, when this was measured
    residual_px: float | None = Field(default=None, ge=0)

    @property
    def can_steer(self) -> bool:
        """A scale alone does not say which way to move."""
        return {"rotation_deg", "mirrored"} <= self.model_fields_set

    def to_um(self, step_px: Vector) -> Vector:
        x_px, y_px = step_px.x, -step_px.y if self.mirrored else step_px.y
        cos, sin = math.cos(math.radians(self.rotation_deg)), math.sin(math.radians(self.rotation_deg))
        return Vector(x_px * cos - y_px * sin, x_px * sin + y_px * cos) * self.um_per_px

    def to_px(self, step_um: Vector) -> Vector:
        step_px = complex(step_um) / cmath.rect(self.um_per_px, math.radians(self.rotation_deg))
        return Vector(step_px.real, -step_px.imag if self.mirrored else step_px.imag)

    def from_middle_um(self, point_px: tuple[float, float], shape_px: tuple[int, ...]) -> Vector:
        """How far a pixel lies from the middle of its frame, along the stage's axes."""
        return self.to_um(Vector(*point_px) - Vector(shape_px[1] - 1, shape_px[0] - 1) * 0.5)


def exposure_middle_s(frame: Frame, camera: CameraInfo, calibration: Calibration | None) -> float:
    delay_s = calibration.camera_delay_ms / 1000 if calibration else 0
    return frame.time_s - delay_s - camera.exposure_s / 2
