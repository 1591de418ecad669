"""What a recording holds."""

import math
from enum import StrEnum
from typing import NamedTuple


class FrameRow(NamedTuple):
    """One saved frame. Unknown values are NaN, and a frame with no worm has an empty crop."""

    time_s: float
    found: bool
    crop_x_px: int = 0
    crop_y_px: int = 0
    crop_width_px: int = 0
    crop_height_px: int = 0
    stage_x_um: float = math.nan
    stage_y_um: float = math.nan
    x_um: float = math.nan
    y_um: float = math.nan
    centroid_x_px: float = math.nan
    centroid_y_px: float = math.nan
    touches_edge: bool = False
    touches_other: bool = False
    blurred: bool = False
    maybe_other_animal: bool = False
    dropped_before: int = 0
    camera_lost_before: int = 0
    camera_frame_id: int = 0
    camera_time_s: float = math.nan
    true_x_um: float = math.nan
    true_y_um: float = math.nan


class Event(NamedTuple):
    time_s: float
    kind: str
    message: str
    is_fault: bool = False


class Ending(StrEnum):
    FINISHED = "finished"  # ran its full length
    STOPPED = "stopped"  # ended early on request
    DISK_FULL = "disk full"
    ERROR = "error"
    INTERRUPTED = "interrupted"  # never closed: a crash, a power cut, or still being written
