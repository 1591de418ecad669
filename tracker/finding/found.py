"""What the finder reports about one frame."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple, cast

import cv2
import numpy as np
from numpy.typing import NDArray

type Point = tuple[float, float]  # x, y; the middle of the top-left pixel is 0, 0
type Bytes = NDArray[np.uint8]


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @classmethod
    def of_frame(cls, shape: tuple[int, ...]) -> Box:
        return cls(0, 0, shape[1], shape[0])

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.y, self.y + self.height), slice(self.x, self.x + self.width)

    @property
    def middle_px(self) -> Point:
        return self.x + (self.width - 1) / 2, self.y + (self.height - 1) / 2

    def grown(self, margin_px: float, shape: tuple[int, ...]) -> Box:
        """With a margin all round, as far as a frame of this shape allows."""
        return self.grown_by(margin_px, margin_px, shape)

    def grown_by(self, x_px: float, y_px: float, shape: tuple[int, ...]) -> Box:
        across, down = round(x_px), round(y_px)
        x, y, width, height = self
        left, top = max(x - across, 0), max(y - down, 0)
        return Box(
            left, top, min(x + width + across, shape[1]) - left, min(y + height + down, shape[0]) - top
        )

    def rounded(self, step_x: int, step_y: int, shape: tuple[int, ...]) -> Box:
        """Enlarged to sides that the steps divide, as far as a frame of this shape allows."""
        width = min(self.width + -self.width % step_x, shape[1])
        height = min(self.height + -self.height % step_y, shape[0])
        x = min(max(self.x - (width - self.width) // 2, 0), shape[1] - width)
        return Box(x, min(self.y, shape[0] - height), width, height)

    def holds(self, inner: Box, margin_px: float = 0) -> bool:
        return (
            margin_px <= inner.x - self.x <= self.width - inner.width - margin_px
            and margin_px <= inner.y - self.y <= self.height - inner.height - margin_px
        )

    def joined(self, other: Box) -> Box:
        """The smallest box that holds both."""
        left, top = min(self.x, other.x), min(self.y, other.y)
        right = max(self.x + self.width, other.x + other.width)
        bottom = max(self.y + self.height, other.y + other.height)
        return Box(left, top, right - left, bottom - top)

    def touches_edge(self, shape: tuple[int, ...]) -> bool:
        return 0 in (self.x, self.y, shape[1] - self.x - self.width, shape[0] - self.y - self.height)


def paste(pixels: Bytes, box: Box, outer: Box) -> Bytes:
    """An image of `outer` that holds these pixels at `box`, and 0 elsewhere."""
    image = np.zeros((outer.height, outer.width), np.uint8)
    image[Box(box.x - outer.x, box.y - outer.y, box.width, box.height).slices] = pixels
    return image


class Patch(NamedTuple):
    """A part of the frame, at the same or a lower resolution."""

    pixels: Bytes
    box: Box  # what it covers in the frame

    @property
    def step_px(self) -> tuple[float, float]:
        """Frame pixels to one of its own, in x and y."""
        return self.box.width / self.pixels.shape[1], self.box.height / self.pixels.shape[0]

    @property
    def scale(self) -> float:
        """The mean of the two steps, which differ only by rounding."""
        return math.sqrt(self.box.width * self.box.height / self.pixels.size)

    def point_in_frame(self, x: float, y: float) -> Point:
        step_x, step_y = self.step_px
        return self.box.x + (x + 0.5) * step_x - 0.5, self.box.y + (y + 0.5) * step_y - 0.5

    def filling(self, outer: Box) -> Bytes:
        """At the frame's resolution, in an image of a box that holds it."""
        return paste(cast(Bytes, cv2.resize(self.pixels, self.box[2:])), self.box, outer)

    def centroid_and_area(self) -> tuple[Point, float]:
        """In the frame, with 255 as a whole pixel."""
        moments = cv2.moments(self.pixels)
        total = moments["m00"]
        centroid_px = self.point_in_frame(moments["m10"] / total, moments["m01"] / total)
        return centroid_px, total / 255 * self.scale**2

    def box_in_frame(self, x: int, y: int, width: int, height: int) -> Box:
        step_x, step_y = self.step_px
        left, top = round(x * step_x), round(y * step_y)
        right, bottom = round((x + width) * step_x), round((y + height) * step_y)
        return Box(self.box.x + left, self.box.y + top, right - left, bottom - top)


@dataclass(frozen=True, slots=True)
class Found:
    box: Box  # the crop, inside the frame
    centroid_px: Point
    area_px: float
    touches_edge: bool
    touches_other: bool = False  # another animal
    body: Patch | None = field(default=None, compare=False, repr=False)  # how much of each pixel is worm

    def mask(self) -> NDArray[np.bool_]:
        """Which pixels of the crop are worm."""
        if self.body is None:
            return np.zeros((self.box.height, self.box.width), bool)
        return self.body.filling(self.box) > 127

    def outlines_px(self) -> list[NDArray[np.int32]]:
        """Closed rows of x, y in the frame: the body's outline, and that of each hole in a coil."""
        contours, _ = cv2.findContours(
            self.mask().view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE, offset=self.box[:2]
        )
        return [np.asarray(contour, np.int32).reshape(-1, 2) for contour in contours]
