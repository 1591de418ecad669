"""The stages of a training: poses from pictures, then behaviour from sequences of poses."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor

from tracker.analysis.embedding.inputs.steps import Poses, Rows
from tracker.analysis.embedding.inputs.workers import OnProgress
from tracker.analysis.embedding.networks.encoder import PoseEncoder
from tracker.analysis.embedding.networks.facts import POSE_SIZE
from tracker.analysis.embedding.networks.model import Model
from tracker.analysis.embedding.networks.resnet import standardised
from tracker.analysis.embedding.networks.transformer import mirrored
from tracker.analysis.embedding.training.fitting import fit
from tracker.analysis.embedding.training.objectives import OBJECTIVES
from tracker.analysis.embedding.training.presets import Preset
from tracker.analysis.embedding.training.store import Store
from tracker.analysis.embedding.training.workshop import BEHAVIOUR, POSE
from tracker.analysis.track import Reals

PICTURES_AT_ONCE = 512
SEQUENCES_TO_STANDARDISE = 50_000


@dataclass(frozen=True)
class Stages:
    model: Model
    store: Store
    preset: Preset
    seed: int
    on_progress: OnProgress

    def learn_poses(self, rows: Rows) -> None:
        torch.manual_seed(self.seed)
        objective = OBJECTIVES[self.preset.objective](self.model.pose)
        objective.to(self.model.device, memory_format=torch.channels_last)  # type: ignore[call-overload]

        def loss_of(batch: Rows) -> Tensor:
            loss: Tensor = objective(standardised(self.model.tensor(self.store.read(batch))))
            return loss

        on_step = partial(self.on_progress, "Learning poses")
        fit(objective, loss_of, rows, self.preset.pose, self.seed, self.store.folder / POSE, on_step)

    def encode(self) -> Poses:
        encoder, count = PoseEncoder(self.model.pose, self.model.shape), len(self.store.recording)
        vectors = np.empty((count, POSE_SIZE), np.float32)
        for start in range(0, count, PICTURES_AT_ONCE):
            rows = np.arange(start, min(start + PICTURES_AT_ONCE, count))
            vectors[rows] = encoder(self.store.read(rows))
            self.on_progress("Encoding poses", start + len(rows), count)
        return Poses(vectors, self.store.angle_rad, self.store.steps)

    def learn_behaviour(self, poses: Poses, windows: Rows) -> None:
        network, some = self.model.behaviour, windows[:: len(windows) // SEQUENCES_TO_STANDARDISE + 1]
        network.standardise_like(self.model.tensor(poses.vectors[poses.steps.position[some].astype(int)]))

        def loss_of(batch: Rows) -> Tensor:
            sequences = self.model.tensor(poses.sequences(batch))
            is_mirrored = torch.rand(len(batch), 1, 1, device=sequences.device) < 0.5
            return network.errors(torch.where(is_mirrored, mirrored(sequences), sequences)).sum()

        on_step = partial(self.on_progress, "Learning behaviour")
        fit(
            network,
            loss_of,
            windows,
            self.preset.behaviour,
            self.seed,
            self.store.folder / BEHAVIOUR,
            on_step,
        )

    def error_ratio(self, poses: Poses, windows: Rows) -> float | None:
        """None where nothing moves, or there is nothing to test on."""
        ours, repeating = summed_errors(self.model, poses, windows).sum(axis=1)
        return float(ours / repeating) if repeating else None


@torch.inference_mode()
def summed_errors(model: Model, poses: Poses, windows: Rows) -> Reals:
    """The network's, then those of repeating the last visible step; each of pose, then of angle."""
    total, network = np.zeros((2, 2)), model.behaviour
    for batch in map(model.tensor, poses.batches(windows)):
        errors = torch.stack([network.errors(batch), network.errors_of_repeating(batch)])
        total += len(batch) * errors.cpu().numpy()
    return total
