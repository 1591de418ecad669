"""The formats that a recording can be exported to, for the command, scripts and the window alike."""

from collections.abc import Callable
from contextlib import nullcontext
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from drivers.errors import InputError
from tracker.analysis.features.cleaning.scales import has_wrong_scale
from tracker.analysis.formats.request import Exported, Request
from tracker.analysis.track import check_scale
from tracker.recording.reader import Recording, open_recording

SPEEDS = 0.01, 10_000
WITHIN_PICTURE = "Footage has no stage positions, so places and speeds are those within its picture."


class Format(NamedTuple):
    name: str
    suffix: str
    module: str  # which has `write(request)`, and is imported only when it is used
    needs_scale: bool = False  # as it holds places on the plate


FORMATS = {
    "csv": Format("Table of frames (CSV)", ".csv", "csv_writer"),
    "wcon": Format("Midlines for other trackers (WCON)", ".wcon", "wcon.writer", needs_scale=True),
    "tierpsy": Format("Masked video for Tierpsy (HDF5)", ".hdf5", "tierpsy.writer", needs_scale=True),
    "tiff": Format("Stack for ImageJ (TIFF)", ".tif", "tiff_writer"),
    "mp4": Format("Video for talks (MP4)", ".mp4", "mp4.writer"),
}


def export(
    file: str | Path | Recording,
    out: str | Path,
    *,
    to: str,
    um_per_px: float | None = None,
    speed: float = 1,
    midline: bool = False,
    on_progress: Callable[[float], object] = lambda share: None,
) -> Exported:
    """All that `wormtrack export` does. An error raised by `on_progress` ends it and leaves no file."""
    if (kind := FORMATS.get(to.lower())) is None:
        raise InputError(f"--to cannot be {to!r}. Choose from: {', '.join(FORMATS)}.")
    check_scale(um_per_px)
    if not SPEEDS[0] <= speed <= SPEEDS[1]:
        raise InputError(f"--speed must be from {SPEEDS[0]:g} to {SPEEDS[1]:g}, not {speed:g}.")
    if kind is not FORMATS["mp4"] and (speed != 1 or midline):
        raise InputError("--speed and --midline are only for --to mp4.")
    with nullcontext(file) if isinstance(file, Recording) else open_recording(file) as recording:
        if kind.needs_scale and not (um_per_px or recording.metadata["calibration"]):
            raise InputError(f"{recording.path} has no scale, and this format needs one. Give --um-per-px.")
        um_per_px, notes = _scale(recording, um_per_px)
        if not recording.complete:
            notes.append(f"The recording is not complete. Its ending: {recording.ending}.")
        if kind.needs_scale and recording.is_footage:
            notes.append(WITHIN_PICTURE)
        request = Request(recording, Path(out), um_per_px, speed, midline, on_progress)
        exported: Exported = import_module(f"{__package__}.{kind.module}").write(request)
        return exported._replace(notes=(*exported.notes, *notes))


def _scale(recording: Recording, given: float | None) -> tuple[float | None, list[str]]:
    """The one to use, and what to say of it."""
    if not (calibration := recording.metadata["calibration"]):
        return given, []
    if has_wrong_scale(recording):
        advice = "" if given else " For wcon, tiff and mp4, give the right scale with --um-per-px."
        return given, [f"The recorder found its calibration wrong, so what rests on it is left out.{advice}"]
    own = calibration["um_per_px"]
    return own, [] if given in (None, own) else [f"The recording's own scale was used: {own:.5g} µm/px."]
