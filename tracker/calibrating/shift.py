"""How far the plate's texture has moved between two frames."""

import math
from functools import cache, cached_property

import cv2
import numpy as np

from drivers.camera import Image
from drivers.geometry import Vector
from tracker.finding.found import Box

WORKING_SIDE_PX = 400  # large frames are shrunk until their shorter side is at most twice this
REACH = 0.4  # the largest shift that can be measured, as a share of the shorter side
PEAK_RADIUS_PX = 3  # at half size
WEAKEST_MATCH = 0.08
RIVAL_SHARE = 0.7
BLOCK_PX = 24


class View:
    """The texture in one frame: fine detail at even contrast, so that lighting counts for nothing."""

    def __init__(self, image: Image, without: Box | None = None, side_px: int = WORKING_SIDE_PX) -> None:
        self._shrink = max(min(image.shape) // side_px, 1)
        grey = _shrunk(image.astype(np.float32), self._shrink)
        detail = cv2.GaussianBlur(grey, (0, 0), 1.4) - cv2.blur(grey, (13, 13))
        energy = cv2.blur(detail * detail, (21, 21))
        self._usual_energy = 10 * _typical(energy) + 0.01
        self._fine: Image = detail / np.sqrt(energy + self._usual_energy)
        if without:
            x, y, width, height = (px // self._shrink for px in without)
            self._fine[y : y + height, x : x + width] = 0
        self.saw_rivals = False

    def shift_px(self, later: View) -> Vector | None:
        """None where there is no single clear match."""
        rough_px = self._match(later)
        return rough_px and _refined(self._fine, later._fine, rough_px * 2) * self._shrink

    def agreement(self, later: View, shift_px: Vector) -> float:
        """The textures' covariance at one shift, in grey levels squared. Far quicker than a search."""
        dx, dy = (round(px / self._shrink) for px in shift_px)
        height, width = self._fine.shape
        before = self._fine[max(-dy, 0) : height - max(dy, 0), max(-dx, 0) : width - max(dx, 0)]
        after = later._fine[max(dy, 0) : height - max(-dy, 0), max(dx, 0) : width - max(-dx, 0)]
        return float((before * after).mean()) * math.sqrt(self._usual_energy * later._usual_energy)

    @cached_property
    def _coarse(self) -> Image:
        return _shrunk(self._fine, 2)

    @cached_property
    def _spectrum(self) -> Image:
        """Of the coarse texture at unit contrast, with room for any shift within reach."""
        height, width = shape = self._coarse.shape
        padded = np.zeros([cv2.getOptimalDFTSize(size + _reach(shape)) for size in shape], np.float32)
        padded[:height, :width] = self._coarse / (self._coarse.std() + 1e-3)
        return cv2.dft(padded, nonzeroRows=height)

    def _match(self, later: View) -> Vector | None:
        """Dust on the sensor matches itself in place, so shifts near zero are left out."""
        reach = _reach(self._coarse.shape)
        product = cv2.mulSpectrums(later._spectrum, self._spectrum, 0, conjB=True)
        sums = cv2.idft(product, flags=cv2.DFT_SCALE | cv2.DFT_REAL_OUTPUT)
        shifts = np.arange(-reach, reach + 1)
        overlaps = np.outer(*((size - abs(shifts)).astype(np.float32) for size in self._coarse.shape))
        scores = sums[shifts].take(shifts, axis=1) / overlaps
        others = cv2.circle(scores.copy(), (reach, reach), PEAK_RADIUS_PX, -1, cv2.FILLED)
        _, best, _, (column, row) = cv2.minMaxLoc(others)
        around = scores[row - 1 : row + 2, column - 1 : column + 2]
        if best < WEAKEST_MATCH or around.shape != (3, 3) or around.max() > best:
            return None
        if cv2.circle(others, (column, row), PEAK_RADIUS_PX, -1, cv2.FILLED).max() > RIVAL_SHARE * best:
            self.saw_rivals |= best > 4 * WEAKEST_MATCH
            return None
        return Vector(column - reach + _vertex(around[1]), row - reach + _vertex(around[:, 1]))


def _refined(earlier: Image, later: Image, rough_px: Vector) -> Vector:
    """Finds the peak at full size, using only the blocks that moved with the plate: not a crawling worm."""
    dx, dy = round(rough_px.x), round(rough_px.y)
    border = 2 + 7  # room to try the neighbouring shifts, and for the filters' own edge
    left, top = max(-dx, 0) + border, max(-dy, 0) + border
    height, width = (
        (size - abs(shift) - 2 * border) for size, shift in zip(earlier.shape, (dy, dx), strict=True)
    )
    before = earlier[top : top + height, left : left + width]
    around = later[top + dy - 2 : top + dy + height + 2, left + dx - 2 : left + dx + width + 2]
    misfit = cv2.blur(np.square(before - around[2:-2, 2:-2]), (BLOCK_PX, BLOCK_PX))
    # Where specks are sparse the usual misfit is that of empty background, which no speck would meet.
    allowed = np.maximum(4 * _typical(misfit), 0.25 * cv2.blur(before * before, (BLOCK_PX, BLOCK_PX)))
    is_still = cv2.erode((misfit <= allowed).view(np.uint8), np.ones((9, 9)))

    @cache
    def misfit_at(y: int, x: int) -> float:
        return cv2.norm(before, around[y : y + height, x : x + width], cv2.NORM_L2SQR, is_still)

    def misfits_from(row: int, column: int) -> Image:
        return np.array([[misfit_at(row + y, column + x) for x in range(3)] for y in range(3)])

    row, column = divmod(int(misfits_from(1, 1).argmin()), 3)
    near = misfits_from(row, column)
    slope = np.array([near[1, 2] - near[1, 0], near[2, 1] - near[0, 1]]) / 2
    twist = (near[2, 2] - near[2, 0] - near[0, 2] + near[0, 0]) / 4
    bend = [
        [near[1, 2] - 2 * near[1, 1] + near[1, 0], twist],
        [twist, near[2, 1] - 2 * near[1, 1] + near[0, 1]],
    ]
    fraction = np.linalg.lstsq(bend, -slope)[0].clip(-1, 1)
    return Vector(dx + column - 1, dy + row - 1) + Vector(*fraction.tolist())


def _reach(shape: tuple[int, ...]) -> int:
    return math.ceil(REACH * min(shape))


def _typical(smooth: Image) -> float:
    """The median of a sample."""
    sample = smooth[::8, ::8].flatten()
    sample.partition(sample.size // 2)
    return abs(float(sample[sample.size // 2]))


def _shrunk(image: Image, factor: int) -> Image:
    return cv2.resize(image, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)


def _vertex(scores: Image) -> float:
    """Where the parabola through three neighbouring scores peaks."""
    before, at, after = scores.tolist()
    return float((after - before) / (2 * (2 * at - before - after) or 1))
