"""The agar: grain, dust, eggs and the worm's tracks, in endless tiles of camera pixels."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

import cv2
import numpy as np

from drivers.camera import Image
from hardware_sim.settings import SimSettings

TILE_PX = 256
GRAIN_PX = 4 * TILE_PX  # the grain repeats at this distance
BATCH_PX = 64
AGAR_GREY = 185
DUST_PER_MM2, EGGS_PER_MM2 = 5, 0.25
# A groove is bright along its floor and dark along its walls; from outside (0) to the middle (255).
GROOVE_LIGHT = np.interp(np.arange(256), (0, 45, 95, 150, 205, 255), (1, 0.97, 0.91, 0.98, 1.05, 1.06))

type Window = tuple[slice, slice]


@dataclass
class Tile:
    agar: Image
    groove: Image  # how near each pixel is to the middle of a track
    image: Image


class Plate:
    def __init__(self, settings: SimSettings, groove_radius_px: float) -> None:
        self._settings = settings
        self._tiles: dict[tuple[int, int], Tile] = {}
        # Tracks fade once their tile has been out of use for long, which keeps memory flat.
        self._most_tiles = 4 * (settings.width_px // TILE_PX + 3) * (settings.height_px // TILE_PX + 3)
        self._grain = _grain(settings)
        reach = math.ceil(groove_radius_px)
        distance = np.hypot(*np.mgrid[-reach : reach + 1, -reach : reach + 1])
        self._stamp = (255 * np.clip(1 - distance / groove_radius_px, 0, 1)).astype(np.uint8)

    def view(self, corner_px: complex, width_px: int, height_px: int) -> Image:
        left, top = math.floor(corner_px.real), math.floor(corner_px.imag)
        whole = np.empty((height_px + 2, width_px + 2), np.uint8)
        for tile, in_tile, in_view in self._overlaps(left, top, *whole.shape):
            whole[in_view] = tile.image[in_tile]
        centre = corner_px.real - left + (width_px - 1) / 2, corner_px.imag - top + (height_px - 1) / 2
        # As floats: rounding would make faint texture move in whole pixels.
        return cv2.getRectSubPix(whole, (width_px, height_px), centre, patchType=cv2.CV_32F)

    def press_grooves(self, points_px: Iterable[complex]) -> None:
        """Points that lie together are pressed at once."""
        size = len(self._stamp)
        corners = ((round(point.real) - size // 2, round(point.imag) - size // 2) for point in points_px)
        for _, together in groupby(corners, lambda corner: (corner[0] // BATCH_PX, corner[1] // BATCH_PX)):
            xs, ys = zip(*together, strict=True)
            left, top = min(xs), min(ys)
            pressed = np.zeros((max(ys) - top + size, max(xs) - left + size), np.uint8)
            for x, y in zip(xs, ys, strict=True):
                under = pressed[y - top : y - top + size, x - left : x - left + size]
                np.maximum(under, self._stamp, out=under)
            for tile, in_tile, in_pressed in self._overlaps(left, top, *pressed.shape):
                groove = np.maximum(tile.groove[in_tile], pressed[in_pressed], out=tile.groove[in_tile])
                tile.image[in_tile] = tile.agar[in_tile] * GROOVE_LIGHT.take(groove) + 0.5

    def _overlaps(
        self, left: int, top: int, height: int, width: int
    ) -> Iterator[tuple[Tile, Window, Window]]:
        columns = list(_spans(left, width))
        for row, rows_in_tile, rows_in_area in _spans(top, height):
            for column, columns_in_tile, columns_in_area in columns:
                tile = self._tile(column, row)
                yield tile, (rows_in_tile, columns_in_tile), (rows_in_area, columns_in_area)

    def _tile(self, column: int, row: int) -> Tile:
        """Also makes it the last of the tiles, as the most recently used."""
        if (tile := self._tiles.pop((column, row), None)) is None:
            agar = self._make_agar(column, row)
            tile = Tile(agar, np.zeros_like(agar), agar.copy())
            if len(self._tiles) == self._most_tiles:
                del self._tiles[next(iter(self._tiles))]
        self._tiles[column, row] = tile
        return tile

    def _make_agar(self, column: int, row: int) -> Image:
        rng = np.random.default_rng([self._settings.seed, column % 2**32, row % 2**32])
        px_per_um = self._settings.px_per_mm / 1000
        amount_mm2 = self._settings.texture * (TILE_PX / self._settings.px_per_mm) ** 2
        specks = [
            (r, r, rng.uniform(30, 100)) for r in rng.uniform(3, 10, rng.poisson(DUST_PER_MM2 * amount_mm2))
        ]
        specks += [(26, 16, 110)] * rng.poisson(EGGS_PER_MM2 * amount_mm2)
        shade = np.zeros((TILE_PX, TILE_PX), np.uint8)
        for long_um, short_um, darkness in specks:
            margin_px = long_um * px_per_um + 4
            centre = rng.uniform(margin_px, TILE_PX - margin_px, 2).tolist()
            size = 2 * long_um * px_per_um, 2 * short_um * px_per_um
            cv2.ellipse(shade, (centre, size, rng.uniform(0, 180)), darkness, cv2.FILLED, cv2.LINE_AA)
        top, left = row * TILE_PX % GRAIN_PX, column * TILE_PX % GRAIN_PX
        grain = self._grain[top : top + TILE_PX, left : left + TILE_PX]
        return cv2.multiply(grain, 255 - cv2.GaussianBlur(shade, (5, 5), 0), scale=1 / 255)


def _spans(start: int, length: int) -> Iterator[tuple[int, slice, slice]]:
    """Each tile that a run of pixels crosses, with their overlap in the tile and in the run."""
    for index in range(start // TILE_PX, (start + length - 1) // TILE_PX + 1):
        edge = index * TILE_PX
        first, last = max(start, edge), min(start + length, edge + TILE_PX)
        yield index, slice(first - edge, last - edge), slice(first - start, last - start)


def _grain(settings: SimSettings) -> Image:
    coarse = np.random.default_rng(settings.seed).standard_normal((GRAIN_PX // 4,) * 2, np.float32)
    wrapped = np.pad(coarse, 32, "wrap")
    smooth = cv2.GaussianBlur(wrapped, (0, 0), 0.9) + 5 * cv2.GaussianBlur(wrapped, (0, 0), 7)
    grain = cv2.resize(smooth, None, fx=4, fy=4, interpolation=cv2.INTER_CUBIC)[128:-128, 128:-128]
    light = AGAR_GREY * (1 + 0.009 * settings.texture * grain / grain.std())
    return np.asarray(light + 0.5, np.uint8)
