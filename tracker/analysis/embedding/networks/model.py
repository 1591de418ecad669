"""The two networks together."""

from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from tracker.analysis.embedding.networks.facts import Shape
from tracker.analysis.embedding.networks.model_file import StoredModel, other_networks
from tracker.analysis.embedding.networks.resnet import PoseNetwork
from tracker.analysis.embedding.networks.tensor_files import Tensors
from tracker.analysis.embedding.networks.transformer import BehaviourNetwork


class Model(nn.Module):
    def __init__(self, shape: Shape, seed: int = 0) -> None:
        """Untrained."""
        super().__init__()
        self.shape = shape
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            self.pose = PoseNetwork(shape)
            self.behaviour = BehaviourNetwork(shape)
        self.eval()

    @property
    def device(self) -> torch.device:
        return self.behaviour.pose_mean.device

    def tensor(self, values: NDArray[Any]) -> Tensor:
        return torch.from_numpy(values).to(self.device)


def model_from(stored: StoredModel) -> Model:
    model = Model(stored.facts.shape)
    try:
        model.load_state_dict({name: torch.tensor(values) for name, values in stored.weights.items()})
    except RuntimeError as error:
        raise other_networks(stored.path) from error
    return model


def as_arrays(state: dict[str, Tensor]) -> Tensors:
    return {name: tensor.cpu().contiguous().numpy() for name, tensor in state.items()}
