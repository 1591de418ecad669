"""The size, place and contrast of one segmented object."""

from typing import NamedTuple

import cv2
import numpy as np

from tracker.finding import segment
from tracker.finding.found import Box, Bytes, Patch, Point, paste
from tracker.finding.lighting import View
from tracker.finding.shape import Piece, ribbon


class Guess(NamedTuple):
    """Where an object is thought to be, and how it looks."""

    box: Box
    bright: bool
    width_px: float
    area_px: float
    contrast: float
    relief: bool = False  # it is redrawn as a dark body before it is looked at
    strict: bool = False  # leave out what is pale or broad, which parts a body from a track or a shadow


class Body(NamedTuple):
    """Sizes are in the frame's pixels."""

    view: View
    place: Box  # of the mask, in the view
    mask: Patch
    area_px: float
    length_px: float
    width_px: float  # the mean along the body
    contrast: float  # of its stronger parts, 0 to 255
    cut_px: float  # how much of the frame's edge it covers

    @property
    def box(self) -> Box:
        return self.mask.box

    @property
    def guess(self) -> Guess:
        return Guess(self.box, self.view.bright, self.width_px, self.area_px, self.contrast, self.view.relief)

    @property
    def exit(self) -> Box:
        """Round its pixels on the frame's edge."""
        return self.mask.box_in_frame(*cv2.boundingRect(_on_edge(self.mask, self.view.frame_shape)))

    def mask_in(self, place: Box) -> Bytes:
        """The mask on a larger part of the view."""
        return paste(self.mask.pixels, self.place, place)

    def distance_px(self, point_px: Point) -> float:
        """From the point to its nearest pixel."""
        rows, columns = np.nonzero(self.mask.pixels)
        step_x, step_y = self.mask.step_px
        x, y = self.mask.point_in_frame(0, 0)
        return float(np.hypot(x + step_x * columns - point_px[0], y + step_y * rows - point_px[1]).min())


def body_of(view: View, mask: Bytes, piece: Piece) -> Body:
    """Measure one piece of a mask of the view."""
    return _measured(view, piece.box, piece.cut_from(mask), piece.perimeter_px)


def joined(*parts: Body) -> Body:
    """Parts from one view, as one body."""
    view = parts[0].view
    mask = np.bitwise_or.reduce([part.mask_in(Box.of_frame(view.grey.shape)) for part in parts])
    place = Box(*cv2.boundingRect(mask))
    perimeter_px = sum(2 * (part.length_px + part.width_px) for part in parts) / view.contrast.scale
    return _measured(view, place, mask[place.slices], perimeter_px)


def _measured(view: View, place: Box, pixels: Bytes, perimeter_px: float) -> Body:
    mask = Patch(pixels, view.contrast.box_in_frame(*place))
    scale = view.contrast.scale
    area_px = cv2.countNonZero(pixels) * scale**2
    length_px, width_px = ribbon(area_px, perimeter_px * scale)
    contrast = max(sum(segment.statistics(view.contrast.pixels[place.slices], pixels)), 1)
    shape = view.frame_shape
    cut_px = cv2.countNonZero(_on_edge(mask, shape)) * scale if mask.box.touches_edge(shape) else 0
    return Body(view, place, mask, area_px, length_px, width_px, contrast, cut_px)


def _on_edge(mask: Patch, shape: tuple[int, ...]) -> Bytes:
    """The mask with only its pixels that lie on the edge of a frame of this shape."""
    x, y, width, height = mask.box
    rows, columns = mask.pixels.shape
    edge = mask.pixels.copy()
    edge[int(y == 0) : rows - (y + height == shape[0]), int(x == 0) : columns - (x + width == shape[1])] = 0
    return edge
