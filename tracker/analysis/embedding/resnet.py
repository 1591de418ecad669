"""The network that turns a picture into a pose vector, and the VICReg loss that trains it."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from tracker.analysis.embedding.presets import POSE_SIZE

INVARIANCE, VARIANCE, COVARIANCE = 25, 25, 1  # the weights of the loss's terms


def _convolution(inputs: int, outputs: int, size_px: int, stride: int) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, size_px, stride, size_px // 2, bias=False)
    nn.init.kaiming_normal_(convolution.weight, mode="fan_out")
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs))


def _layers(sizes: list[int], activation: type[nn.Module]) -> nn.Sequential:
    hidden = [
        nn.Sequential(nn.Sequential(nn.Linear(inputs, outputs), nn.BatchNorm1d(outputs)), activation())
        for inputs, outputs in pairwise(sizes[:-1])
    ]
    return nn.Sequential(*hidden, nn.Linear(*sizes[-2:]))


class Block(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.first = _convolution(inputs, outputs, 3, stride)
        self.second = _convolution(outputs, outputs, 3, 1)
        self.shortcut = nn.Identity() if stride == 1 else _convolution(inputs, outputs, 1, stride)

    def forward(self, maps: Tensor) -> Tensor:
        change: Tensor = self.second(self.first(maps).relu_())
        return change.add_(self.shortcut(maps)).relu_()


class PoseNetwork(nn.Module):
    """ResNet-18 on one grey channel. Its first stage has 64 channels in the published network."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        widths = [channels * factor for factor in (1, 1, 1, 2, 2, 4, 4, 8, 8)]
        self.stem = nn.Sequential(
            _convolution(1, channels, 7, 2), nn.ReLU(inplace=True), nn.MaxPool2d(3, 2, 1)
        )
        self.blocks = nn.Sequential(*(Block(*pair) for pair in pairwise(widths)))
        self.head = _layers([widths[-1], 256, 128, POSE_SIZE], nn.LeakyReLU)

    def forward(self, pictures: Tensor) -> Tensor:
        return functional.normalize(self.head(self.blocks(self.stem(pictures)).mean((2, 3))).float())


def projector() -> nn.Module:
    """Stands between the pose vector and the loss, during training only."""
    return _layers([POSE_SIZE, 128, 128, POSE_SIZE], nn.ReLU)


def vicreg_loss(first: Tensor, second: Tensor) -> Tensor:
    """Two views of each picture should agree, and each dimension should vary, independently of the others."""
    loss = INVARIANCE * functional.mse_loss(first, second)
    for view in (first, second):
        covariance = torch.cov(view.T)
        variance = covariance.diagonal()
        loss = loss + VARIANCE * (1 - (variance + 1e-4).sqrt()).relu().mean() / 2
        loss = loss + COVARIANCE * (covariance.square().sum() - variance.square().sum()) / len(variance)
    return loss
