"""One camera frame on its way through the loop, and what scripts are shown of a saved one."""

from dataclasses import dataclass

from drivers.camera import Frame, Image
from drivers.geometry import Vector
from tracker.finding.found import Found
from tracker.recording.schema import Ending, Event, FrameRow


@dataclass(frozen=True, slots=True)
class Shot:
    frame: Frame
    time_s: float  # the middle of the exposure, on the clock
    exposure_s: float
    found: Found | None
    true_centroid_um: Vector | None

    @property
    def crop(self) -> Image | None:
        if self.found is None:
            return None
        x, y, width, height = self.found.box
        return self.frame.image[y : y + height, x : x + width]


@dataclass(frozen=True, slots=True)
class Snapshot:
    frame: int  # its number in the recording
    row: FrameRow
    image: Image  # the whole camera frame, read-only
    crop: Image | None
    saved_frames: int  # safely on the disk so far
    dropped_frames: int
    planned_frames: int | None


News = Snapshot | Event | Ending  # what a recording in progress tells its maker
