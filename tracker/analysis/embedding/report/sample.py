"""The points of a report: a bounded sample, spread over the recordings and through each."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from tracker.analysis.embedding.inputs.steps import WINDOW, Rows, Vectors
from tracker.analysis.embedding.inputs.survey import Survey
from tracker.analysis.track import Reals

MOST_POSES, MOST_SEQUENCES = 3000, 2000
PICTURED_STEPS = [0, 5, WINDOW - 1]


@dataclass
class Points:
    """Those of one recording, in one map. They are chosen first, so that their thumbnails can be ordered."""

    rows: Rows  # among the recording's vectors
    frames: Rows  # points × steps
    pictured: Rows  # points × the frames that a card shows
    vectors: Vectors = field(init=False)
    pictures: list[list[bytes]] = field(init=False)
    measures: Reals = field(init=False)  # points × MEASURES


@dataclass(frozen=True)
class Sample:
    survey: Survey
    pose: Points
    behaviour: Points

    @property
    def pictured(self) -> frozenset[int]:
        return frozenset(np.append(self.pose.pictured, self.behaviour.pictured).tolist())

    def fill(self, pose: Vectors, behaviour: Vectors, thumbnails: dict[int, bytes]) -> None:
        for points, vectors in ((self.pose, pose), (self.behaviour, behaviour)):
            points.vectors = vectors[points.rows]
            points.pictures = [[thumbnails[frame] for frame in row] for row in points.pictured]


def samples_of(surveys: list[Survey], step_s: float) -> dict[Path, Sample]:
    poses = _points(surveys, [survey.frames[:, None] for survey in surveys], MOST_POSES, [0])
    sequences = [survey.steps(step_s).sequence_frames for survey in surveys]
    behaviours = _points(surveys, sequences, MOST_SEQUENCES, PICTURED_STEPS)
    return {
        survey.path: Sample(survey, *two) for survey, *two in zip(surveys, poses, behaviours, strict=True)
    }


def _points(surveys: list[Survey], frames: list[Rows], most: int, pictured_steps: list[int]) -> list[Points]:
    own = [
        np.flatnonzero(~one.is_stray[steps].any(axis=1)) for one, steps in zip(surveys, frames, strict=True)
    ]
    chosen = [rows[some] for rows, some in zip(own, _spread(list(map(len, own)), most), strict=True)]
    return [
        Points(rows, steps[rows], steps[rows][:, pictured_steps])
        for rows, steps in zip(chosen, frames, strict=True)
    ]


def _spread(counts: list[int], most: int) -> list[Rows]:
    """Each recording's rows. They get equal shares, and what a short one leaves goes to the others."""
    chosen = [np.empty(0, np.int64)] * len(counts)
    order = np.argsort(np.random.default_rng(0).random(len(counts)) + counts)
    for done, number in enumerate(order):
        share = min(counts[number], most // (len(counts) - done))
        # By chance within even parts, since a fixed stride could keep time with the worm's wave.
        edges = np.arange(share + 1) * counts[number] // max(share, 1)
        chosen[number] = np.random.default_rng(number).integers(edges[:-1], edges[1:])
        most -= share
    return chosen
