"""Which pixels of a crop are worm."""

from typing import Literal, NamedTuple, cast, get_args

import cv2
import numpy as np

from drivers.camera import Image
from drivers.errors import InputError
from tracker.analysis.posture.look import SMALLEST_CROP_PX, Look, contrast_of, likeliest, look_of
from tracker.analysis.track import Flags, Points
from tracker.finding import segment
from tracker.finding.found import Bytes, Point
from tracker.finding.lighting import square
from tracker.finding.shape import pieces

Method = Literal["auto", "published"]

ROUGH_WIDTH_PX, FINE_WIDTH_PX = 5, 8  # a crop is shrunk until the body is about this wide
EDGE_SHARE = 0.45  # of the contrast just inside it, at the outline
SMALLEST_HOLE_SQUARE_WIDTHS = 0.05
GUT_SHARE = 0.4  # of the body's contrast; a hole that is nowhere paler is a part of the body


class Shape(NamedTuple):
    """The body in a shrunk crop."""

    mask: Bytes  # 255 on the body
    contrast: Bytes
    step_px: complex  # crop pixels to one of these, in x and y
    has_hole: bool

    @property
    def scale(self) -> float:
        return float((self.step_px.real * self.step_px.imag) ** 0.5)

    def in_crop(self, points: Points) -> Points:
        x, y = self.step_px.real, self.step_px.imag
        return np.asarray((points.real + 0.5) * x - 0.5 + 1j * ((points.imag + 0.5) * y - 0.5))


def body_mask(crop: Image, method: str = "auto") -> Flags:
    """True on the worm, in a grey crop that holds one. `published` is the rule of Geng et al. 2003."""
    check_method(method)
    if method == "published":
        return published_mask(crop)
    if crop.ndim != 2 or crop.dtype not in (np.uint8, np.uint16):
        raise InputError(f"The crop is {crop.dtype} of shape {crop.shape}. Give one grey 8- or 16-bit image.")
    return full_mask(crop, look_of([crop]))


def check_method(method: str) -> None:
    if method not in get_args(Method):
        raise InputError(f"There is no mask {method!r}. Use 'auto' or 'published'.")


def published_mask(crop: Image) -> Flags:
    """Worm is where a 5 × 5 mean is under 0.7 of the brightest corner, or its deviation over 0.3 of it."""
    from scipy import ndimage  # slow to load. Its rounding decides ties, so OpenCV's filter will not do

    grey = crop.astype(float)
    mean, mean_square = (ndimage.uniform_filter(values, 5) for values in (grey, grey * grey))
    agar = max(grey[0, 0], grey[0, -1], grey[-1, 0], grey[-1, -1])
    worm = (mean < 0.7 * agar) | (np.sqrt((mean_square - mean * mean).clip(0)) > 0.3 * mean)
    closed = cv2.morphologyEx(np.pad(worm, 2).view(np.uint8), cv2.MORPH_CLOSE, square(3))[2:-2, 2:-2]
    labels, _ = ndimage.label(closed, square(3))
    return np.asarray(labels == np.bincount(labels[labels > 0], minlength=2)[1:].argmax() + 1)


def full_mask(crop: Image, look: Look | None, near_px: Point | None = None) -> Flags:
    """At the crop's own size."""
    shape = look and shape_of(crop, look, FINE_WIDTH_PX, near_px)
    if not shape:
        return np.zeros(crop.shape, bool)
    if shape.mask.shape == crop.shape:
        return shape.mask > 0
    cover = segment.coverage(shape.contrast, shape.mask) & segment.near(shape.mask, 1)
    cover = cv2.max(cover, cv2.erode(shape.mask, square(3)))
    return np.asarray(cv2.resize(cover, crop.shape[::-1]) > 127)


def shape_of(crop: Image, look: Look, working_width_px: float, near_px: Point | None = None) -> Shape | None:
    """The body whose middle is near this point of the crop, outlined at half its contrast."""
    step_px = max(round(look.width_px / working_width_px), 1)
    if min(crop.shape) < max(SMALLEST_CROP_PX, 2 * step_px):
        return None
    patch = contrast_of(crop, look.bright, look.width_px, step_px)
    contrast, width_px = patch.pixels, look.width_px / step_px
    edge = cv2.convertScaleAbs(segment.near(contrast, 0.3 * width_px), alpha=EDGE_SHARE)
    mask = segment.bodies(contrast, look.contrast, width_px, strict=False)
    mask &= cast(Bytes, cv2.compare(contrast, edge, cv2.CMP_GT))
    if not (found := pieces(mask, 3 * width_px)):
        return None
    piece = likeliest(found, mask.shape, near_px and (near_px[0] / step_px, near_px[1] / step_px))
    body = np.zeros_like(mask)
    body[piece.box.slices] = piece.cut_from(mask)
    has_hole = _fill_false_holes(body, contrast, look.contrast, width_px)
    return Shape(body, contrast, complex(*patch.step_px), has_hole)


def _fill_false_holes(body: Bytes, contrast: Bytes, level: float, width_px: float) -> bool:
    """Specks and a pale gut. Returns whether a true hole is left."""
    outlines, _ = cv2.findContours(body, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    has_hole = False
    for outline in outlines[:-1]:  # the outer one comes last
        hole = cv2.fillPoly(np.zeros_like(body), [outline], 255) & ~body
        is_speck = cv2.countNonZero(hole) < SMALLEST_HOLE_SQUARE_WIDTHS * width_px**2
        if is_speck or cv2.minMaxLoc(contrast, hole)[0] > GUT_SHARE * level:
            body |= hole
        else:
            has_hole = True
    return has_hole
