"""The vectors of recordings, one recording after another."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
import torch

from drivers.errors import WormtrackError
from tracker.analysis.embedding.encoder import PoseEncoder
from tracker.analysis.embedding.model import Model
from tracker.analysis.embedding.presets import BEHAVIOUR_SIZE
from tracker.analysis.embedding.reading import in_order, pictures_of, pieces_of
from tracker.analysis.embedding.steps import Rows, Steps, Vectors, sequences, steps_of
from tracker.analysis.embedding.survey import Fates, Survey
from tracker.analysis.track import Reals

SEQUENCES_AT_ONCE = 256


@dataclass(frozen=True)
class Embedded:
    survey: Survey
    frames: Rows  # of the pose vectors: all that have a worm
    pose: Vectors
    angle_rad: Reals
    sequence_frames: Rows  # behaviour vectors × the frame nearest each step
    behaviour: Vectors
    thumbnails: dict[int, bytes]  # by frame


def embedded(
    model: Model,
    surveys: list[Survey],
    fates: Fates,
    workers: int = 1,
    shown: dict[str, frozenset[int]] | None = None,
) -> Iterator[Embedded | None]:
    """None for a recording that fails. `shown` has the frames that need thumbnails, by each survey's key."""
    shape, step_s = model.facts.shape, model.facts.time_step_s
    encoder = PoseEncoder(model.pose, shape)
    pieces = [
        pieces_of(survey.path, survey.frames, shape, (shown or {}).get(survey.key, frozenset()))
        for survey in surveys
    ]
    results = in_order(pictures_of, [piece for part in pieces for piece in part], workers)
    for survey, part in zip(surveys, pieces, strict=True):
        poses, angles_rad = [], []
        thumbnails: dict[int, bytes] = {}
        for result in islice(results, len(part)):
            if isinstance(result, WormtrackError):
                fates.failed[survey.path] = str(result)
            else:
                poses.append(encoder(result.pixels))
                angles_rad.append(result.angle_rad)
                thumbnails |= result.thumbnails
        if survey.path in fates.failed:
            yield None
            continue
        pose, angle_rad = np.concatenate(poses), np.concatenate(angles_rad)
        steps = steps_of(survey.time_s, survey.found, step_s)
        behaviour = _behaviour(model, pose, angle_rad, steps.among(survey.frames))
        if not len(behaviour):
            fates.note_no_sequence(survey, step_s)
        yield Embedded(survey, survey.frames, pose, angle_rad, steps.sequence_frames, behaviour, thumbnails)


@torch.inference_mode()
def _behaviour(model: Model, pose: Vectors, angle_rad: Reals, steps: Steps) -> Vectors:
    windows = steps.windows(overlap=False)
    vectors = np.empty((len(windows), BEHAVIOUR_SIZE), np.float32)
    for start in range(0, len(windows), SEQUENCES_AT_ONCE):
        part = slice(start, start + SEQUENCES_AT_ONCE)
        batch = torch.from_numpy(sequences(pose, angle_rad, steps, windows[part]))
        vectors[part] = model.behaviour(batch.to(model.device)).cpu().numpy()
    return vectors
