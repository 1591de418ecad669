"""Makes the pictures of many recordings, a piece at a time."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from drivers.camera import Image
from drivers.errors import WormtrackError
from tracker.analysis.embedding.inputs import pictures
from tracker.analysis.embedding.inputs.pictures import Mask, Picture
from tracker.analysis.embedding.inputs.steps import Rows
from tracker.analysis.embedding.inputs.survey import Survey
from tracker.analysis.embedding.inputs.workers import Workers
from tracker.analysis.posture.reading import silhouettes
from tracker.analysis.track import Reals
from tracker.recording.reader import open_recording

PIECE_FRAMES = 1200
LENGTH_SAMPLES = 40


class Wanted(NamedTuple):
    survey: Survey
    frames: Rows  # each has a worm
    pictured: frozenset[int] = frozenset()  # those that need a thumbnail


class Read[Used](NamedTuple):
    pieces: list[Used]  # what was made of each piece's pictures
    angle_rad: Reals
    thumbnails: dict[int, bytes]  # by frame


def read_pictures[Used](
    wanted: list[Wanted], size_px: tuple[int, int], use: Callable[[Picture], Used], workers: Workers
) -> Iterator[Read[Used] | WormtrackError]:
    """One result for each recording. `use` is given each piece's pictures, which are then let go."""
    sizing = [partial(_length_px, one.survey.place, _typical_frames(one.survey)) for one in wanted]
    lengths_px = list(workers.results("Sizing worms", sizing, [LENGTH_SAMPLES] * len(wanted)))
    tasks, frames, counts = [], [], []
    for one, length_px in zip(wanted, lengths_px, strict=True):
        counts.append(0)
        if not isinstance(length_px, WormtrackError):
            for piece in np.split(one.frames, range(PIECE_FRAMES, len(one.frames), PIECE_FRAMES)):
                tasks.append(partial(_pictures, one.survey.place, piece, length_px, size_px, one.pictured))
                frames.append(len(piece))
                counts[-1] += 1
    results = workers.results("Reading frames", tasks, frames)
    for length_px, count in zip(lengths_px, counts, strict=True):
        error = length_px if isinstance(length_px, WormtrackError) else None
        used, angles_rad, thumbnails = [], [], {}
        for result in islice(results, count):
            if isinstance(result, WormtrackError):
                error = result
            else:
                used.append(use(result[0]))
                angles_rad.append(result[1])
                thumbnails.update(result[2])
        yield error or Read(used, np.concatenate(angles_rad), thumbnails)


def _typical_frames(survey: Survey) -> Rows:
    is_own = survey.found & ~survey.is_stray
    choices = is_own & ~survey.touches, is_own, survey.found
    frames = np.flatnonzero(next(filter(np.any, choices)))
    return np.unique(frames[np.linspace(0, len(frames) - 1, LENGTH_SAMPLES).astype(int)])


def _length_px(path: Path, frames: Rows) -> float:
    return pictures.body_length_px(mask for _, mask in _bodies(path, frames))


def _pictures(
    path: Path, frames: Rows, length_px: float, size_px: tuple[int, int], pictured: frozenset[int]
) -> tuple[Picture, Reals, dict[int, bytes]]:
    pixels, angle_rad, thumbnails = np.empty((len(frames), *size_px), np.uint8), np.empty(len(frames)), {}
    for row, (crop, mask) in enumerate(_bodies(path, frames)):
        picture, angle_rad[row] = pictures.upright(crop, mask, length_px)
        pixels[row] = pictures.shrunk(picture, *size_px)
        if (frame := int(frames[row])) in pictured:
            thumbnails[frame] = pictures.thumbnail(picture)
    return pixels, angle_rad, thumbnails


def _bodies(path: Path, frames: Rows) -> Iterator[tuple[Image, Mask]]:
    """The finder saw a worm in each of these crops, so each gets a mask, if only a rough one."""
    numbers = frames.tolist()
    with open_recording(path) as recording:
        for frame, body in zip(numbers, silhouettes(recording, numbers), strict=True):
            if body is None:
                crop = recording.crop(frame)
                crop = np.zeros((1, 1), np.uint8) if crop is None else crop
                body = crop, pictures.rough_mask(crop)
            yield body
