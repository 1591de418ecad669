"""Postures, silhouettes and the track of a recording."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from drivers.camera import Image
from drivers.errors import InputError
from drivers.geometry import Vector
from tracker.analysis.posture.film import Film
from tracker.analysis.posture.mask import check_method, full_mask
from tracker.analysis.posture.measuring import Progress, measure
from tracker.analysis.posture.postures import Postures
from tracker.analysis.track import Flags, Points, Track, check_scale
from tracker.recording.reader import Recording
from tracker.settings.calibration import Calibration
from tracker.settings.plan import Experiment

CONTEXT_FRAMES = 120  # on each side of those asked for; they give the worm's usual size, and its head


def postures_of(recording: Recording, frames: range | None = None, mask: str = "auto") -> Postures:
    """Row i is of frames[i]. No scale is needed."""
    if frames is None:
        return measure(_film(recording, range(len(recording)), mask))
    span = _span(recording, frames, CONTEXT_FRAMES)
    rows = range(frames.start - span.start, frames.stop - span.start, frames.step)
    return measure(_film(recording, span, mask)).rows(rows)


def silhouettes(
    recording: Recording, frames: Sequence[int] | None = None
) -> Iterator[tuple[Image, Flags] | None]:
    """Each frame's crop and which of its pixels are worm; None where there is no worm."""
    frames = range(len(recording)) if frames is None else frames
    _span(recording, frames, 0)
    film = _film(recording, range(len(recording)), "auto")
    for frame, crop in zip(frames, film.crops(frames), strict=True):
        mask = None if crop is None else full_mask(crop, film.look_at(frame), film.near_px(frame))
        yield (crop, mask) if crop is not None and mask is not None and mask.any() else None


def track_of(
    recording: Recording,
    mask: str = "auto",
    um_per_px: float | None = None,
    on_progress: Progress | None = None,
) -> Track:
    """The worm on the plate. `um_per_px` serves only a recording that has no scale of its own.

    Where the stage's position is unknown so is the centroid, and the midline lies round 0.
    """
    calibration, anchor_um = _placing(recording, um_per_px)
    film = _film(recording, range(len(recording)), mask)
    postures = measure(film, on_progress)
    is_placed = np.isfinite(anchor_um)
    anchor_px = np.where(is_placed, film.centroid_px, postures.midline_px.mean(axis=1))
    centroid_um = anchor_um + _to_um(postures.centroid_px - anchor_px, calibration)
    midline_px, width_um = postures.midline_px, postures.width_px  # changed in place, since a day's are large
    midline_px -= anchor_px[:, None]
    midline_um = _to_um(midline_px, calibration)
    midline_um += np.where(is_placed, anchor_um, 0)[:, None]
    width_um *= calibration.um_per_px
    experiment = recording.metadata.get("experiment") or {}
    details = {name: str(experiment.get(name, "")) for name in Experiment.model_fields}
    return Track(
        time_s=film.time_s,
        centroid_um=centroid_um,
        midline_um=midline_um,
        head_is_known=postures.head_is_known,
        width_um=width_um,
        brightness=postures.brightness,
        area_um2=postures.area_px * calibration.um_per_px**2,
        is_touching=postures.is_touching,
        confidence=postures.confidence,
        details=details | {"start_time": str(recording.metadata.get("start_time", ""))},
    )


def _span(recording: Recording, frames: Sequence[int], context: int) -> range:
    """All from the first of these frames to the last, with some more on each side."""
    if not frames:
        return range(0)
    first, last = sorted((frames[0], frames[-1]))
    if first < 0 or last >= len(recording):
        raise InputError(f"There are no frames {first} to {last}: {recording.path} has {len(recording)}.")
    return range(max(first - context, 0), min(last + 1 + context, len(recording)))


def _film(recording: Recording, span: range, method: str) -> Film:
    check_method(method)
    part = slice(span.start, span.stop)

    def crops(rows: Iterable[int]) -> Iterator[Image | None]:
        return recording.crops(span[row] for row in rows)

    flags = (recording.column(name)[part] for name in ("found", "touches_edge", "touches_other"))
    is_found, is_cut, in_company = flags
    centroid_px = _points(recording, "centroid_{}_px") - _points(recording, "crop_{}_px")
    time_s = recording.column("time_s")[part]
    return Film(crops, time_s, is_found, is_cut, in_company, centroid_px[part], method)


def _points(recording: Recording, pattern: str) -> Points:
    return np.asarray(recording.column(pattern.format("x")) + 1j * recording.column(pattern.format("y")))


def _placing(recording: Recording, um_per_px: float | None) -> tuple[Calibration, Points]:
    """The scale, and where the finder's centroid lies on the plate in each frame."""
    check_scale(um_per_px)
    if stored := recording.metadata.get("calibration"):
        names = "um_per_px", "rotation_deg", "mirrored"
        calibration = Calibration(**{name: stored[name] for name in names if name in stored})
        return calibration, _points(recording, "{}_um")
    if um_per_px is None:
        raise InputError(f"{recording.path} has no scale. Give the size of a pixel with --um-per-px.")
    # With no scale nothing was steered, so the camera's frame is the plate's.
    camera = recording.metadata["camera"]
    middle_px = complex(camera["width_px"] - 1, camera["height_px"] - 1) / 2
    return Calibration(um_per_px=um_per_px), (_points(recording, "centroid_{}_px") - middle_px) * um_per_px


def _to_um(steps_px: Points, calibration: Calibration) -> Points:
    """Calibration.to_um, in place."""
    if calibration.mirrored:
        np.conjugate(steps_px, out=steps_px)
    steps_px *= complex(calibration.to_um(Vector(1, 0)))
    return steps_px
