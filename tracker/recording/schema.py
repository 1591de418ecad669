"""What a recording holds."""

import math
from enum import StrEnum
from typing import NamedTuple

FORMAT_NAME = "wormtrack recording"
FORMAT_VERSION = 1  # adding a column does not change it; anything that older readers would misread does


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


POSITIONS_WITHDRAWN = "positions withdrawn"  # a kind of event: x_um and y_um are void from its time on


class Ending(StrEnum):
    FINISHED = "finished"  # ran its full length
    STOPPED = "stopped"  # ended early on request
    DISK_FULL = "disk full"
    ERROR = "error"
    INTERRUPTED = "interrupted"  # never closed: a crash, a power cut, or still being written


class Outcome(NamedTuple):
    """How a recording ended, with its losses from start to end."""

    ending: Ending
    dropped: int
    camera_frames_lost: int


class Column(NamedTuple):
    name: str
    dtype: str
    units: str
    description: str


FLAG = "0 or 1"

FRAME_COLUMNS = (
    Column("time_s", "<f8", "s", "Time since the recording began, on a clock that never jumps"),
    Column("found", "u1", FLAG, "A worm was found"),
    Column("crop_x_px", "<i4", "px", "Left edge of the crop in the camera frame"),
    Column("crop_y_px", "<i4", "px", "Top edge of the crop in the camera frame"),
    Column("crop_width_px", "<i4", "px", "Width of the crop; 0 with no worm"),
    Column("crop_height_px", "<i4", "px", "Height of the crop; 0 with no worm"),
    Column("stage_x_um", "<f8", "um", "Stage x as read back, carried to the middle of the exposure"),
    Column("stage_y_um", "<f8", "um", "Stage y as read back, carried to the middle of the exposure"),
    Column("x_um", "<f8", "um", "x of the worm's centroid on the plate"),
    Column("y_um", "<f8", "um", "y of the worm's centroid on the plate"),
    Column("centroid_x_px", "<f8", "px", "x of the worm's centroid in the camera frame"),
    Column("centroid_y_px", "<f8", "px", "y of the worm's centroid in the camera frame"),
    Column("touches_edge", "u1", FLAG, "The worm touches the edge of the camera frame"),
    Column("touches_other", "u1", FLAG, "The worm touches another animal"),
    Column("blurred", "u1", FLAG, "A stage move blurred the frame by more than a pixel"),
    Column(
        "maybe_other_animal",
        "u1",
        FLAG,
        "The worm was lost earlier or long touched another, so this may be another animal",
    ),
    Column("dropped_before", "<i8", "frames", "Frames due since the previous row that were not saved"),
    Column("camera_lost_before", "<i8", "frames", "Frames that the camera lost since the previous row"),
    Column("camera_frame_id", "<i8", "frames", "Number of the exposure, counting lost ones"),
    Column("camera_time_s", "<f8", "s", "The camera's own timestamp"),
    Column("true_x_um", "<f8", "um", "The simulator's own x of the centroid"),
    Column("true_y_um", "<f8", "um", "The simulator's own y of the centroid"),
)


class ImageEntry(NamedTuple):
    """Where an image lies in the log, and how to read it."""

    offset_bytes: int
    size_bytes: int
    height_px: int
    width_px: int
    bytes_per_px: int
    compressed: int
    crc32: int


IMAGE_COLUMNS = (
    Column("offset_bytes", "<i8", "bytes", "Where the image begins in /log"),
    Column("size_bytes", "<i8", "bytes", "Its length in /log; 0 where there is no image"),
    Column("height_px", "<i4", "px", "Rows of the image"),
    Column("width_px", "<i4", "px", "Columns of the image"),
    Column("bytes_per_px", "u1", "bytes", "1 for 8-bit pixels, 2 for deeper ones (little-endian)"),
    Column("compressed", "u1", FLAG, "1: zlib of the byte planes of row differences; 0: plain pixels"),
    Column("crc32", "<u4", "none", "Checksum of the stored bytes, the frame number and the image's form"),
)

FULL_FRAME_COLUMNS = (
    Column("frame", "<i8", "frames", "The row of /frames that this image belongs to, from 0"),
    *IMAGE_COLUMNS,
)

EVENT_COLUMNS = (
    Column("time_s", "<f8", "s", "When it happened, on the clock of /frames/time_s"),
    Column("kind", "S", "none", "Short name of what happened, in UTF-8"),
    Column("message", "S", "none", "What happened, in UTF-8"),
    Column("is_fault", "u1", FLAG, "It is a fault of a device, the disk or the program"),
)

LOG_COLUMN = Column("log", "u1", "bytes", "The log as recorded; /crops and /full_frames point into it")
