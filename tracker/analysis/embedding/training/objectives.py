"""What the pose network learns from a batch of pictures, with no labels. Calling one gives the loss."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from tracker.analysis.embedding.networks.facts import POSE_SIZE
from tracker.analysis.embedding.networks.resnet import PoseNetwork, dense_layers
from tracker.analysis.embedding.training import augmenting

INVARIANCE = VARIANCE = 25  # weights in the loss
SKETCH_PX = 32, 16


def vicreg_loss(first: Tensor, second: Tensor, covariance_weight: float = 1) -> Tensor:
    """Two views of each picture should agree, and each dimension should vary, independently of the others."""
    loss = INVARIANCE * functional.mse_loss(first, second)
    for view in (first, second):
        covariance = torch.cov(view.T)
        variance = covariance.diagonal()
        loss = loss + VARIANCE * (1 - (variance + 1e-4).sqrt()).relu().mean() / 2
        off_diagonal = covariance.square().sum() - variance.square().sum()
        loss = loss + covariance_weight * off_diagonal / len(variance)
    return loss


class Published(nn.Module):
    def __init__(self, network: PoseNetwork) -> None:
        super().__init__()
        self.projected = nn.Sequential(network, dense_layers([POSE_SIZE, 128, 128, POSE_SIZE], nn.ReLU))

    def forward(self, pictures: Tensor) -> Tensor:
        return vicreg_loss(*self.projected(augmenting.published(pictures.repeat(2, 1, 1, 1))).chunk(2))


class Brief(nn.Module):
    """For minutes of training, in which the published recipe uses only about 3 of the 64 dimensions.

    The loss acts on the vector itself, with no projector to hide behind, and the vector must also give back
    a sketch of the worm.
    """

    COVARIANCE, SKETCH = 5, 150  # weights in the loss
    FIRST_GAIN = 0.1  # of each residual branch; a network that begins shallow learns sooner

    def __init__(self, network: PoseNetwork) -> None:
        super().__init__()
        self.scaled = nn.Sequential(network, nn.BatchNorm1d(POSE_SIZE))
        self.sketcher = nn.Linear(POSE_SIZE, SKETCH_PX[0] * SKETCH_PX[1] // 4)
        for block in network.blocks:
            nn.init.constant_(block.get_parameter("second.1.weight"), self.FIRST_GAIN)

    def forward(self, pictures: Tensor) -> Tensor:
        vectors = self.scaled(augmenting.gentle(pictures.repeat(2, 1, 1, 1)))
        miss = functional.mse_loss(self.sketcher(vectors), _sketches(pictures).repeat(2, 1))
        first, second = vectors.chunk(2)
        return vicreg_loss(first, second, self.COVARIANCE) + self.SKETCH * miss


OBJECTIVES = {"published": Published, "brief": Brief}


def _sketches(pictures: Tensor) -> Tensor:
    """Each blurred worm laid over its three mirror images; a quarter of that, standardised."""
    ink = functional.avg_pool2d(functional.adaptive_avg_pool2d(-pictures, SKETCH_PX), 3, 1, 1)
    ink = functional.normalize(ink, dim=(2, 3)).clamp(min=0).sqrt()
    for axis in (2, 3):
        near, far = ink.chunk(2, axis)
        ink = near + far.flip(axis)
    sketches = (ink - ink.mean(0)).flatten(1)
    # Each pixel by its own spread, or those that only deep bends reach would hardly count.
    sketches = sketches / (sketches.std(0) + 0.2 * sketches.std()).clamp(min=1e-3)
    return sketches / sketches.std().clamp(min=1e-3)
