"""Turns light into counts, with vignetting and noise."""

from itertools import chain, count

import numpy as np

from drivers.camera import Image
from hardware_sim.camera.compiling import compiled
from hardware_sim.settings import SimSettings

NOISE_SUPPLY = 2**16
FRAMES_A_DRAW = 32


class Sensor:
    def __init__(self, settings: SimSettings, bit_depth: int) -> None:
        rng = np.random.default_rng([settings.seed, 1])
        self._full_scale = 2**bit_depth - 1
        self._row_loss, self._column_loss = (
            settings.vignette / 2 * np.linspace(-1, 1, size_px, dtype=np.float32) ** 2
            for size_px in (settings.height_px, settings.width_px)
        )
        # Each row takes its own stretch of one supply, many times faster than drawing new noise.
        noise = rng.normal(0, settings.noise * self._full_scale, NOISE_SUPPLY + settings.width_px)
        self._noise = (noise + 0.5).astype(np.float32)  # the half makes cutting off the fraction round
        self._starts = chain.from_iterable(
            rng.integers(NOISE_SUPPLY, size=(FRAMES_A_DRAW, settings.height_px)) for _ in count()
        )

    def read(self, light: Image, gain: float) -> Image:
        counts = np.empty(light.shape, np.uint8 if self._full_scale == 255 else np.uint16)
        scale, full_scale = np.float32(gain * self._full_scale / 255), np.float32(self._full_scale)
        starts = next(self._starts)
        _expose(counts, light, self._row_loss, self._column_loss, scale, self._noise, starts, full_scale)
        return counts


@compiled
def _expose(
    counts: Image,
    light: Image,
    row_loss: Image,
    column_loss: Image,
    scale: np.float32,
    noise: Image,
    starts: Image,
    full_scale: np.float32,
) -> None:
    for row in range(light.shape[0]):
        row_noise, row_share = noise[starts[row] :], np.float32(1) - row_loss[row]
        for column in range(light.shape[1]):
            value = light[row, column] * (row_share - column_loss[column]) * scale + row_noise[column]
            counts[row, column] = np.int32(min(max(value, np.float32(0)), full_scale))
