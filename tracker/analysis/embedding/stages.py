"""The two stages of training: poses from pictures, then behaviour from sequences of poses."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch import Tensor

from tracker.analysis.embedding.augmenting import standardised
from tracker.analysis.embedding.encoder import PoseEncoder
from tracker.analysis.embedding.fitting import fit
from tracker.analysis.embedding.model import Model
from tracker.analysis.embedding.objectives import OBJECTIVES
from tracker.analysis.embedding.presets import POSE_SIZE, Preset
from tracker.analysis.embedding.reading import OnProgress
from tracker.analysis.embedding.steps import Rows, Vectors, sequences
from tracker.analysis.embedding.store import Store
from tracker.analysis.embedding.transformer import BehaviourNetwork, mirrored
from tracker.analysis.embedding.workshop import BEHAVIOUR, POSE

AT_ONCE = 512  # pictures or sequences, outside training


def train_pose(
    model: Model, store: Store, rows: Rows, preset: Preset, seed: int, on_progress: OnProgress
) -> None:
    torch.manual_seed(seed)
    network = OBJECTIVES[preset.objective](model.pose)
    network.to(model.device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def loss_of(batch: Rows) -> Tensor:
        loss: Tensor = network(standardised(torch.from_numpy(store.read(batch)).to(model.device)))
        return loss

    fit(
        network, loss_of, rows, preset.pose, seed, store.folder / POSE, partial(on_progress, "Learning poses")
    )


def encoded(model: Model, store: Store, on_progress: OnProgress) -> Vectors:
    """The pose vector of every picture."""
    encoder, count = PoseEncoder(model.pose, store.shape), len(store.recording)
    pose = np.empty((count, POSE_SIZE), np.float32)
    for start in range(0, count, AT_ONCE):
        rows = np.arange(start, min(start + AT_ONCE, count))
        pose[rows] = encoder(store.read(rows))
        on_progress("Encoding poses", int(rows[-1]) + 1, count)
    return pose


def train_behaviour(
    model: Model,
    store: Store,
    pose: Vectors,
    windows: Rows,
    preset: Preset,
    seed: int,
    on_progress: OnProgress,
) -> None:
    network = model.behaviour
    sample = torch.from_numpy(pose[store.steps.position[windows[:: len(windows) // 50_000 + 1]].astype(int)])
    network.standardise_like(sample)

    def loss_of(batch: Rows) -> Tensor:
        batch_sequences = torch.from_numpy(sequences(pose, store.angle_rad, store.steps, batch)).to(
            model.device
        )
        is_mirrored = torch.rand(len(batch), 1, 1, device=model.device) < 0.5
        return network.errors(torch.where(is_mirrored, mirrored(batch_sequences), batch_sequences)).sum()

    on_step = partial(on_progress, "Learning behaviour")
    fit(network, loss_of, windows, preset.behaviour, seed, store.folder / BEHAVIOUR, on_step)


@torch.inference_mode()
def masked_errors(
    network: BehaviourNetwork, sequences_of: Callable[[Rows], Vectors], windows: Rows
) -> Tensor:
    """The network's, then those of repeating the last visible step; each of pose, then of angle."""
    total = torch.zeros(2, 2)
    for start in range(0, len(windows), AT_ONCE):
        batch = torch.from_numpy(sequences_of(windows[start : start + AT_ONCE])).to(network.pose_mean.device)
        total += len(batch) * torch.stack([network.errors(batch), network.errors_of_repeating(batch)]).cpu()
    return total / len(windows)
