"""Recordings of a drawn worm, which cost far less than simulated ones."""

import cv2
import numpy as np

from tests.tracker.recording.samples import METADATA
from tracker.recording.disk import RealDisk
from tracker.recording.images import encode
from tracker.recording.schema import Ending, FrameRow, Outcome
from tracker.recording.writer import NewFrame, Writer


def crop_of(time_s=0.0, heading_rad=0.4, length_px=100, bend_rad=0.8, curl_rad=0.0):
    """Dark on bright, 8 bits, with its mask."""
    along = np.linspace(0, 1, 50)
    angles_rad = heading_rad + bend_rad * np.sin(9 * along - 2 * time_s) + curl_rad * along
    points = np.cumsum(np.exp(1j * angles_rad)) * length_px / len(along)
    points += complex(0.15 * length_px - points.real.min(), 0.15 * length_px - points.imag.min())
    shape = [int(side.max() + 0.15 * length_px) for side in (points.imag, points.real)]
    line = np.rint(np.c_[points.real, points.imag] * 64).astype(np.int32)
    fine = cv2.polylines(
        np.zeros(np.multiply(shape, 4), np.uint8), [line], False, 255, length_px // 4, shift=4
    )
    cover = cv2.resize(fine, shape[::-1], interpolation=cv2.INTER_AREA)
    return (200 - cover // 2).astype(np.uint8), cover > 127


def write_recording(
    path, seconds=8, rate_hz=2, crops=None, flags=None, events=(), calibration=None, **experiment
):
    """`crops` replaces those of some frames; None stands for no worm. `flags` has each flag's frames."""
    details = {"strain": "N2", "worm_id": path.stem} | experiment
    frames = []
    for number in range(round(seconds * rate_hz)):
        time_s = number / rate_hz
        crop = (crops or {}).get(number, crop_of(time_s, heading_rad=1.2 + time_s / 10)[0])
        size_px = (0, 0) if crop is None else crop.shape[::-1]
        raised = {name: number in numbers for name, numbers in (flags or {}).items()}
        row = FrameRow(time_s, crop is not None, 0, 0, *size_px, **raised)
        frames.append(NewFrame(row, encode(crop, False), None))
    writer = Writer(path, METADATA | {"experiment": details, "calibration": calibration}, RealDisk())
    writer.append(frames, events)
    writer.finish(Outcome(Ending.FINISHED, 0, 0))
    return path


def damage_a_crop(path):
    """The file still opens."""
    data = bytearray(path.read_bytes())
    data[data.index(bytes([200] * 50), 20_000)] ^= 1
    path.write_bytes(data)
    return path
