"""A trained pose network, rearranged for speed. It does the same sums in float32, and needs no compiler."""

import copy
from collections.abc import Iterable
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import fuse_conv_bn_eval

from tracker.analysis.embedding.inputs.pictures import Picture
from tracker.analysis.embedding.inputs.steps import Vectors
from tracker.analysis.embedding.networks.facts import Shape
from tracker.analysis.embedding.networks.resnet import Block, PoseNetwork, standardised

CACHED_VALUES = 1 << 23  # pixels times channels in a batch, whose maps a CPU's cache can then hold
TINY_MAP_PX = 8


class PoseEncoder:
    @torch.no_grad()
    def __init__(self, network: PoseNetwork, shape: Shape) -> None:
        self._device = next(network.parameters()).device
        picture_values = shape.height_px * shape.width_px * shape.channels
        self._batch = max(CACHED_VALUES // picture_values, 16) if self._device.type == "cpu" else 512
        self._network = network = copy.deepcopy(network).eval()
        maps = network.stem(torch.zeros(1, 1, shape.height_px, shape.width_px, device=self._device))
        network.stem = _Stem(_fused(next(network.stem.children())), self._batch // 4)
        for block in cast(Iterable[Block], network.blocks):
            inputs, maps = maps, block(maps)
            block.first, block.second = _fastest(block.first, inputs), _fastest(block.second, maps)
            if not isinstance(block.shortcut, nn.Identity):
                block.shortcut = _Shortcut(_fused(block.shortcut))

    @torch.inference_mode()
    def __call__(self, pictures: Picture) -> Vectors:
        batches = torch.split(torch.from_numpy(pictures).to(self._device), self._batch)
        return torch.cat([self._network(standardised(batch)) for batch in batches]).cpu().numpy()


class _Stem(nn.Module):
    """Its maps are four times the size of any later ones, so it takes a batch in parts."""

    def __init__(self, convolution: nn.Conv2d, part: int) -> None:
        super().__init__()
        self._convolution, self._part = convolution, part

    def forward(self, pictures: Tensor) -> Tensor:
        parts = (self._convolution(part) for part in torch.split(pictures, self._part))
        return torch.cat([_pooled_rows(_pooled_rows(maps).mT).mT for maps in parts]).relu_()


def _pooled_rows(maps: Tensor) -> Tensor:
    """Half of a 3 × 3 max pool of stride 2. torch's own is slowed by noting where each maximum was."""
    pooled = torch.maximum(maps[:, :, ::2], maps[:, :, 1::2])
    pooled[:, :, 1:].clamp_min_(maps[:, :, 1:-1:2])
    return pooled


class _Shortcut(nn.Module):
    """A 1 × 1 convolution of every other pixel."""

    def __init__(self, convolution: nn.Conv2d) -> None:
        super().__init__()
        self._matrix, self._bias = convolution.weight.flatten(1), convolution.bias

    def forward(self, maps: Tensor) -> Tensor:
        pixels = maps.permute(0, 2, 3, 1)[:, ::2, ::2].contiguous()
        return functional.linear(pixels, self._matrix, self._bias).permute(0, 3, 1, 2)


class _AsMatrix(nn.Module):
    """A 3 × 3 convolution of a tiny map. Much of the kernel meets only padding, which matrices leave out."""

    def __init__(self, convolution: nn.Conv2d, maps: Tensor) -> None:
        super().__init__()
        _, channels, height_px, width_px = maps.shape
        units = torch.eye(maps.numel(), device=maps.device).view(-1, height_px, width_px, channels)
        answers = functional.conv2d(
            units.permute(0, 3, 1, 2), convolution.weight, None, convolution.stride, convolution.padding
        ).permute(0, 2, 3, 1)
        self._shape = answers.shape[1:]
        self._bands = []  # each row of the output heeds only three rows of the input
        for row in range(answers.shape[1]):
            top = row * convolution.stride[0] - 1
            band = slice(max(top, 0) * width_px * channels, (top + 3) * width_px * channels)
            self._bands.append((band, answers[band, row].flatten(1).contiguous()))
        self._bias = convolution(torch.zeros_like(maps))[0, :, 0].T.flatten()

    def forward(self, maps: Tensor) -> Tensor:
        flat = maps.permute(0, 2, 3, 1).flatten(1)
        rows = [torch.addmm(self._bias, flat[:, band], matrix) for band, matrix in self._bands]
        return torch.cat(rows, dim=1).view(-1, *self._shape).permute(0, 3, 1, 2)


def _fastest(pair: nn.Module, maps: Tensor) -> nn.Module:
    return _AsMatrix(_fused(pair), maps) if maps[0, 0].numel() <= TINY_MAP_PX else _fused(pair)


def _fused(pair: nn.Module) -> nn.Conv2d:
    """A convolution and its batch norm as one layer."""
    convolution = fuse_conv_bn_eval(*cast(tuple[nn.Conv2d, nn.BatchNorm2d], pair))
    convolution.to(memory_format=torch.channels_last)
    return convolution
