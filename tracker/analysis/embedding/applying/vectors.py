"""The vectors of recordings, one recording after another."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch

from drivers.errors import WormtrackError
from tracker.analysis.embedding.inputs.fates import Fates
from tracker.analysis.embedding.inputs.reading import Wanted, read_pictures
from tracker.analysis.embedding.inputs.steps import Poses, Rows, Vectors
from tracker.analysis.embedding.inputs.survey import Survey
from tracker.analysis.embedding.inputs.workers import Workers
from tracker.analysis.embedding.networks.encoder import PoseEncoder
from tracker.analysis.embedding.networks.facts import BEHAVIOUR_SIZE
from tracker.analysis.embedding.networks.model import Model
from tracker.analysis.track import Flags, Reals


@dataclass(frozen=True)
class Placed:
    """Pose or behaviour vectors, with their places in the recording."""

    vectors: Vectors
    frames: Rows  # vectors × the frame nearest each of their steps; a pose has one
    is_stray: Flags


@dataclass(frozen=True)
class Embedded:
    survey: Survey
    pose: Placed
    behaviour: Placed
    angle_rad: Reals  # of each pose
    thumbnails: dict[int, bytes]  # by frame


def embed(
    model: Model, step_s: float, wanted: list[Wanted], workers: Workers, fates: Fates
) -> Iterator[Embedded]:
    results = read_pictures(wanted, model.shape.size_px, PoseEncoder(model.pose, model.shape), workers)
    for (survey, frames, _), read in zip(wanted, results, strict=True):
        if isinstance(read, WormtrackError):
            fates.failed[survey.path] = str(read)
            continue
        steps = survey.steps(step_s)
        poses = Poses(np.concatenate(read.pieces), read.angle_rad, steps.among(frames))
        pose, behaviour = (
            Placed(vectors, shown, survey.is_stray[shown].any(axis=1))
            for vectors, shown in [
                (poses.vectors, frames[:, None]),
                (_behaviour(model, poses), steps.sequence_frames),
            ]
        )
        if behaviour.is_stray.all():
            fates.without_behaviour[survey.path] = survey.why_no_sequence(step_s)
        yield Embedded(survey, pose, behaviour, read.angle_rad, read.thumbnails)


@torch.inference_mode()
def _behaviour(model: Model, poses: Poses) -> Vectors:
    batches = poses.batches(poses.steps.windows(overlap=False))
    vectors = [model.behaviour(model.tensor(batch)).cpu().numpy() for batch in batches]
    return np.concatenate([np.empty((0, BEHAVIOUR_SIZE), np.float32), *vectors])
