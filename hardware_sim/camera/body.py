"""What the simulated worm looks like."""

import math
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from drivers.camera import Image
from hardware_sim.camera.compiling import compiled

EDGE_PX = 2.0  # how soft the optics make the outline
ALONG, ACROSS = 192, 17  # the size of the texture

# From the blunt head to the pointed tail, as shares of the length and of the greatest width.
OUTLINE = (
    (0, 0.02, 0.08, 0.2, 0.4, 0.6, 0.75, 0.88, 0.96, 1),
    (0.28, 0.45, 0.66, 0.87, 1, 1, 0.9, 0.6, 0.25, 0.06),
)
DARKNESS = (0, 0.08, 0.17, 0.26, 0.5, 0.8, 0.92, 1), (0.30, 0.34, 0.38, 0.53, 0.56, 0.53, 0.46, 0.34)


class Body:
    def __init__(self, width_px: float, rng: np.random.Generator) -> None:
        self._width_px = width_px
        along, across = np.linspace(0, 1, ALONG)[:, None], np.linspace(-1, 1, ACROSS)
        granules = cv2.GaussianBlur(rng.normal(size=(ALONG, ACROSS)), (0, 0), 0.9)
        gut = np.interp(along, (0.15, 0.25, 0.85, 0.93), (0, 1, 1, 0)) * np.exp(-((across / 0.45) ** 2))
        pharynx = np.interp(along, (0, 0.03, 0.14, 0.18), (0, 1, 1, 0)) * np.exp(-((across / 0.5) ** 2))
        darkness = np.interp(along, *DARKNESS) + 0.05 * gut - 0.07 * pharynx + 0.09 * granules
        self._darkness = darkness.astype(np.float32)

    def draw(self, image: Image, midline_px: NDArray[np.complex128]) -> tuple[complex, bool]:
        """Darken the image. Returns the whole silhouette's centroid, and whether all of it is in view."""
        radii_px = _outline(len(midline_px)) * (self._width_px / 2)
        xy_px = np.array([midline_px.real, midline_px.imag])
        low_px, high_px = (xy_px - radii_px).min(1).tolist(), (xy_px + radii_px).max(1).tolist()
        left, top = (math.floor(px - EDGE_PX) for px in low_px)
        right, bottom = (math.ceil(px + EDGE_PX) for px in high_px)
        depths_px = np.zeros((bottom - top + 1, right - left + 1), np.float32)
        shades = np.empty_like(depths_px)
        _lay_out(xy_px[0] - left, xy_px[1] - top, radii_px + EDGE_PX / 2, self._darkness, depths_px, shades)
        centroid_px = complex(*_darken(image, left, top, depths_px, shades))
        height_px, width_px = image.shape
        in_view = min(low_px) >= -0.5 and high_px[0] <= width_px - 0.5 and high_px[1] <= height_px - 0.5
        return centroid_px, in_view


@cache
def _outline(points: int) -> Image:
    return np.interp(np.linspace(0, 1, points), *OUTLINE)


@compiled
def _lay_out(xs: Image, ys: Image, radii: Image, darkness: Image, depths: Image, shades: Image) -> None:
    """Each pixel takes its shade from the segment that it lies deepest in."""
    last = len(xs) - 1
    for i in range(last):
        x, y, radius = xs[i], ys[i], radii[i]
        dx, dy, growth = xs[i + 1] - x, ys[i + 1] - y, radii[i + 1] - radius
        per_length2 = 1 / (dx * dx + dy * dy)
        left, right = min(x - radius, x + dx - radii[i + 1]), max(x + radius, x + dx + radii[i + 1])
        top, bottom = min(y - radius, y + dy - radii[i + 1]), max(y + radius, y + dy + radii[i + 1])
        # Pixels beside the neighbouring segments are left to those, bar a sliver where the body tapers.
        before, after = max(i - 1, 0), min(i + 2, last)
        back_x, back_y, back_sliver = xs[before] - x, ys[before] - y, 2 * radius * (radius - radii[before])
        on_x, on_y = xs[after] - xs[i + 1], ys[after] - ys[i + 1]
        on_sliver = 2 * radii[i + 1] * (radii[i + 1] - radii[after])
        for row in range(int(top) + 1, int(bottom) + 1):
            for column in range(int(left) + 1, int(right) + 1):
                off_x, off_y = column - x, row - y
                share = (off_x * dx + off_y * dy) * per_length2
                if share < 0 and off_x * back_x + off_y * back_y > back_sliver:
                    continue
                if share > 1 and (off_x - dx) * on_x + (off_y - dy) * on_y > on_sliver:
                    continue
                share = 0.0 if share < 0 else 1.0 if share > 1 else share
                off_x, off_y, outer = off_x - share * dx, off_y - share * dy, radius + share * growth
                distance = math.sqrt(off_x * off_x + off_y * off_y)
                if outer - distance > depths[row, column]:
                    depths[row, column] = outer - distance
                    side = math.copysign(distance / outer, off_x * dy - off_y * dx)
                    along = int((i + share) / last * (ALONG - 1) + 0.5)
                    shades[row, column] = darkness[along, int((side + 1) / 2 * (ACROSS - 1) + 0.5)]


@compiled
def _darken(image: Image, left: int, top: int, depths: Image, shades: Image) -> tuple[float, float]:
    """Returns the centroid, which counts what is outside the image too."""
    area = sum_x = sum_y = 0.0
    for row in range(depths.shape[0]):
        for column in range(depths.shape[1]):
            depth = depths[row, column]
            if depth > 0:
                cover = 1.0 if depth > EDGE_PX else depth / EDGE_PX
                x, y = left + column, top + row
                area, sum_x, sum_y = area + cover, sum_x + cover * x, sum_y + cover * y
                if 0 <= y < image.shape[0] and 0 <= x < image.shape[1]:
                    image[y, x] *= 1 - cover * shades[row, column]
    return sum_x / area, sum_y / area
