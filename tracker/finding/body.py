"""Measure the object that a guess points at."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from cv2.typing import MatLike

from drivers.camera import Image
from tracker.finding import segment
from tracker.finding.found import Box, Bytes, Patch, Point
from tracker.finding.lighting import even_out, odd, shrink, square

WORKING_WIDTH_PX = 5  # the frame is shrunk until the body is about this wide
WINDOW_MARGIN_WIDTHS = 2.5
WINDOW_TRIES = 4


class Guess(NamedTuple):
    """Where an object is thought to be, and how it looks."""

    box: Box
    bright: bool
    width_px: float
    area_px: float
    contrast: float  # 0 to 255


@dataclass(frozen=True, slots=True)
class Body:
    mask: Patch
    centroid_px: Point
    bright: bool
    area_px: float
    length_px: float
    width_px: float  # the mean along the body
    contrast: float
    clutter: float  # mean + 3σ of the contrast around it
    cut_px: float  # length of the frame's edge that it covers

    @property
    def guess(self) -> Guess:
        return Guess(self.mask.box, self.bright, self.width_px, self.area_px, self.contrast)


def step_for(width_px: float) -> int:
    return max(round(width_px / WORKING_WIDTH_PX), 1)


def measure(frame: Image, guess: Guess) -> Body | None:
    """The object most like the guess, in a window that grows until it holds all of it."""
    margin_px = WINDOW_MARGIN_WIDTHS * guess.width_px + 4
    window = guess.box.grown(margin_px, frame.shape)
    for _ in range(WINDOW_TRIES):
        body = _measure_in(frame, window, guess)
        if body is None or _holds(window, body.mask.box.grown(guess.width_px, frame.shape)):
            return body
        margin_px *= 2
        window = body.mask.box.grown(margin_px, frame.shape)
    return None  # it goes on and on: a track or an edge


def _holds(outer: Box, inner: Box) -> bool:
    return (
        0 <= inner.x - outer.x <= outer.width - inner.width
        and 0 <= inner.y - outer.y <= outer.height - inner.height
    )


def _measure_in(frame: Image, window: Box, guess: Guess) -> Body | None:
    step_px = step_for(guess.width_px)
    width_px = guess.width_px / step_px
    pixels = shrink(frame, window, step_px).pixels
    if width_px < WORKING_WIDTH_PX * 2 and step_px == 1:
        pixels = cv2.GaussianBlur(pixels, (3, 3), 0.6)
    view = Patch(even_out(pixels, width_px, guess.bright), window)
    contrast = view.pixels
    limit = segment.background_limit(contrast, 0.6 * guess.contrast)
    mask = segment.foreground(contrast, max(limit, segment.PALEST_SHARE * guess.contrast), width_px)
    outlines = segment.outlines(mask, 3 * width_px)
    if not outlines:
        return None
    outline = outlines[0] if len(outlines) == 1 else min(outlines, key=lambda o: _unlikeness(o, view, guess))
    mask = segment.piece(mask, outline)
    rectangle = Box(*cv2.boundingRect(outline))
    small = mask[rectangle.slices]
    box = view.box_in_frame(*rectangle)
    scale = math.sqrt(math.prod(view.step_px))
    moments = cv2.moments(small, binaryImage=True)
    area = moments["m00"]
    contours, _ = cv2.findContours(small, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    length, width = segment.ribbon(area, 0.95 * sum(cv2.arcLength(c, True) for c in contours) + math.pi)
    mean, deviation = cv2.meanStdDev(contrast, mask=mask)
    around = cv2.subtract(
        cv2.dilate(mask, square(odd(8 * width_px))), cv2.dilate(mask, square(odd(width_px)))
    )
    near, spread = cv2.meanStdDev(contrast, mask=around)
    body = Patch(small, box)
    return Body(
        body,
        body.point_in_frame(moments["m10"] / area, moments["m01"] / area),
        guess.bright,
        area * scale**2,
        length * scale,
        width * scale,
        mean.item() + deviation.item(),
        near.item() + segment.SIGMAS * spread.item(),
        _cut(small, box, frame.shape) * scale,
    )


def _unlikeness(outline: MatLike, view: Patch, guess: Guess) -> float:
    area_px = (cv2.contourArea(outline) + len(outline) / 2) * math.prod(view.step_px)
    box = view.box_in_frame(*cv2.boundingRect(outline))
    moved = math.dist(box.middle_px, guess.box.middle_px) / max(guess.box.width, guess.box.height)
    return abs(math.log(area_px / guess.area_px)) + moved


def _cut(mask: Bytes, box: Box, shape: tuple[int, ...]) -> int:
    if not box.touches_edge(shape):
        return 0
    sides = (
        (mask[0], box.y == 0),
        (mask[:, 0], box.x == 0),
        (mask[-1], box.y + box.height == shape[0]),
        (mask[:, -1], box.x + box.width == shape[1]),
    )
    return sum(int(np.count_nonzero(side)) for side, on_edge in sides if on_edge)
