"""The two networks with their time step, and the file that holds them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from pydantic import Field, ValidationError
from torch import nn

from drivers.errors import InputError, WormtrackError
from drivers.settings import Settings
from tracker.analysis.embedding.presets import Shape
from tracker.analysis.embedding.resnet import PoseNetwork
from tracker.analysis.embedding.steps import LONGEST_STEP_S, SHORTEST_STEP_S
from tracker.analysis.embedding.tensor_files import read_tensors, write_tensors
from tracker.analysis.embedding.transformer import BehaviourNetwork

KIND = "embedding model"
ADVICE = "Copy it again, or make one with `wormtrack embed train`."


class Facts(Settings):
    shape: Shape
    time_step_s: float = Field(ge=SHORTEST_STEP_S, le=LONGEST_STEP_S)
    training: dict[str, Any] = Field(default_factory=dict)  # for people to read; nothing depends on it


class Model(nn.Module):
    def __init__(self, facts: Facts, seed: int = 0) -> None:
        """Untrained."""
        super().__init__()
        self.facts = facts
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            self.pose = PoseNetwork(facts.shape)
            self.behaviour = BehaviourNetwork(facts.shape)
        self.eval()

    @property
    def device(self) -> torch.device:
        return self.behaviour.pose_mean.device


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


@contextmanager
def explaining_gpu_faults(advice: str = "") -> Iterator[None]:
    """Any GPU is used unasked, even one that is too small, too old or busy."""
    try:
        yield
    except (torch.OutOfMemoryError, torch.AcceleratorError) as error:
        cause = str(error).partition("\n")[0].partition(". ")[0]
        raise WormtrackError(
            f"The GPU failed: {cause}. {advice}To use the CPU, set CUDA_VISIBLE_DEVICES to -1."
        ) from error


def write_model(model: Model, path: Path) -> None:
    write_tensors(path, KIND, model.state_dict(), model.facts.model_dump())


def load_model(path: str | Path) -> Model:
    tensors, facts = read_tensors(Path(path), KIND, ADVICE)
    try:
        model = Model(Facts.model_validate(facts))
        model.load_state_dict(tensors)
    except (ValidationError, RuntimeError) as error:
        raise InputError(f"{path} does not hold the networks that wormtrack trains. {ADVICE}") from error
    return model
