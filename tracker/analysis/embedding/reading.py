"""Makes the pictures of many recordings, a piece at a time, on several cores where that pays."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeVar

import joblib
import numpy as np

from drivers.camera import Image
from drivers.errors import WormtrackError
from tracker.analysis.embedding import pictures
from tracker.analysis.embedding.pictures import Mask, Picture
from tracker.analysis.embedding.presets import Shape
from tracker.analysis.embedding.steps import Rows
from tracker.analysis.posture.reading import silhouettes
from tracker.analysis.spreading import spreading
from tracker.analysis.track import Reals
from tracker.recording.reader import Recording, open_recording

PIECE_FRAMES = 1200
LENGTH_SAMPLES = 40
FRAMES_PER_WORKER = 3000  # fewer are done before a new process has started
TASKS_PER_WORKER = 4  # at a time, so that results cannot pile up in memory

Task = TypeVar("Task")
Result = TypeVar("Result")
OnProgress = Callable[[str, int, int], object]  # what is being done, how much of it is done, and the total


@dataclass(frozen=True)
class Piece:
    path: Path
    frames: Rows  # each has a worm
    shape: Shape
    shown: frozenset[int] = field(default_factory=frozenset)  # the frames that need a thumbnail


class Pictures(NamedTuple):
    pixels: Picture  # frames × the network's height × its width
    angle_rad: Reals
    thumbnails: dict[int, bytes]  # by frame


def pieces_of(path: Path, frames: Rows, shape: Shape, shown: frozenset[int] = frozenset()) -> list[Piece]:
    # Another process may have another working folder.
    starts = range(0, len(frames), PIECE_FRAMES)
    return [Piece(path.absolute(), frames[start : start + PIECE_FRAMES], shape, shown) for start in starts]


def pictures_of(piece: Piece) -> Pictures:
    size_px = piece.shape.height_px, piece.shape.width_px
    made = Pictures(np.empty((len(piece.frames), *size_px), np.uint8), np.empty(len(piece.frames)), {})
    with open_recording(piece.path) as recording:
        length_px = pictures.body_length_px(
            mask for _, mask in _bodies(recording, _typical_frames(recording))
        )
        for row, (crop, mask) in enumerate(_bodies(recording, piece.frames)):
            picture, made.angle_rad[row] = pictures.upright(crop, mask, length_px)
            made.pixels[row] = pictures.shrunk(picture, *size_px)
            if (frame := int(piece.frames[row])) in piece.shown:
                made.thumbnails[frame] = pictures.thumbnail(picture)
    return made


def workers_for(frames: int, jobs: int | None) -> int:
    return max(min(joblib.cpu_count(), frames // FRAMES_PER_WORKER), 1) if jobs is None else jobs


def in_order(
    work: Callable[[Task], Result], tasks: Sequence[Task], workers: int
) -> Iterator[Result | WormtrackError]:
    """Each task's result, or what was wrong with its file."""
    count = max(workers, 1) * TASKS_PER_WORKER
    for start in range(0, len(tasks), count):
        with spreading(workers):
            calls = (joblib.delayed(_caught)(work, task) for task in tasks[start : start + count])
            results = joblib.Parallel()(calls)
        yield from results


def _caught(work: Callable[[Task], Result], task: Task) -> Result | WormtrackError:
    try:
        return work(task)
    except WormtrackError as error:
        return error
    except Exception as error:  # one odd recording must not cost the others
        return WormtrackError(f"{error!r}. This is a fault in wormtrack: please report it.")


def _typical_frames(recording: Recording) -> Rows:
    """Spread over the whole recording, so that all its pieces get one scale."""
    found = recording.column("found")
    is_whole = found & ~recording.column("touches_edge") & ~recording.column("touches_other")
    frames = np.flatnonzero(is_whole if is_whole.any() else found)
    return np.unique(frames[np.linspace(0, len(frames) - 1, LENGTH_SAMPLES).astype(int)])


def _bodies(recording: Recording, frames: Rows) -> Iterator[tuple[Image, Mask]]:
    """The finder saw a worm in each of these crops, so each gets a mask, if only a rough one."""
    numbers = frames.tolist()
    for frame, body in zip(numbers, silhouettes(recording, numbers), strict=True):
        if body is None:
            crop = recording.crop(frame)
            crop = np.zeros((1, 1), np.uint8) if crop is None else crop
            body = crop, pictures.rough_mask(crop)
        yield body
