"""What an open microscope is doing now, for a display to draw."""

from dataclasses import dataclass
from enum import StrEnum

from drivers.camera import CameraInfo
from drivers.geometry import Vector
from tracker.capture.shot import Shot


class State(StrEnum):
    """The first of these that applies."""

    CAMERA_LOST = "camera lost"
    STAGE_LOST = "stage lost"
    NO_ORIGIN = "no origin"
    NOT_CALIBRATED = "not calibrated"  # never, or moves have shown the calibration to be wrong
    HOLDING = "holding"  # the stage moves only when told to
    SEARCHING = "searching"
    NO_WORM = "no worm"
    FOLLOWING = "following"  # with a fixed camera: the worm is in view


@dataclass(frozen=True)
class Status:
    state: State
    shot: Shot | None  # the newest frame
    camera: CameraInfo
    stage_um: Vector
    worm_um: Vector | None  # on the plate, a moment ago
    frames_seen: int  # looked at by the finder since the session began
