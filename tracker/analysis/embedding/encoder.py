"""A trained pose network, rearranged for speed. It does the same sums in float32, and needs no compiler."""

import copy
from collections.abc import Iterable
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import fuse_conv_bn_eval

from tracker.analysis.embedding.augmenting import standardised
from tracker.analysis.embedding.pictures import Picture
from tracker.analysis.embedding.presets import Shape
from tracker.analysis.embedding.resnet import Block, PoseNetwork
from tracker.analysis.embedding.steps import Vectors

CACHED_VALUES = 1 << 22  # a batch has about this many pixels times channels, so that a CPU's cache holds it
TINY_MAP_PX = 8


class PoseEncoder:
    @torch.no_grad()
    def __init__(self, network: PoseNetwork, shape: Shape) -> None:
        self._device = next(network.parameters()).device
        picture_values = shape.height_px * shape.width_px * shape.channels
        self._batch = max(CACHED_VALUES // picture_values, 16) if self._device.type == "cpu" else 512
        self._network = network = copy.deepcopy(network).eval()
        convolution, relu, pool = network.stem
        maps = network.stem(torch.zeros(1, 1, shape.height_px, shape.width_px, device=self._device))
        network.stem = nn.Sequential(
            _folded(convolution, None), pool, relu
        )  # the same, on a quarter the pixels
        for block in cast(Iterable[Block], network.blocks):
            inputs, maps = maps, block(maps)
            block.first, block.second = _folded(block.first, inputs), _folded(block.second, maps)
            if not isinstance(block.shortcut, nn.Identity):
                block.shortcut = _folded(block.shortcut, None)

    @torch.inference_mode()
    def __call__(self, pictures: Picture) -> Vectors:
        batches = torch.split(torch.from_numpy(pictures).to(self._device), self._batch)
        return torch.cat([self._network(standardised(batch)) for batch in batches]).cpu().numpy()


class _AsMatrix(nn.Module):
    """A convolution of a tiny map. Much of its kernel meets only padding, which a matrix leaves out."""

    def __init__(self, convolution: nn.Conv2d, maps: Tensor) -> None:
        super().__init__()
        _, channels, height_px, width_px = maps.shape
        units = torch.eye(maps.numel(), device=maps.device).view(-1, height_px, width_px, channels)
        answers = functional.conv2d(
            units.permute(0, 3, 1, 2), convolution.weight, None, convolution.stride, convolution.padding
        ).permute(0, 2, 3, 1)
        self._shape = answers.shape[1:]
        self._matrix = answers.flatten(1).contiguous()
        self._bias = convolution(torch.zeros_like(maps)).permute(0, 2, 3, 1).flatten()

    def forward(self, maps: Tensor) -> Tensor:
        flat = torch.addmm(self._bias, maps.permute(0, 2, 3, 1).flatten(1), self._matrix)
        return flat.view(-1, *self._shape).permute(0, 3, 1, 2)


def _folded(pair: nn.Module, maps: Tensor | None) -> nn.Module:
    """A convolution and its batch norm as one layer, for inputs like these maps."""
    convolution = fuse_conv_bn_eval(*cast(tuple[nn.Conv2d, nn.BatchNorm2d], pair))
    convolution.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    if maps is not None and maps[0, 0].numel() <= TINY_MAP_PX:
        return _AsMatrix(convolution, maps)
    return convolution
