"""Tell when another animal touches the one being followed, and which of the two is which."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from drivers.camera import Image
from tracker.finding import segment
from tracker.finding.body import Body
from tracker.finding.found import Box, Patch, Point
from tracker.finding.outline import SAME_SIZE, outline_of
from tracker.finding.shape import pieces

# Of the usual size: what shows a second animal, and what shows that it has not yet gone. The first is more
# than uncoiling, a track or a few eggs add.
CONTACT_AREAS, PARTED_AREAS = 1.4, 1.12
CONTACT_LENGTHS, PARTED_LENGTHS = 1.18, 1.1
CONTACT_STRONG_AREAS = 1.1  # a deep track adds length, but less than this
MAGNIFIED, IN_STEP = 1.08, 0.85  # the second is the width's growth against the length's
# A mark costs 1 if it differs as much as bending makes it. A coil can change it far more, hence the limit.
UNLIKE, MOVE_COST = 3, 4  # the second is for a move of one body length
SHIFT_COST = 0.7  # the share of its overlap that a fit loses by lying a body's span from the last place


class Build(NamedTuple):
    """A body's sizes. Those of its strong parts do not grow with blur, a track, or a pale head."""

    length_px: float
    strong_length_px: float
    strong_area_px: float


def build_of(body: Body) -> Build:
    strong = segment.above(body.view.contrast.pixels[body.place.slices], segment.STRONG_SHARE * body.contrast)
    parts, scale = pieces(strong & body.mask.pixels), body.mask.scale
    perimeter_px, area_px = sum(part.perimeter_px for part in parts), sum(part.area_px for part in parts)
    return Build(body.length_px, max(perimeter_px / 2, 1) * scale, max(area_px, 1) * scale**2)


def is_company(body: Body, usual_area_px: float, usual: Build | None, was_company: bool) -> bool:
    """Whether it is more than one animal. A small one adds little to the area, but much to the length."""
    areas, lengths = (PARTED_AREAS, PARTED_LENGTHS) if was_company else (CONTACT_AREAS, CONTACT_LENGTHS)
    is_large = body.area_px > areas * usual_area_px
    if usual is None:
        return is_large
    is_long = body.length_px > lengths * usual.length_px
    if not (is_large or is_long):
        return False
    _, strong_length_px, strong_area_px = build_of(body)
    if not was_company and strong_area_px < CONTACT_STRONG_AREAS * usual.strong_area_px:
        return False
    if is_large and (is_long or strong_area_px > lengths * usual.strong_area_px):
        return True
    return is_long and strong_length_px > lengths * usual.strong_length_px


def is_magnified(body: Body, usual: Build) -> bool:
    """Whether it has grown as much in width as in length. An animal that arrives adds mostly length."""
    _, strong_length_px, strong_area_px = build_of(body)
    lengths = strong_length_px / usual.strong_length_px
    widths = strong_area_px / usual.strong_area_px / lengths
    is_longer = lengths > MAGNIFIED or body.cut_px > 0  # unlike two that lie side by side
    return is_longer and widths > max(MAGNIFIED, IN_STEP * lengths)


class Marks(NamedTuple):
    """What tells one animal from another of the same kind."""

    area_px: float
    tone: float


def marks_of(frame: Image, body: Body, cover: Patch) -> Marks:
    _, area_px = cover.centroid_and_area()
    if not body.view.bright:
        return Marks(area_px, body.contrast)
    # A bright body's contrast is a share of the brightest in view, which another animal changes.
    grey = cv2.mean(frame[body.box.slices], segment.above(body.mask.filling(body.box), 127))[0]
    return Marks(area_px, max(grey, 1))


def likeliest(frame: Image, bodies: Sequence[Body], known: Marks, last_px: Point) -> Body:
    """The one with the known marks. Of those that have them, the nearest to the animal's last place."""

    def misfit(body: Body) -> float:
        cover = outline_of(body).cover
        marks = zip(marks_of(frame, body, cover), known, strict=True)
        unlike = sum(min(abs(math.log(new / old)) / SAME_SIZE, UNLIKE) ** 2 for new, old in marks)
        return unlike + MOVE_COST * math.dist(cover.centroid_and_area()[0], last_px) / body.length_px

    return min(bodies, key=misfit)


def own_part(both: Patch, before: Patch, area_px: float) -> Patch:
    """The given area of `both` that lies nearest to the animal's last shape, placed where it fits best."""
    rows, columns = both.pixels.shape
    step_x, step_y = both.step_px
    width, height = max(round(before.box.width / step_x), 1), max(round(before.box.height / step_y), 1)
    shape = cv2.resize(before.pixels, (width, height))
    canvas = cv2.copyMakeBorder(both.pixels, height, height, width, width, cv2.BORDER_CONSTANT)

    overlap = cv2.matchTemplate(canvas, shape, cv2.TM_CCORR)
    y, x = np.indices(overlap.shape)
    last_x, last_y = (
        width + (before.box.x - both.box.x) / step_x,
        height + (before.box.y - both.box.y) / step_y,
    )
    shifts = np.minimum(np.hypot(x - last_x, y - last_y) / max(width, height), 1)
    top, left = np.unravel_index(np.argmax(overlap * (1 - SHIFT_COST * shifts)), overlap.shape)

    elsewhere = np.full_like(canvas, 255)
    elsewhere[top : top + height, left : left + width] = ~segment.above(shape, int(shape.max()) // 2)
    distance = cv2.distanceTransform(elsewhere, cv2.DIST_L2, 3)[Box(width, height, columns, rows).slices]
    rings = np.ceil(distance * 2).astype(int)  # half a pixel wide
    held_px = np.bincount(rings.ravel(), both.pixels.ravel()).cumsum() / 255 * both.scale**2
    own = np.where(rings <= np.searchsorted(held_px, area_px), both.pixels, np.uint8(0))
    place = Box(*cv2.boundingRect(own))
    return Patch(own[place.slices], both.box_in_frame(*place))
