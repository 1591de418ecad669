"""The worm finder that scripts and the capture loop call."""

import math
from typing import Literal, get_args

import numpy as np

from drivers.camera import Image
from drivers.errors import InputError
from tracker.finding.auto import AutoFinder
from tracker.finding.found import Found, Point
from tracker.finding.published import find_published

Method = Literal["auto", "published"]
GREY_TYPES = np.dtype(np.uint8), np.dtype(np.uint16)


class WormFinder:
    """Finds one worm in each frame of a sequence.

    `auto` starts on the worm nearest `start_px` (x, y), or the middle, and stays with that animal.
    `published` has no memory: it takes the largest component at or below mean − 3σ.
    """

    def __init__(self, method: Method = "auto", start_px: Point | None = None) -> None:
        if method not in get_args(Method):
            raise InputError(f"There is no finder method {method!r}. Use 'auto' or 'published'.")
        self.method = method
        self.follow(start_px)

    def follow(self, point_px: Point | None) -> None:
        """Forget the present animal, and take the one nearest this point (None: the middle) next."""
        self._auto = AutoFinder(None if point_px is None else _checked_point(point_px))

    def find(self, frame: Image) -> Found | None:
        """The worm in a grey 8- or 16-bit frame, or None if there is none."""
        _check_frame(frame)
        return self._auto.find(frame) if self.method == "auto" else find_published(frame)


def _checked_point(point_px: Point) -> Point:
    try:
        x, y = point_px
        if math.isfinite(x) and math.isfinite(y):
            return float(x), float(y)
    except TypeError, ValueError:
        pass
    raise InputError(f"The point to start from is {point_px!r}. Give two numbers: x and y in pixels.")


def _check_frame(frame: object) -> None:
    if not isinstance(frame, np.ndarray):
        raise InputError(f"The frame is a {type(frame).__name__}. Give a NumPy array of grey levels.")
    if frame.ndim != 2 or not frame.size:
        raise InputError(f"The frame has shape {frame.shape}. Give one grey image, as rows by columns.")
    if frame.dtype not in GREY_TYPES:
        raise InputError(f"The frame holds {frame.dtype} values. Convert it to uint8 or uint16.")
