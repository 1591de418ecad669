"""The separate pieces of a mask, and their length and width."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from tracker.finding.found import Box, Bytes

WORM_WIDTHS = 22  # the length of a very slender worm; a stout one has 10
LONGEST_WIDTHS = 70  # that of one edge of a translucent worm
STAIRCASE = 0.95  # a smooth curve's length against that of the 8-connected path along it


class Piece(NamedTuple):
    """One 8-connected component. Its sizes come from its outlines, and so are good to a few pixels."""

    box: Box
    first_x: int  # of its first pixel in the box's top row
    area_px: float
    perimeter_px: float  # holes included

    def cut_from(self, mask: Bytes) -> Bytes:
        """Its box from the mask, without other pieces. Holes stay open."""
        pixels = mask[self.box.slices]
        others = pixels.copy()
        cv2.floodFill(others, None, (self.first_x - self.box.x, 0), 0, flags=8)
        return pixels ^ others


def pieces(mask: Bytes, shortest_px: float = 0) -> list[Piece]:
    """All but those whose outline is shorter than this."""
    contours, hierarchy = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
    if not contours:
        return []
    links: list[list[int]] = np.asarray(hierarchy, np.int32).reshape(-1, 4).tolist()
    found = []
    for outline, (_, _, hole, parent) in zip(contours, links, strict=True):
        if parent >= 0 or len(outline) < shortest_px:
            continue
        area, path = cv2.contourArea(outline), cv2.arcLength(outline, True)
        while hole >= 0:
            area -= cv2.contourArea(contours[hole])
            path += cv2.arcLength(contours[hole], True)
            hole = links[hole][0]
        # Outlines run through the middles of pixels, half a pixel inside the true edge.
        box = Box(*cv2.boundingRect(outline))
        found.append(Piece(box, int(outline.item(0)), area + path / 2 + 1, STAIRCASE * path + math.pi))
    return found


def ribbon(area_px: float, perimeter_px: float) -> tuple[float, float]:
    """Length and width of the rectangle with this area and perimeter, which bending does not change."""
    quarter = perimeter_px / 4
    length_px = max(quarter + math.sqrt(max(quarter**2 - area_px, 0)), math.sqrt(area_px))
    return length_px, area_px / length_px
