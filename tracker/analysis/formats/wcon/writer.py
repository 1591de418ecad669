"""Exports the worm's track as WCON, in seconds and millimetres on the plate."""

import io
import json
import re
import zipfile
from contextlib import ExitStack
from importlib.metadata import version
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from tracker.analysis.features.worms import one_animal
from tracker.analysis.formats.frames import Indices
from tracker.analysis.formats.request import Exported, Request
from tracker.analysis.formats.wcon.records import OWN_BLOCK, OWN_VERSION
from tracker.analysis.track import Track
from tracker.recording.files import new_file

RECORD_TIMES = 2000
MEASURING_SHARE = 0.8  # of the time that an export takes
_UNITS = {"t": "s", "area": "mm^2", "brightness": "1", "confidence": "1", "touching": "1", "frame": "1"}
_UNITS |= dict.fromkeys(("x", "y", "ox", "oy", "cx", "cy", "width"), "mm")
# All that the schema allows.
_STAGES = {stage.lower(): stage for stage in ("L1", "L2", "L3", "L4", "adult", "dauer")}
_WITHIN_STAGE = re.compile(r"^(young|early|mid|late|gravid|day[ -]?[0-9]+)[ -]+")
_AXES = "those of the stage, or of the camera where there was no stage; CW is as seen with y down"


def write(request: Request) -> Exported:
    recording, out, on_progress = request.recording, request.out, request.on_progress
    calibration = recording.metadata["calibration"]
    is_mirrored = bool(calibration and calibration["mirrored"])
    with new_file(out) as file, ExitStack() as opened:
        stream: IO[bytes] = opened.enter_context(io.BufferedWriter(file))
        if out.suffix.lower() == ".zip":
            archive = opened.enter_context(zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED))
            name = f"{out.stem.removesuffix('.wcon')}.wcon"
            stream = opened.enter_context(archive.open(name, "w", force_zip64=True))

        def on_measuring(share: float) -> None:
            on_progress(share * MEASURING_SHARE)

        track = one_animal(recording, um_per_px=request.um_per_px, on_progress=on_measuring).track
        # Other programs take a null origin for 0, and would see the worm leap there from its true place.
        is_placed, has_midline = np.isfinite(track.centroid_um), np.isfinite(track.midline_um[:, 0])
        is_shown = is_placed if is_placed.any() else has_midline
        shown, kept_apart = np.flatnonzero(is_shown), np.flatnonzero(~is_shown)

        def write_with_records(members: dict[str, Any], frames: Indices, done: int) -> None:
            """All of an object but its closing brace."""
            stream.write(_text(members)[:-1] + b',"data":[')
            for start in range(0, len(frames), RECORD_TIMES):
                on_progress(MEASURING_SHARE + (1 - MEASURING_SHARE) * (done + start) / len(recording))
                record = _record(track, frames[start : start + RECORD_TIMES], is_mirrored)
                stream.write((b",\n" if start else b"\n") + _text(record))
            stream.write(b"]")

        write_with_records({"units": _UNITS, "metadata": _metadata(track.details)}, shown, 0)
        stream.write(f',\n"{OWN_BLOCK}":'.encode())
        own = {
            "version": OWN_VERSION,
            "details": track.details,
            "axes": _AXES,
            "camera_is_mirrored": is_mirrored,
        }
        write_with_records(own, kept_apart, len(shown))
        stream.write(b"}}\n")
    notes = []
    if hidden := recording.column("found")[kept_apart].sum():
        notes.append(f"Frames that only wormtrack will read, as the worm's centre is unknown: {hidden}.")
    contents = f"{len(shown)} frames, {has_midline[shown].sum()} of them with a midline,"
    return Exported((out,), contents, tuple(notes))


def _text(value: dict[str, Any]) -> bytes:
    return json.dumps(value, allow_nan=False, separators=(",", ":")).encode()


def _metadata(details: dict[str, str]) -> dict[str, Any]:
    """WCON's age is a number from the egg, which what was typed may not be. So it is in our own block."""
    metadata = {
        "who": details["operator"],
        "timestamp": details["start_time"],
        "strain": details["strain"],
        "food": details["food"],
        "stage": _STAGES.get(_WITHIN_STAGE.sub("", details["age"].strip().lower())),
        "protocol": details["notes"],
        "software": {"name": "wormtrack", "version": version("wormtrack"), "featureID": OWN_BLOCK},
    }
    return {key: value for key, value in metadata.items() if value}


def _record(track: Track, frames: Indices, is_mirrored: bool) -> dict[str, Any]:
    """The origin is the centroid. Where that is unknown it is null, and only the midline's shape is given."""
    origin_mm, midline_mm = track.centroid_um[frames] / 1000, track.midline_um[frames] / 1000
    is_placed = np.isfinite(origin_mm)
    origin_mm[~is_placed] = complex(np.nan, np.nan)
    midline_mm -= np.where(is_placed, origin_mm, midline_mm.mean(axis=1))[:, None]
    centre = [0 if known else None for known in is_placed.tolist()]
    has_midline = np.isfinite(midline_mm.sum(axis=1))
    has_head = (has_midline & track.head_is_known[frames]).tolist()
    turns = ("CCW", "CW") if is_mirrored else ("CW", "CCW")  # the side was judged on the screen
    side = dict(zip(("clockwise", "anticlockwise"), turns, strict=True)).get(
        track.details["ventral_side"], "?"
    )

    def per_midline(values: NDArray[Any], digits: int, otherwise: object) -> list[Any]:
        rows = iter(_numbers(values[has_midline], digits))
        return [next(rows) if known else otherwise for known in has_midline.tolist()]

    own: dict[str, Any] = {"frame": frames.tolist()}
    if track.width_um is not None:
        own["width"] = per_midline(track.width_um[frames] / 1000, 5, None)
    if track.brightness is not None:
        own["brightness"] = per_midline(track.brightness[frames], 4, None)
    if track.area_um2 is not None:
        own["area"] = _numbers(track.area_um2[frames] / 1e6, 7)
    if track.confidence is not None:
        own["confidence"] = _numbers(track.confidence[frames], 3)
    if track.is_touching is not None:
        own["touching"] = track.is_touching[frames].astype(int).tolist()
    return {
        "id": track.details["worm_id"],
        "t": _numbers(track.time_s[frames], 6),
        "ox": _numbers(origin_mm.real, 6),
        "oy": _numbers(origin_mm.imag, 6),
        "cx": centre,
        "cy": centre,
        "x": per_midline(midline_mm.real, 6, [0]),
        "y": per_midline(midline_mm.imag, 6, [0]),
        "head": ["L" if known else "?" for known in has_head],
        "ventral": [side if known else "?" for known in has_head],
        OWN_BLOCK: own,
    }


def _numbers(values: NDArray[Any], digits: int) -> list[Any]:
    numbers = values.astype(float).round(digits).astype(object)
    numbers[~np.isfinite(values)] = None
    return list(numbers.tolist())
