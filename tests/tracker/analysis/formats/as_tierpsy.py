"""Works out speed from a masked video alone, by the rules that Tierpsy follows for time and scale."""

import cv2
import h5py
import numpy as np


def speeds_um_per_s(path):
    """From each tick of the counter to the next. NaN where either has no worm."""
    with h5py.File(path) as file:
        mask, times = file["mask"], file["video_metadata"][:]
        ticks = times["best_effort_timestamp"]
        fps = 1 / np.median(np.diff(times["best_effort_timestamp_time"])) if len(ticks) > 1 else 0
        fps = fps if fps >= 1 else mask.attrs["expected_fps"]
        places_px = np.full(ticks[-1] + 1, np.nan, complex)
        for tick, frame in zip(ticks, mask, strict=True):
            if frame.any():
                places_px[tick] = _centroid_px(frame, mask.attrs["is_light_background"])
        return abs(np.diff(places_px)) * mask.attrs["microns_per_pixel"] * fps


def _centroid_px(frame, is_light_background):
    left, top, width, height = cv2.boundingRect(frame)
    crop = frame[top : top + height, left : left + width]
    crop = crop if is_light_background else 255 - crop
    limit = 0.75 * np.median(crop) + 0.25 * crop.min()
    _, _, stats, centroids = cv2.connectedComponentsWithStats((crop < limit).astype(np.uint8))
    return complex(*centroids[1 + stats[1:, cv2.CC_STAT_AREA].argmax()] + (left, top))
