"""Look through the whole frame, at every scale and in both polarities."""

import math
from collections.abc import Iterator

import cv2

from drivers.camera import Image
from tracker.finding import judge, segment
from tracker.finding.body import Body, body_of
from tracker.finding.found import Box, Patch, Point
from tracker.finding.lighting import View, shrink, view_of
from tracker.finding.shape import pieces, ribbon
from tracker.finding.window import look_near

LEVEL_WIDTH_PX = 4
FAINTEST = 10
MOST_LOOKS = 8


def search(frame: Image, near_px: Point, finest_step_px: int = 1) -> list[Body]:
    leads = [
        lead
        for level in _pyramid(frame, finest_step_px)
        for bright in (False, True)
        for lead in _leads(view_of(level, LEVEL_WIDTH_PX, bright, frame.shape))
    ]
    size_px = max(frame.shape)
    leads.sort(key=lambda lead: -lead[0] / (1 + 4 * math.dist(lead[1].box.middle_px, near_px) / size_px))
    bodies = (_settled(frame, body) for _, body in leads[:MOST_LOOKS])
    return [body for body in bodies if body]


def _settled(frame: Image, lead: Body) -> Body | None:
    for _ in range(3):
        body = look_near(frame, lead.guess)
        if body is None or (
            0.8 < body.area_px / lead.area_px < 1.25 and 0.8 < body.contrast / lead.contrast < 1.25
        ):
            break
        lead = body
    return body


def _pyramid(frame: Image, step_px: int) -> Iterator[Patch]:
    level = shrink(frame, Box.of_frame(frame.shape), step_px)
    while True:
        yield level
        if max(level.pixels.shape) < 10 * LEVEL_WIDTH_PX or min(level.pixels.shape) < 3 * LEVEL_WIDTH_PX:
            return
        level = Patch(shrink(level.pixels, Box.of_frame(level.pixels.shape), 2).pixels, level.box)


def _leads(view: View) -> Iterator[tuple[float, Body]]:
    mask = segment.candidates(view.contrast.pixels, view.width_px)
    scale = view.contrast.scale
    for piece in pieces(mask, 6 * view.width_px):
        length, width = ribbon(piece.area_px, piece.perimeter_px)
        slender = judge.ramp(length / width, 2, 8) * judge.ramp(length / width, 120, 30)
        if slender and width < 2 * view.width_px and (width > 2.2 or scale == 1):
            body = body_of(view, mask, piece)
            around = mask[piece.box.grown(2 * view.width_px, mask.shape).slices]
            alone = piece.area_px / cv2.countNonZero(around)
            yield slender * alone * body.contrast * math.sqrt(body.length_px), body
