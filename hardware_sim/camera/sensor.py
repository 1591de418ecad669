"""Turns light into counts, with vignetting and noise."""

import numba
import numpy as np

from drivers.camera import Image
from hardware_sim.settings import SimSettings

NOISE_SUPPLY = 2**16


class Sensor:
    def __init__(self, settings: SimSettings, bit_depth: int) -> None:
        self._rng = np.random.default_rng([settings.seed, 1])
        self._full_scale = 2**bit_depth - 1
        rows, columns = np.linspace(-1, 1, settings.height_px)[:, None], np.linspace(-1, 1, settings.width_px)
        self._vignette = (1 - settings.vignette * (rows**2 + columns**2) / 2).astype(np.float32)
        # Each row takes its own stretch of one supply, many times faster than drawing new noise.
        noise = self._rng.normal(0, settings.noise * self._full_scale, NOISE_SUPPLY + settings.width_px)
        self._noise = (noise + 0.5).astype(np.float32)  # the half makes cutting off the fraction round

    def read(self, light: Image, gain: float) -> Image:
        counts = np.empty(light.shape, np.uint8 if self._full_scale == 255 else np.uint16)
        starts = self._rng.integers(NOISE_SUPPLY, size=len(light))
        scale, full_scale = np.float32(gain * self._full_scale / 255), np.float32(self._full_scale)
        _expose(counts, light, self._vignette, scale, self._noise, starts, full_scale)
        return counts


@numba.njit(cache=True, fastmath=True, nogil=True)  # type: ignore[untyped-decorator]
def _expose(
    counts: Image, light: Image, vignette: Image, scale: float, noise: Image, starts: Image, full_scale: float
) -> None:
    for row in range(light.shape[0]):
        row_noise = noise[starts[row] :]
        for column in range(light.shape[1]):
            value = light[row, column] * vignette[row, column] * scale + row_noise[column]
            counts[row, column] = np.int32(min(max(value, np.float32(0)), full_scale))
