"""Exports the crops, pixel for pixel, as a stack that ImageJ opens with its scale and timing."""

import io
import shutil
from collections.abc import Iterator

import numpy as np
import tifffile

from drivers.camera import Image
from tracker.analysis.formats.frames import (
    Indices,
    beat_of,
    crop_sizes_px,
    frames_with_worm,
    levels_of,
    sampled_crops,
)
from tracker.analysis.formats.request import Exported, Request
from tracker.recording.disk import DiskFullError
from tracker.recording.files import new_file
from tracker.recording.reader import Recording

PLAIN_TIFF_BYTES = 4_000_000_000
BYTES_BESIDE_SLICE = 500  # its label and its entry in the index


def write(request: Request) -> Exported:
    recording, out = request.recording, request.out
    sizes_px = crop_sizes_px(recording)[frames_with_worm(recording)]
    shape = int(sizes_px.imag.max()), int(sizes_px.real.max())
    samples = sampled_crops(recording)
    blank = np.zeros(shape, np.result_type(np.uint8, *samples))
    beat = beat_of(recording)
    frames = beat.frames()
    size_bytes = len(frames) * (blank.nbytes + BYTES_BESIDE_SLICE)
    is_huge = size_bytes > PLAIN_TIFF_BYTES
    details = recording.metadata["experiment"] | {"start_time": recording.metadata["start_time"]}
    metadata = {
        "axes": "TYX",
        "finterval": beat.period_s,
        "Labels": _labels(recording, frames),
        "Info": "\n".join(f"{key} = {' '.join(text.split())}" for key, text in details.items()),
    }
    if blank.itemsize > 1:  # or ImageJ takes its greys from the first slice, which may be black
        metadata["min"], metadata["max"] = map(round, levels_of(samples))
    px_per_um = 1 / request.um_per_px if request.um_per_px else None
    with new_file(out) as file, io.BufferedRandom(file) as buffered:
        if size_bytes > (free_bytes := shutil.disk_usage(out.parent).free):
            raise DiskFullError(
                f"The stack needs {size_bytes / 1e6:,.0f} MB, and {free_bytes / 1e6:,.0f} MB are free. "
                "Free some space or use another disk."
            )
        tifffile.imwrite(
            buffered,
            _slices(request, frames, blank),
            shape=(len(frames), *shape),
            dtype=blank.dtype,
            imagej=True,
            truncate=is_huge,  # as ImageJ does: only the first slice is indexed, and the rest follow it
            resolution=(px_per_um, px_per_um) if px_per_um else None,
            metadata=metadata | {"unit": "micron"} if px_per_um else metadata,
        )
    notes = ("It is over 4 GB. In ImageJ, open it with File > Import > TIFF Virtual Stack.",) * is_huge
    return Exported((out,), f"{len(frames)} slices", notes)


def _slices(request: Request, frames: Indices, blank: Image) -> Iterator[Image]:
    for number, frame in enumerate(frames.tolist()):
        request.on_progress(number / len(frames))
        canvas = blank.copy()
        if frame >= 0 and (crop := request.recording.crop(frame)) is not None:
            top, left = ((whole - part) // 2 for whole, part in zip(blank.shape, crop.shape, strict=True))
            np.copyto(canvas[top : top + crop.shape[0], left : left + crop.shape[1]], crop, casting="safe")
        yield canvas


def _labels(recording: Recording, frames: Indices) -> list[str]:
    time_s, found, sizes_px = recording.column("time_s"), recording.column("found"), crop_sizes_px(recording)

    def label(frame: int) -> str:
        crop = f"{sizes_px[frame].real:.0f}x{sizes_px[frame].imag:.0f} px" if found[frame] else "no worm"
        return f"frame {frame}, {time_s[frame]:.3f} s, {crop}"

    return [label(frame) if frame >= 0 else "dropped" for frame in frames.tolist()]
