"""Exports Tierpsy Tracker's masked video."""

import json
from collections.abc import Iterator
from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path

import h5py
import numpy as np

from drivers.errors import InputError
from tracker.analysis.formats.frames import (
    Indices,
    as_bytes,
    beat_of,
    crop_sizes_px,
    frames_with_worm,
    levels_of,
    sampled_crops,
)
from tracker.analysis.formats.request import Exported, Request
from tracker.analysis.formats.tierpsy.canvas import Canvas, canvases_for, corners_px
from tracker.analysis.formats.tierpsy.cushion import Cushion
from tracker.analysis.posture.look import look_of
from tracker.recording.files import new_file

TILE_PX = 128  # only the tiles that a crop touches are stored
FULL_DATA_EVERY_S = 200
SETTINGS = "analysis_type to TIERPSY_SINGLE, nn_filter_to_use to none and filt_min_displacement to 0"
_IMAGE_TAGS = {
    "CLASS": np.bytes_("IMAGE"),
    "IMAGE_SUBCLASS": np.bytes_("IMAGE_GRAYSCALE"),
    "IMAGE_WHITE_IS_ZERO": np.uint8(0),
    "DISPLAY_ORIGIN": np.bytes_("UL"),
    "IMAGE_VERSION": np.bytes_("1.2"),
}


def write(request: Request) -> Exported:
    video = _Video(request)
    canvases = canvases_for(video.corners_px, crop_sizes_px(request.recording))
    paths = [_part_path(request.out, number) for number in range(1, len(canvases) + 1)]
    with ExitStack() as all_or_none:
        for path in paths:
            all_or_none.enter_context(new_file(path)).close()  # a long path has more parts than can be open
        for path, canvas in zip(paths, canvases, strict=True):
            with Cushion(path) as file, h5py.File(file, "w", rdcc_nbytes=0) as root:
                for frame in video.write(root, canvas):
                    file.check()
                    request.on_progress(frame / len(request.recording))
            file.check()
    notes = [f"In Tierpsy, set {SETTINGS}."]
    if len(paths) > 1:
        notes.append("The path is too wide for one video, so each file holds a stretch of it.")
    if video.beat.period_s > 1:
        notes.append("At under 1 frame/s, also set compression_buff to 1.")
    if video.unplaced:
        notes.append(f"Frames left blank because their place on the plate is unknown: {video.unplaced}.")
    return Exported(tuple(paths), f"{len(request.recording)} frames", tuple(notes))


def _part_path(out: Path, number: int) -> Path:
    return out if number == 1 else out.with_stem(f"{out.stem}_part{number}")


class _Video:
    def __init__(self, request: Request) -> None:
        self._recording = recording = request.recording
        found = frames_with_worm(recording)
        self.corners_px = corners_px(recording)
        self.unplaced = int(np.isnan(self.corners_px[found]).sum())
        if self.unplaced == len(found):
            raise InputError(
                f"No frame of {recording.path} has a known place on the plate, so Tierpsy would give "
                "a wrong speed. Export it as a TIFF stack."
            )
        self.beat = beat_of(recording)
        crops = sampled_crops(recording)
        self._levels = levels_of(crops)
        look = look_of(crops)
        # Only frames for which the recording's own scale holds have a place.
        calibration = recording.metadata["calibration"]
        self._attributes = _IMAGE_TAGS | {
            "expected_fps": 1 / self.beat.period_s,
            "time_units": "seconds",
            "microns_per_pixel": calibration["um_per_px"] if calibration else request.um_per_px,
            "xy_units": "micrometers",
            "is_light_background": int(not (look and look.bright)),
            "ventral_side": recording.metadata["experiment"].get("ventral_side", "unknown"),
        }

    def write(self, root: h5py.File, canvas: Canvas) -> Iterator[int]:
        """Yields each frame's number before it is written."""
        frames = np.array(canvas.frames)
        ticks = self.beat.ticks[frames]
        # Tierpsy takes the median step for one tick, so where most are dropped each needs a blank frame.
        if len(ticks) > 1 and np.median(np.diff(ticks)) != 1:
            ticks = np.arange(ticks[0], ticks[-1] + 1)
            frames = self.beat.frames()[ticks]
        self._write_times(root, ticks)
        interval = max(round(FULL_DATA_EVERY_S / self.beat.period_s), 1)
        mask = self._images(root, "mask", len(frames), canvas)
        full_data = self._images(root, "full_data", len(frames[::interval]), canvas)
        full_data.attrs["save_interval"] = interval
        mask.attrs["has_finished"] = 1
        recording = self._recording
        for row, frame in enumerate(frames.tolist()):
            if frame < 0:
                continue
            yield frame
            corner_px = self.corners_px[frame] - canvas.corner_px
            if np.isfinite(corner_px) and (crop := recording.crop(frame)) is not None:
                grey = crop if crop.itemsize == 1 else as_bytes(crop, self._levels)
                pixels = np.maximum(grey, 1)  # 0 masks
                top, left = int(corner_px.imag), int(corner_px.real)
                place = np.s_[top : top + crop.shape[0], left : left + crop.shape[1]]
                mask[row, *place] = pixels
                if row % interval == 0:
                    full_data[row // interval, *place] = pixels
        # Tierpsy does not start without this entry.
        provenance = {
            "func_name": "wormtrack export",
            "func_arguments": json.dumps({"file": recording.path.name, "first_frame": canvas.frames.start}),
            "pkgs_versions": {"wormtrack": version("wormtrack")},
            "cmd_original": "",
        }
        root["provenance_tracking/COMPRESS"] = np.bytes_(json.dumps(provenance))

    def _write_times(self, root: h5py.File, ticks: Indices) -> None:
        """Times are on the beat: the median of uneven steps would give a wrong rate, and so a wrong speed."""
        counter, time_s = ticks - ticks[0], ticks * self.beat.period_s
        root["timestamp/raw"], root["timestamp/time"] = counter, time_s
        columns = [("best_effort_timestamp", "<i8"), ("best_effort_timestamp_time", "<f8")]
        root.create_dataset("video_metadata", data=np.rec.fromarrays([counter, time_s], columns), chunks=True)

    def _images(self, root: h5py.File, name: str, count: int, canvas: Canvas) -> h5py.Dataset:
        tile = 1, *(min(side_px, TILE_PX) for side_px in canvas.shape)
        packing = {"compression": "gzip", "compression_opts": 1, "fletcher32": True}
        images = root.create_dataset(
            name, (count, *canvas.shape), np.uint8, chunks=tile, fillvalue=0, **packing
        )
        images.attrs.update(self._attributes)
        return images
