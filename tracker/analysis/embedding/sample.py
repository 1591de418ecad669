"""The points of a report: a bounded sample, spread over the recordings and through each."""

from dataclasses import dataclass, field, replace

import numpy as np

from tracker.analysis.embedding.colouring import MEASURES, measures_at
from tracker.analysis.embedding.embedded import Embedded
from tracker.analysis.embedding.reading import OnProgress, in_order
from tracker.analysis.embedding.steps import WINDOW, Rows, Vectors, steps_of
from tracker.analysis.embedding.survey import Fates, Survey
from tracker.analysis.track import Reals

MOST_POSES, MOST_SEQUENCES = 3000, 2000
PICTURED_STEPS = [0, 5, WINDOW - 1]


@dataclass(frozen=True)
class Points:
    """Those of one recording, in one map."""

    vectors: Vectors
    frames: Rows  # points × steps
    pictures: list[list[bytes]]
    measures: Reals = field(default_factory=lambda: np.empty(0))  # points × MEASURES


@dataclass(frozen=True)
class Shown:
    survey: Survey
    pose: Points
    behaviour: Points

    @property
    def frames(self) -> Rows:
        return np.append(self.pose.frames, self.behaviour.frames)

    def with_measures(self, values: Reals) -> "Shown":
        """They have a row for each of the frames. A sequence gets the mean of those that are known."""
        pose, steps = np.split(values, [len(self.pose.frames)])
        means = np.ma.masked_invalid(steps.reshape(-1, WINDOW, len(MEASURES))).mean(axis=1).filled(np.nan)
        return Shown(self.survey, replace(self.pose, measures=pose), replace(self.behaviour, measures=means))


class Sample:
    def __init__(self, surveys: list[Survey], step_s: float) -> None:
        sequences = [steps_of(survey.time_s, survey.found, step_s).sequence_frames for survey in surveys]
        poses = _spread([int(survey.found.sum()) for survey in surveys], MOST_POSES)
        windows = _spread([len(frames) for frames in sequences], MOST_SEQUENCES)
        self._rows = {survey.key: rows for survey, *rows in zip(surveys, poses, windows, strict=True)}
        self.pictured = {
            survey.key: frozenset(
                [*survey.frames[rows].tolist(), *frames[first][:, PICTURED_STEPS].ravel().tolist()]
            )
            for survey, rows, frames, first in zip(surveys, poses, sequences, windows, strict=True)
        }
        self._shown: list[Shown] = []

    def add(self, one: Embedded) -> None:
        def points(vectors: Vectors, frames: Rows, steps: list[int]) -> Points:
            return Points(
                vectors, frames, [[one.thumbnails[frame] for frame in row] for row in frames[:, steps]]
            )

        poses, windows = self._rows[one.survey.key]
        pose = points(one.pose[poses], one.frames[poses, None], [0])
        behaviour = points(one.behaviour[windows], one.sequence_frames[windows], PICTURED_STEPS)
        if len(poses) + len(windows):
            self._shown.append(Shown(one.survey, pose, behaviour))

    def measured(self, fates: Fates, workers: int, on_progress: OnProgress) -> list[Shown]:
        tasks = [(one.survey.path.absolute(), one.frames, one.survey.has_scale) for one in self._shown]
        measured = []
        for one, values in zip(self._shown, in_order(measures_at, tasks, workers), strict=True):
            if isinstance(values, Exception):
                fates.without_colours[one.survey.path] = str(values).rstrip(".")
                values = np.full((len(one.frames), len(MEASURES)), np.nan)
            elif not one.survey.has_scale:
                fates.without_colours[one.survey.path] = "it has no scale, which amplitude and speeds need"
            measured.append(one.with_measures(values))
            on_progress("Measuring for the report", len(measured), len(tasks))
        return measured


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
