"""How much of each pixel a body covers, which places it far more finely than its mask does."""

import cmath
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple, cast

import cv2
import numpy as np
from cv2.typing import MatLike

from tracker.finding import segment
from tracker.finding.body import Body
from tracker.finding.found import Box, Bytes, Patch
from tracker.finding.lighting import depth_of

# Of the greatest depth nearby: a pixel is bare below the first, and covered above the second. They lie
# round a half, so a pale head weighs as much as a dark gut, and the wall of a track weighs nothing.
BARE_SHARE, COVERED_SHARE = 0.39, 0.61
AGAR_SHARE = 0.2  # of the body's depth; what is paler is agar, where there is no mask to say so
DUST_SQUARE_WIDTHS, SPECK_SQUARE_WIDTHS = 0.15, 0.7  # an egg lies between
NOTCH_RAD = 0.6  # an outline turns inward more sharply than this only where two things meet
ROUGHNESS_PX = 1.2  # of an outline that has no corner
EGG_PERIMETERS = 1.015  # an egg adds more than this
SAME_SIZE = 0.08  # the share by which bending changes a body's area or perimeter


class Outline(NamedTuple):
    cover: Patch  # 0 to 255
    area_px: float
    perimeter_px: float
    width_px: float
    depth: float  # of its stronger parts, in grey levels
    has_eggs: bool


def outline_of(body: Body) -> Outline:
    """Without the eggs and dust that lie so near that they have run into its mask."""
    view = body.view
    place = body.place.grown(2, view.grey.shape)
    grey, agar, mask = view.grey[place.slices], view.agar[place.slices], body.mask_in(place)
    zoom = len(view.detail) // len(view.grey)
    detail = view.detail[Box(*(zoom * side for side in place)).slices]
    pixels = _cover(detail, grey, agar, view.bright, 0) & _doubled(segment.near(mask, 1), detail)
    cover = Patch(pixels if pixels.any() else mask, view.contrast.box_in_frame(*place))
    contours = _contours(cover.pixels)
    speck_px = SPECK_SQUARE_WIDTHS * (body.width_px / cover.scale) ** 2
    kept = 1 + sum(cv2.contourArea(contour) > speck_px for contour in contours[1:])
    depth = max(sum(segment.statistics(depth_of(grey, agar, view.bright), mask)), 1)
    sizes_px = _sizes_px(contours[:kept], cover.scale)
    eggs = list(_eggs(contours[0], body.width_px / cover.scale))
    return Outline(
        _cut(cover, contours[:kept], contours[kept:] + eggs), *sizes_px, body.width_px, depth, bool(eggs)
    )


def cover_like(known: Outline, detail: Bytes, grey: Patch, agar: Bytes, bright: bool) -> Patch | None:
    """That of the largest object, if it has the known one's sizes, and nothing else could belong to it."""
    cover = Patch(_cover(detail, grey.pixels, agar, bright, round(AGAR_SHARE * known.depth)), grey.box)
    if not (contours := _contours(cover.pixels)):
        return None
    scale = cover.scale
    area_px, perimeter_px = _sizes_px(contours[:1], scale)
    change = max(abs(area_px / known.area_px - 1), abs(perimeter_px / known.perimeter_px - 1))
    width_px = known.width_px / scale
    if change >= SAME_SIZE or not _lies_clear(contours, width_px):
        return None
    may_have_eggs = known.has_eggs or perimeter_px > EGG_PERIMETERS * known.perimeter_px  # looking is slow
    eggs = list(_eggs(contours[0], width_px)) if may_have_eggs else []
    return _cut(cover, contours[:1], contours[1:] + eggs)


def _lies_clear(contours: list[MatLike], width_px: float) -> bool:
    """Whether none of the others could be a pale part of the first, or be taken for it."""
    for other in contours[1:]:
        if (area_px := cv2.contourArea(other)) < DUST_SQUARE_WIDTHS * width_px**2:
            break
        middle, radius_px = cv2.minEnclosingCircle(other)
        gap_px = -cv2.pointPolygonTest(contours[0], middle, measureDist=True) - radius_px
        if gap_px < width_px / 2 or 2 * area_px > cv2.contourArea(contours[0]):
            return False
    return True


def _cover(detail: Bytes, grey: Bytes, agar: Bytes, bright: bool, agar_depth: int) -> Bytes:
    # What lies further off counts half, or an egg would make a pale head beside it seem bare.
    beside = segment.near(depth_of(grey, agar, bright), 1)
    deepest = cast(Bytes, cv2.addWeighted(beside, 0.5, segment.near(beside, 1), 0.5, 0))
    bare_depth = cv2.LUT(deepest, _bare_depths(agar_depth))
    bare = cast(Bytes, (cv2.add if bright else cv2.subtract)(agar, bare_depth))
    beyond = depth_of(detail, _doubled(bare, detail), bright)
    return cast(
        Bytes, cv2.divide(beyond, _doubled(deepest, detail), scale=255 / (COVERED_SHARE - BARE_SHARE))
    )


@cache
def _bare_depths(agar_depth: int) -> Bytes:
    """For each greatest depth nearby."""
    return np.asarray(np.maximum(np.rint(BARE_SHARE * np.arange(256)), agar_depth), np.uint8)


def _doubled(pixels: Bytes, detail: Bytes) -> Bytes:
    """At the detail's size, in half the time that `resize` takes."""
    if pixels.shape == detail.shape:
        return pixels
    return cast(Bytes, cv2.merge((pixels, pixels)).reshape(len(pixels), -1).repeat(2, axis=0))


def _contours(cover: Bytes) -> list[MatLike]:
    """Round each piece, the largest first."""
    contours, _ = cv2.findContours(cover, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return sorted(contours, key=cv2.contourArea, reverse=True)


def _sizes_px(contours: Sequence[MatLike], scale: float) -> tuple[float, float]:
    """The area within them and their length. They run half a pixel inside the true edge."""
    path = sum(cv2.arcLength(contour, True) for contour in contours) + 4
    return (sum(map(cv2.contourArea, contours)) + path / 2) * scale**2, path * scale


def _cut(cover: Patch, kept: list[MatLike], others: list[MatLike]) -> Patch:
    """In the box of the pieces that are kept, with the others rubbed out."""
    if others:
        cv2.fillPoly(cover.pixels, others, (0,))
    place = Box(*cv2.boundingRect(kept[0] if len(kept) == 1 else np.concatenate(kept)))
    return Patch(cover.pixels[place.slices], cover.box_in_frame(*place))


def _eggs(contour: MatLike, width_px: float) -> Iterator[MatLike]:
    """Stretches of the outline, from one notch to the next, that are smaller than the body is wide."""
    corners = cv2.approxPolyDP(contour, ROUGHNESS_PX, closed=True)
    points = corners.astype(np.float32).view(np.complex64).ravel().tolist()
    sides = [end - start for start, end in pairwise(points + points[:1])]
    notches = [i for i, side in enumerate(sides) if cmath.phase(side * sides[i - 1].conjugate()) > NOTCH_RAD]
    for first, last in pairwise(notches + notches[:1]):
        if (count := (last - first) % len(points) + 1) > 2:
            lump = corners.take(range(first, first + count), axis=0, mode="wrap")
            if 2 * cv2.minEnclosingCircle(lump)[1] < width_px:
                yield lump
