"""The network that turns a picture into a pose vector."""

from itertools import pairwise

from torch import Tensor, nn
from torch.nn import functional

from tracker.analysis.embedding.inputs.pictures import BODY_CONTRAST, GREY
from tracker.analysis.embedding.networks.facts import POSE_SIZE, Shape


def standardised(pictures: Tensor) -> Tensor:
    """From bytes to the network's input, where the grey is 0 and the body about −1."""
    return (pictures[:, None].float() - GREY) / BODY_CONTRAST


def _convolution(inputs: int, outputs: int, size_px: int, stride: int) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, size_px, stride, size_px // 2, bias=False)
    nn.init.kaiming_normal_(convolution.weight, mode="fan_out")
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs))


def dense_layers(sizes: list[int], activation: type[nn.Module]) -> nn.Sequential:
    hidden = [
        nn.Sequential(nn.Sequential(nn.Linear(inputs, outputs), nn.BatchNorm1d(outputs)), activation())
        for inputs, outputs in pairwise(sizes[:-1])
    ]
    return nn.Sequential(*hidden, nn.Linear(sizes[-2], sizes[-1]))


class Block(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.first: nn.Module = _convolution(inputs, outputs, 3, stride)
        self.second: nn.Module = _convolution(outputs, outputs, 3, 1)
        self.shortcut: nn.Module = nn.Identity() if stride == 1 else _convolution(inputs, outputs, 1, stride)

    def forward(self, maps: Tensor) -> Tensor:
        change: Tensor = self.second(self.first(maps).relu_())
        return change.add_(self.shortcut(maps)).relu_()


class PoseNetwork(nn.Module):
    """ResNet-18 on one grey channel. Its first stage has 64 channels in the published network."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        widths = [shape.channels * factor for factor in (1, 1, 1, 2, 2, 4, 4, 8, 8)]
        self.stem: nn.Module = nn.Sequential(
            _convolution(1, shape.channels, 7, 2), nn.ReLU(inplace=True), nn.MaxPool2d(3, 2, 1)
        )
        self.blocks = nn.Sequential(*(Block(*pair) for pair in pairwise(widths)))
        self.head = dense_layers([widths[-1], *shape.head_sizes, POSE_SIZE], nn.LeakyReLU)

    def forward(self, pictures: Tensor) -> Tensor:
        return functional.normalize(self.head(self.blocks(self.stem(pictures)).mean((2, 3))))
