"""Small recordings whose every value follows from the frame number."""

import math

import numpy as np

from drivers.clock import VirtualClock
from tracker.recording.saver import Saver
from tracker.recording.schema import Ending, Event, FrameRow

METADATA = {
    "software_version": "0.1.0",
    "start_time": "2027-01-02T09:30:00+01:00",
    "method": "auto",
    "rate_hz": 2.0,
    "camera": {"name": "test", "width_px": 40, "height_px": 30},
    "calibration": {"um_per_px": 3.2, "rotation_deg": 0.0, "mirrored": False},
    "experiment": {"strain": "N2", "worm_id": "7", "operator": "Zoë 线虫"},
    "simulator": None,
}
EVENT = Event(1.0, "stage", "Stalled at 12 µm.", is_fault=True)


def image(number, height_px, width_px):
    """Odd numbers are 16-bit; every third is too rough to compress. Uses no random generator, whose
    stream may change, since the fixture files were made from these."""
    y, x = np.mgrid[:height_px, :width_px]
    if number % 3 == 2:
        pixels = (y * width_px + x + number) ** 3 * 2654435761 >> 13
    else:
        pixels = 7 * number + 300 * x + y + x * y % 3
    return pixels.astype(np.uint16 if number % 2 else np.uint8)


def frame(number):
    """The row, crop and full frame. Every fifth frame has no worm, and every fourth a full frame."""
    full_frame = image(number + 1, 30, 40) if number % 4 == 0 else None
    if number % 5 == 3:
        return FrameRow(number / 2, False, camera_frame_id=15 * number), None, full_frame
    crop = image(number, 16 + number % 7, 20 + number % 3)
    row = FrameRow(
        time_s=number / 2,
        found=True,
        crop_x_px=number % 11,
        crop_y_px=3,
        crop_width_px=crop.shape[1],
        crop_height_px=crop.shape[0],
        stage_x_um=math.nan if number == 1 else number * 10.25,
        stage_y_um=-number / 3,
        x_um=number + 0.1,
        y_um=number - 0.1,
        touches_edge=number % 4 == 2,
        blurred=number == 4,
        camera_frame_id=15 * number,
    )
    return row, crop, full_frame


def record(path, frames=6, ending=Ending.FINISHED, metadata=METADATA):
    clock = VirtualClock()
    saver = Saver(path, metadata, clock)
    saver.add_event(EVENT)
    for number in range(frames):
        assert saver.add_frame(*frame(number))
        clock.sleep(0.5)
    saver.close(ending)
    return path


def same_image(a, b):
    if a is None or b is None:
        return a is b
    return a.dtype == b.dtype and np.array_equal(a, b)


def check_frames(recording, saved=None):
    """Every frame is right. One not yet shown as saved may lack its full frame."""
    rows = np.column_stack([recording.column(name) for name in FrameRow._fields])
    for number in range(len(recording)):
        row, crop, full_frame = frame(number)
        assert np.array_equal(rows[number], row, equal_nan=True), f"row {number} is wrong"
        assert same_image(recording.crop(number), crop), f"crop {number} is wrong"
        if saved is None or number < saved or number in recording.full_frame_indices:
            assert same_image(recording.full_frame(number), full_frame), f"full frame {number} is wrong"
