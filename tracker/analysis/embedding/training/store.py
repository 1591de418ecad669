"""The training pictures, made once and kept on disk, from where batches are read as they are needed."""

import json
import os
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from drivers.errors import InputError, WormtrackError
from tracker.analysis.embedding.inputs.pictures import Picture
from tracker.analysis.embedding.inputs.reading import Wanted, read_pictures
from tracker.analysis.embedding.inputs.steps import Rows, Steps
from tracker.analysis.embedding.inputs.survey import Survey
from tracker.analysis.embedding.inputs.workers import Workers
from tracker.analysis.embedding.networks.facts import Shape
from tracker.analysis.embedding.networks.tensor_files import read_tensors, write_tensors
from tracker.analysis.embedding.training.workshop import INDEX, PICTURES, start_again
from tracker.analysis.track import Reals

KIND = "index of training pictures"


@dataclass(frozen=True)
class Store:
    folder: Path
    shape: Shape
    recording: Rows  # of each picture, as its place among the surveys
    angle_rad: Reals
    steps: Steps  # their positions count pictures
    failed: dict[int, str]  # by recording

    def read(self, rows: Rows) -> Picture:
        pixels = np.empty((len(rows), *self.shape.size_px), np.uint8)
        with (self.folder / PICTURES).open("rb", buffering=0) as file:
            for row, picture in zip(rows.tolist(), pixels, strict=True):
                file.seek(row * picture.size)
                if file.readinto(picture.data) < picture.size:
                    raise InputError(f"{file.name} is cut short. {start_again(self.folder)}")
        return pixels


def open_store(folder: Path, shape: Shape, settings: list[Any]) -> Store:
    index, facts = read_tensors(folder / INDEX, KIND, start_again(folder))
    _version, *earlier = json.loads(facts["settings"])  # an update of wormtrack must not cost a training
    if earlier != settings:
        raise InputError(
            f"{folder} holds an unfinished training with other recordings or options. "
            "Repeat that command to finish it, or delete the folder, or choose another --out."
        )
    (recording, angle_rad), (position, run) = index["pictures"].T, index["steps"].T
    steps = Steps(position, run.astype(np.int64))
    return Store(folder, shape, recording.astype(np.int64), angle_rad, steps, dict(facts["failed"]))


def fill_store(
    folder: Path,
    shape: Shape,
    settings: list[Any],
    surveys: list[Survey],
    chosen: list[Steps],
    workers: Workers,
) -> None:
    numbers = [number for number, steps in enumerate(chosen) if len(steps.run)]
    wanted = [Wanted(surveys[number], chosen[number].frames) for number in numbers]
    # A row of each is of a picture: its recording and angle; or of a step: its position and run.
    by_picture, by_step, failed = [np.empty((0, 2))], [np.empty((0, 2))], {}
    count = 0
    with (folder / PICTURES).open("wb") as file:
        results = read_pictures(wanted, shape.size_px, lambda pixels: file.write(pixels.data), workers)
        for number, (_, frames, _), read in zip(numbers, wanted, results, strict=True):
            if isinstance(read, WormtrackError):
                failed[number] = str(read)
                file.seek(count * shape.height_px * shape.width_px)
                continue
            position, run = chosen[number].among(frames)
            first_run = number << 32  # so that no run goes on into the next recording
            by_picture.append(np.column_stack([np.full(len(frames), number), read.angle_rad]))
            by_step.append(np.column_stack([count + position, first_run + run]))
            count += len(frames)
        file.flush()
        os.fsync(file)
    index = {"pictures": np.concatenate(by_picture), "steps": np.concatenate(by_step)}
    facts = {"settings": json.dumps([version("wormtrack"), *settings]), "failed": list(failed.items())}
    write_tensors(folder / INDEX, KIND, index, facts)
