"""Writes embeddings.h5, a recording at a time."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from tracker.analysis.embedding.applying.vectors import Embedded
from tracker.analysis.embedding.networks.facts import Facts
from tracker.analysis.tables.columns import DETAILS
from tracker.recording.files import new_file

FORMAT_NAME, FORMAT_VERSION = "wormtrack embeddings", 1
CHUNK_ROWS = 512


class VectorFile:
    def __init__(self, root: h5py.File) -> None:
        self._root = root
        self._details: list[dict[str, str]] = []

    def add(self, one: Embedded) -> None:
        number, time_s = len(self._details), one.survey.time_s
        self._details.append(one.survey.details)
        for name, placed in (("pose", one.pose), ("behaviour", one.behaviour)):
            self._extend(name, placed.vectors)
            self._extend(f"{name}_recording", np.full(len(placed.vectors), number, np.int32))
            self._extend(f"{name}_time_s", time_s[placed.frames[:, 0]])
            self._extend(f"{name}_is_stray", placed.is_stray)
        self._extend("pose_frame", one.pose.frames[:, 0])
        self._extend("pose_angle_rad", one.angle_rad)
        self._extend("behaviour_frames", one.behaviour.frames)

    def finish(self, facts: Facts) -> None:
        self._root.attrs.update(
            format=FORMAT_NAME, format_version=FORMAT_VERSION, time_step_s=facts.time_step_s
        )
        self._root.attrs["model"] = json.dumps(facts.model_dump())
        for name in DETAILS:
            texts = [row[name].replace("\0", "").encode(errors="backslashreplace") for row in self._details]
            self._root.create_dataset(f"recordings/{name}", data=texts, dtype=h5py.string_dtype())

    def _extend(self, name: str, rows: NDArray[Any]) -> None:
        row = rows.shape[1:]
        if name not in self._root:
            self._root.create_dataset(
                name, (0, *row), rows.dtype, maxshape=(None, *row), chunks=(CHUNK_ROWS, *row)
            )
        dataset = self._root[name]
        start = len(dataset)
        dataset.resize(start + len(rows), axis=0)
        dataset[start:] = rows


@contextmanager
def vector_file(path: Path, facts: Facts) -> Iterator[VectorFile]:
    with new_file(path) as file, file, h5py.File(file, "w") as root:
        vectors = VectorFile(root)
        yield vectors
        vectors.finish(facts)
