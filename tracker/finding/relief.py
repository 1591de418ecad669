"""DIC and oblique light, in which a body has a dark and a bright flank and is neither dark nor bright."""

from typing import cast

import cv2
import numpy as np

from tracker.finding import segment
from tracker.finding.body import Body, Guess
from tracker.finding.found import Box, Bytes
from tracker.finding.lighting import DIMMEST_LIGHT, depth_of, square

FLANK_WIDTHS = 2  # a body is about this many times as wide as one flank
GAP_WIDTHS = 4  # a stretch that lies along the light casts no shade
# The other flank against the one found. A track's floor beside a worm gives less, and its walls give more.
LEAST_BALANCE, MOST_BALANCE = 0.25, 1.2
ONE_SIDED = 0.75  # a halo or a track lies all round a body, and gives less
GAIN = 2  # a flank's mean depth is about half of its greatest


def as_dark(detail: Bytes, grey: Bytes) -> Bytes:
    """The shrunk image, redrawn with a dark body wherever the light departs from the agar's either way."""
    agar = _middle_grey(grey, detail.shape)
    departure = cv2.divide(cv2.absdiff(detail, agar), np.maximum(agar, DIMMEST_LIGHT), scale=255 * GAIN)
    shrunk = cv2.resize(departure, grey.shape[::-1])
    return ~cast(Bytes, cv2.morphologyEx(shrunk, cv2.MORPH_CLOSE, square(5)))  # fills between the flanks


def is_flank(body: Body) -> bool:
    """Whether something as strong, but of the other polarity, runs along one side of it."""
    view = body.view
    agar, mask = _middle_grey(view.grey, view.grey.shape), body.mask_in(Box.of_frame(view.grey.shape))
    own = depth_of(view.grey, agar, view.bright) & mask
    other = depth_of(view.grey, agar, not view.bright) & segment.near(mask, FLANK_WIDTHS * view.width_px)
    least = sum(segment.statistics(own, mask)) / 3
    other[other <= least] = 0
    balance = other.sum() / max(own[own > least].sum(), 1)
    if not LEAST_BALANCE < balance < MOST_BALANCE:
        return False
    down, across = np.gradient(cv2.GaussianBlur(own.astype(np.float32), (0, 0), view.width_px))
    toward_own = (across + 1j * down) * other
    return bool(abs(toward_own.sum()) > ONE_SIDED * abs(toward_own).sum())


def guess_from(flank: Body) -> Guess:
    """How the whole body should look once it is redrawn."""
    view, width_px = flank.view, FLANK_WIDTHS * flank.width_px
    dark = as_dark(view.grey, view.grey)[flank.place.slices]
    contrast = max(255 - segment.statistics(dark, flank.mask.pixels)[0], 1)
    return Guess(flank.box, False, width_px, FLANK_WIDTHS * flank.area_px, contrast, relief=True)


def _middle_grey(grey: Bytes, shape: tuple[int, ...]) -> Bytes:
    """The median over some six body widths, as an image of this shape."""
    rows, columns = grey.shape
    few = cv2.resize(grey, (columns // 6 or 1, rows // 6 or 1), interpolation=cv2.INTER_AREA)
    return cast(Bytes, cv2.resize(cv2.medianBlur(few, 5), shape[::-1]))
