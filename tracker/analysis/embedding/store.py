"""The training pictures, made once and kept on disk, from where batches are read as they are needed."""

from dataclasses import dataclass
from itertools import islice
from os import fsync
from pathlib import Path

import numpy as np
import torch

from drivers.errors import InputError, WormtrackError
from tracker.analysis.embedding.pictures import Picture
from tracker.analysis.embedding.presets import Preset, Shape
from tracker.analysis.embedding.reading import OnProgress, in_order, pictures_of, pieces_of, workers_for
from tracker.analysis.embedding.steps import WINDOW, Rows, Steps, steps_of
from tracker.analysis.embedding.survey import Survey
from tracker.analysis.embedding.tensor_files import read_tensors, write_tensors
from tracker.analysis.embedding.workshop import INDEX, PICTURES, start_again
from tracker.analysis.track import Reals

KIND = "index of training pictures"
STAGE = "Reading recordings"
STRETCH = 5 * WINDOW  # steps that are taken or left together, where there are too many


@dataclass(frozen=True)
class Store:
    folder: Path
    shape: Shape
    recording: Rows  # of each picture, as its place among the surveys
    angle_rad: Reals
    steps: Steps  # their positions count pictures
    failed: dict[int, str]  # by recording

    def read(self, rows: Rows) -> Picture:
        pixels = np.empty((len(rows), self.shape.height_px, self.shape.width_px), np.uint8)
        with (self.folder / PICTURES).open("rb", buffering=0) as file:
            for row, picture in zip(rows.tolist(), pixels, strict=True):
                file.seek(row * picture.size)
                if file.readinto(picture.data) < picture.size:
                    raise InputError(f"{file.name} is cut short. {start_again(self.folder)}")
        return pixels


def open_store(folder: Path, shape: Shape, settings: str) -> Store:
    index, facts = read_tensors(folder / INDEX, KIND, start_again(folder))
    if facts["settings"] != settings:
        raise InputError(
            f"{folder} holds an unfinished training with other recordings or options. "
            "Repeat that command to finish it, or delete the folder, or choose another --out."
        )
    (recording, angle_rad), (position, run) = index["pictures"].numpy().T, index["steps"].numpy().T
    steps = Steps(position, run.astype(np.int64))
    return Store(folder, shape, recording.astype(np.int64), angle_rad, steps, dict(facts["failed"]))


def chosen_steps(surveys: list[Survey], step_s: float, most: int, seed: int) -> list[Steps]:
    """All of them or, past the limit, stretches drawn from all the recordings alike."""
    every = [steps_of(survey.time_s, survey.found, step_s) for survey in surveys]
    counts = [-(-len(steps.run) // STRETCH) for steps in every]
    if sum(len(steps.run) for steps in every) <= most:
        return every
    is_kept = np.random.default_rng(seed).permutation(sum(counts)) < most // STRETCH
    parts = zip(every, np.split(is_kept, np.cumsum(counts)[:-1]), strict=True)
    return [steps.only(kept.repeat(STRETCH)[: len(steps.run)]) for steps, kept in parts]


def fill_store(
    folder: Path,
    paths: list[Path],
    chosen: list[Steps],
    preset: Preset,
    settings: str,
    jobs: int | None,
    on_progress: OnProgress,
) -> None:
    pieces = [pieces_of(path, steps.frames, preset.shape) for path, steps in zip(paths, chosen, strict=True)]
    tasks = [piece for part in pieces for piece in part]
    results = in_order(pictures_of, tasks, workers_for(sum(len(task.frames) for task in tasks), jobs))
    # A row of each is of a picture: its recording and angle; or of a step: its position and run.
    by_picture, by_step, failed = [np.empty((0, 2))], [np.empty((0, 2))], {}
    count = 0
    with (folder / PICTURES).open("wb") as file:
        for number, steps in enumerate(chosen):
            on_progress(STAGE, number, len(chosen))
            file.seek(count * preset.shape.height_px * preset.shape.width_px)
            angles_rad = [np.empty(0)]
            for result in islice(results, len(pieces[number])):
                if isinstance(result, WormtrackError):
                    failed[number] = str(result)
                else:
                    file.write(result.pixels.data)
                    angles_rad.append(result.angle_rad)
            if number not in failed:
                angle_rad, (position, run) = np.concatenate(angles_rad), steps.among(steps.frames)
                first_run = number << 32  # so that no run goes on into the next recording
                by_picture.append(np.column_stack([np.full(len(angle_rad), number), angle_rad]))
                by_step.append(np.column_stack([count + position, first_run + run]))
                count += len(angle_rad)
        file.flush()
        fsync(file)
    index = {
        "pictures": torch.tensor(np.concatenate(by_picture)),
        "steps": torch.tensor(np.concatenate(by_step)),
    }
    write_tensors(folder / INDEX, KIND, index, {"settings": settings, "failed": list(failed.items())})
    on_progress(STAGE, len(chosen), len(chosen))
