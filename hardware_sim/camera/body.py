"""What the simulated worm looks like."""

import math

import cv2
import numba
import numpy as np
from numpy.typing import NDArray

from drivers.camera import Image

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
        radii_px = np.interp(np.linspace(0, 1, len(midline_px)), *OUTLINE) * self._width_px / 2
        x_px, y_px = midline_px.real.copy(), midline_px.imag.copy()
        centroid_px = complex(*_paint(image, x_px, y_px, radii_px, self._darkness))
        in_view = all(
            (centres - radii_px).min() >= -0.5 and (centres + radii_px).max() <= size - 0.5
            for centres, size in ((x_px, image.shape[1]), (y_px, image.shape[0]))
        )
        return centroid_px, in_view


@numba.njit(cache=True, fastmath=True, nogil=True)  # type: ignore[untyped-decorator]
def _paint(image: Image, xs: Image, ys: Image, radii: Image, darkness: Image) -> tuple[float, float]:
    """Each pixel takes its look from the segment that it lies deepest in."""
    reach = radii.max() + EDGE_PX
    left, top = math.floor(xs.min() - reach), math.floor(ys.min() - reach)
    shape = math.ceil(ys.max() + reach) - top + 1, math.ceil(xs.max() + reach) - left + 1
    depths, shades = np.zeros(shape, np.float32), np.empty(shape, np.float32)
    for i in range(len(xs) - 1):
        x, y, dx, dy = xs[i] - left, ys[i] - top, xs[i + 1] - xs[i], ys[i + 1] - ys[i]
        margin, per_length2 = max(radii[i], radii[i + 1]) + EDGE_PX / 2, 1 / (dx * dx + dy * dy)
        for row in range(int(min(y, y + dy) - margin), int(max(y, y + dy) + margin) + 1):
            for column in range(int(min(x, x + dx) - margin), int(max(x, x + dx) + margin) + 1):
                share = min(max(((column - x) * dx + (row - y) * dy) * per_length2, 0.0), 1.0)
                off_x, off_y = column - x - share * dx, row - y - share * dy
                outer = radii[i] + share * (radii[i + 1] - radii[i]) + EDGE_PX / 2
                distance = math.sqrt(off_x * off_x + off_y * off_y)
                if outer - distance > depths[row, column]:
                    depths[row, column] = outer - distance
                    side = math.copysign(distance / outer, off_x * dy - off_y * dx)
                    along = int((i + share) / (len(xs) - 1) * (ALONG - 1) + 0.5)
                    shades[row, column] = darkness[along, int((side + 1) / 2 * (ACROSS - 1) + 0.5)]
    area = sum_x = sum_y = 0.0
    for row in range(shape[0]):
        for column in range(shape[1]):
            if depths[row, column] > 0:
                cover = min(depths[row, column] / EDGE_PX, 1.0)
                area, sum_x, sum_y = area + cover, sum_x + cover * column, sum_y + cover * row
                if 0 <= row + top < image.shape[0] and 0 <= column + left < image.shape[1]:
                    image[row + top, column + left] *= 1 - cover * shades[row, column]
    return left + sum_x / area, top + sum_y / area
