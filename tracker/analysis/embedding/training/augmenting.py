"""Random changes to a batch of pictures. The pose network learns to ignore whatever they change."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from tracker.analysis.embedding.inputs.pictures import BODY_CONTRAST, GREY


def published(pictures: Tensor) -> Tensor:
    """The paper's steps, in its order."""
    draw = _Draws(pictures)
    zoom = torch.where(draw.chance(0.5), draw.between(0.85, 0.95), draw.between(1, 1.8))
    shift = draw.chance(0.7)[:, None] * draw.between(-0.2, 0.2, 2)
    kind = draw.between(0, 3).floor()  # a flip either way, or a turn
    flips = torch.stack([kind == 0, kind == 1], dim=1)
    turn_rad = (kind == 2) * draw.between(-math.pi / 2, math.pi / 2)
    pictures = _sampled(pictures, _grid(pictures, zoom, shift, flips, turn_rad))
    pictures = _blurred(pictures, draw.chance(0.5) * draw.between(0, 0.32))

    light = (pictures * BODY_CONTRAST + GREY) / 255
    is_jittered = draw.chance(0.5)
    brightness, contrast = (_each(torch.where(is_jittered, draw.between(0.5, 1.5), 1)) for _ in range(2))
    light = (light * brightness).clamp(0, 1)
    light = torch.lerp(light.mean((2, 3), keepdim=True), light, contrast).clamp(0, 1)
    light = torch.where(_each(draw.chance(0.7)), 1 - light, light)
    light = (light + _each(0.1 * draw.chance(0.5)) * torch.randn_like(light)).clamp(0, 1)
    return (light * 255 - GREY) / BODY_CONTRAST


def gentle(pictures: Tensor) -> Tensor:
    """Flips, and about as much else as still varies once pictures are upright and evenly lit."""
    draw = _Draws(pictures)
    zoom, shift, flips = draw.between(0.96, 1.04), draw.between(-0.01, 0.01, 2), draw.between(0, 1, 2) < 0.5
    pictures = _sampled(pictures, _grid(pictures, zoom, shift, flips, draw.between(-0.05, 0.05)))
    pictures = _blurred(pictures, draw.between(0, 0.33))
    thinning, gain = _each(draw.chance(0.5) * draw.between(0, 0.15)), _each(draw.between(1, 1.5))
    pictures = ((pictures + thinning) * gain).clamp(-1.2, 0)
    shading = functional.interpolate(draw.between(0.85, 1.15, 1, 5, 2), pictures.shape[2:], mode="bilinear")
    return pictures * shading


class _Draws:
    """Random numbers, one for each picture."""

    def __init__(self, pictures: Tensor) -> None:
        self._pictures = pictures

    def between(self, low: float, high: float, *shape: int) -> Tensor:
        return self._pictures.new_empty((len(self._pictures), *shape)).uniform_(low, high)

    def chance(self, probability: float) -> Tensor:
        return self.between(0, 1) < probability


def _each(values: Tensor) -> Tensor:
    return values[:, None, None, None]


def _grid(pictures: Tensor, zoom: Tensor, shift: Tensor, flips: Tensor, turn_rad: Tensor) -> Tensor:
    """Where each pixel is taken from. A picture runs from −1 to 1 both ways, even if it is not square."""
    aspect = pictures.shape[2] / pictures.shape[3]
    cosine, sine = zoom * turn_rad.cos(), zoom * turn_rad.sin()
    turn = torch.stack([cosine, -sine * aspect, sine / aspect, cosine], dim=1).view(-1, 2, 2)
    warp = torch.cat([turn * torch.where(flips, -1, 1)[:, None], shift[..., None]], dim=2)
    return functional.affine_grid(warp, list(pictures.shape), align_corners=False)


def _sampled(pictures: Tensor, grid: Tensor) -> Tensor:
    return functional.grid_sample(pictures, grid, align_corners=False)


def _blurred(pictures: Tensor, side_weight: Tensor) -> Tensor:
    """By a 3 × 3 kernel. The edges are grey, so rolling them round does no harm."""
    for axis in (2, 3):
        sides = pictures.roll(1, axis) + pictures.roll(-1, axis)
        pictures = pictures + _each(side_weight) * (sides - 2 * pictures)
    return pictures
