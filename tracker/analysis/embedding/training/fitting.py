"""The training loop of both networks. Each step is seeded by its number, so it resumes exactly."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

from drivers.errors import WormtrackError
from tracker.analysis.embedding.inputs.steps import Rows
from tracker.analysis.embedding.networks.model import as_arrays
from tracker.analysis.embedding.networks.tensor_files import read_tensors, write_tensors
from tracker.analysis.embedding.training.presets import Schedule
from tracker.analysis.embedding.training.workshop import start_again

SAVE_EVERY_S = 15
KIND = "training checkpoint"


class AdamW:
    """torch's own, without the class, which takes seconds to import the compiler."""

    def __init__(self, network: nn.Module) -> None:
        self._weights: list[Tensor] = list(network.parameters())
        self._means = [torch.zeros_like(weight) for weight in self._weights]
        self._squares = [torch.zeros_like(weight) for weight in self._weights]
        self._steps = [torch.zeros(()) for _ in self._weights]  # on a GPU, reading each would stall it
        self.state = {f"adamw.{i}": part for i, part in enumerate(self._means + self._squares + self._steps)}

    def step(self, loss: Tensor, learning_rate: float, weight_decay: float) -> None:
        slopes = torch.autograd.grad(loss, self._weights)
        with torch.no_grad():
            adamw(
                self._weights, list(slopes), self._means, self._squares, [], self._steps, foreach=True,
                lr=learning_rate, beta1=0.9, beta2=0.999, eps=1e-8, weight_decay=weight_decay,
                amsgrad=False, maximize=False,
            )  # fmt: skip


def fit(
    network: nn.Module,
    loss_of: Callable[[Rows], Tensor],
    rows: Rows,
    schedule: Schedule,
    seed: int,
    checkpoint: Path,
    on_step: Callable[[int, int], object],
) -> None:
    """Trains on shuffled batches of the rows, from the checkpoint if there is one."""
    batch = min(schedule.batch, len(rows))
    steps_per_epoch = len(rows) // batch
    steps = int(min(schedule.epochs * steps_per_epoch, schedule.most_steps or math.inf))
    warm_up_steps = min(schedule.warm_up_steps, steps // 10)
    shuffled = lru_cache(1)(lambda epoch: np.random.default_rng([seed, epoch]).permutation(rows))
    optimiser = AdamW(network)
    state = network.state_dict() | optimiser.state  # these share the live tensors' memory
    saved_s = time.monotonic()
    network.train()
    for step in range(_restore(state, checkpoint), steps):
        torch.manual_seed(int(np.random.default_rng([seed, step, 1]).integers(2**32)))
        epoch, place = divmod(step, steps_per_epoch)
        loss = loss_of(shuffled(epoch)[place * batch : (place + 1) * batch])
        if not loss.isfinite():
            raise WormtrackError(
                f"The training diverged. {start_again(checkpoint.parent)} Use another --seed."
            )
        share = min(1, (step + 1) / (warm_up_steps + 1)) * (1 + math.cos(math.pi * step / steps)) / 2
        optimiser.step(loss, share * schedule.learning_rate, schedule.weight_decay)
        if step + 1 == steps:
            _save(state, checkpoint, steps)
        elif time.monotonic() - saved_s >= SAVE_EVERY_S:
            # Windows refuses while a virus scanner or a backup has the last one open. The next will do.
            with suppress(PermissionError):
                _save(state, checkpoint, step + 1)
            saved_s = time.monotonic()
        on_step(step + 1, steps)
    network.eval()


def _save(state: dict[str, Tensor], checkpoint: Path, steps: int) -> None:
    write_tensors(checkpoint, KIND, as_arrays(state), {"steps": steps})


def _restore(state: dict[str, Tensor], checkpoint: Path) -> int:
    """Returns how many steps are done."""
    if not checkpoint.exists():
        return 0
    saved, facts = read_tensors(checkpoint, KIND, start_again(checkpoint.parent))
    for name, tensor in state.items():
        tensor.copy_(torch.from_numpy(saved[name]))
    return int(facts["steps"])
