"""Look through the whole frame, at every scale and in both polarities."""

import math
from collections.abc import Iterator

import cv2

from drivers.camera import Image
from tracker.finding import judge, segment
from tracker.finding.body import Body, Guess, measure
from tracker.finding.found import Box, Patch
from tracker.finding.lighting import even_out, shrink

LEVEL_WIDTH_PX = 4
MOST_MEASURED = 8


def search(frame: Image) -> list[Body]:
    guesses = [g for level in _pyramid(frame) for bright in (False, True) for g in _guesses(level, bright)]
    guesses.sort(key=lambda g: -g.contrast * judge.slenderness(g.area_px / g.width_px, g.width_px))
    bodies = (measure(frame, guess) for guess in guesses[:MOST_MEASURED])
    return [body for body in bodies if body]


def _pyramid(frame: Image) -> Iterator[Patch]:
    level = shrink(frame, Box.of_frame(frame.shape), 1)
    while True:
        yield level
        if max(level.pixels.shape) < 12 * LEVEL_WIDTH_PX or min(level.pixels.shape) < 4 * LEVEL_WIDTH_PX:
            return
        level = Patch(shrink(level.pixels, Box.of_frame(level.pixels.shape), 2).pixels, level.box)


def _guesses(level: Patch, bright: bool) -> Iterator[Guess]:
    contrast = even_out(cv2.GaussianBlur(level.pixels, (3, 3), 0), LEVEL_WIDTH_PX, bright)
    sample = contrast[::3, ::3]
    limit = 256.0
    for _ in range(4):
        limit = segment.background_limit(sample, limit + 1)
    mask = segment.foreground(contrast, max(limit, 10), 4 * LEVEL_WIDTH_PX)
    scale = math.sqrt(math.prod(level.step_px))
    for outline in segment.outlines(mask, 24):
        rectangle = Box(*cv2.boundingRect(outline))
        piece = segment.piece(mask[rectangle.slices], outline - rectangle[:2])
        area = cv2.countNonZero(piece)
        contours, _ = cv2.findContours(piece, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
        length, width = segment.ribbon(area, 0.95 * sum(cv2.arcLength(c, True) for c in contours) + math.pi)
        if length > 3 * width and width < 2 * LEVEL_WIDTH_PX and (width > 2.5 or scale == 1):
            mean, deviation = cv2.meanStdDev(contrast[rectangle.slices], mask=piece)
            yield Guess(
                level.box_in_frame(*rectangle),
                bright,
                width * scale,
                area * scale**2,
                mean.item() + deviation.item(),
            )
