"""Which pixels of a crop are worm."""

from typing import Literal, NamedTuple, cast, get_args

import cv2
import numpy as np

from drivers.camera import Image
from drivers.errors import InputError
from tracker.analysis.posture.filters import extremes
from tracker.analysis.posture.look import SMALLEST_CROP_PX, Look, contrast_of, in_8_bits, look_of
from tracker.analysis.posture.pieces import fill_false_holes, likeliest_piece
from tracker.analysis.posture.pixels import outlined
from tracker.analysis.track import Flags
from tracker.finding import segment
from tracker.finding.found import Bytes
from tracker.finding.lighting import square
from tracker.finding.window import STRICT_WIDTHS

Method = Literal["auto", "published"]

ROUGH_WIDTH_PX, FINE_WIDTH_PX = 5, 8  # a crop is shrunk until the body is about this wide
GROWN_AREAS, STRICT_SHARE = 1.45, 0.35  # of the look's area, which lacks the pale tips; of its contrast
NARROW_PX = 3.7
THIN_TAIL_SHARE = 0.42  # of the body's contrast; a thin line that is paler is not the tail
GREATEST_RADIUS_WIDTHS = 0.7


class Shape(NamedTuple):
    """The body in a shrunk crop."""

    mask: Bytes  # 255 on the body
    contrast: Bytes
    step_px: int  # crop pixels to one of these
    has_hole: bool
    centroid_px: complex  # in the crop
    area_px: float

    @property
    def origin_px(self) -> complex:
        """Where the middle of its first pixel lies in the crop."""
        return (self.step_px - 1) * (0.5 + 0.5j)


def body_mask(crop: Image | None, method: str = "auto") -> Flags:
    """True on the worm, in a grey crop that holds one. `published` is the rule of Geng et al. 2003."""
    check_method(method)
    if crop is None:
        raise InputError("This frame has no worm, and so no crop. Skip the frames whose crop is None.")
    if crop.ndim != 2 or not crop.size or crop.dtype not in (np.uint8, np.uint16):
        raise InputError(f"The crop is {crop.dtype} of shape {crop.shape}. Give one grey 8- or 16-bit image.")
    return published_mask(crop) if method == "published" else full_mask(crop, look_of([crop]))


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


def full_mask(crop: Image, look: Look | None, near_px: complex | None = None) -> Flags:
    """At the crop's own size."""
    mask = np.zeros(crop.shape, bool)
    if look and (shape := shape_of(in_8_bits(crop), look, FINE_WIDTH_PX, near_px)):
        cover = shape.mask
        if shape.step_px > 1:
            rim = segment.coverage(shape.contrast, shape.mask) & segment.near(shape.mask, 1)
            whole = cv2.max(rim, cv2.erode(shape.mask, square(3)))
            cover = cast(Bytes, cv2.resize(whole, None, fx=shape.step_px, fy=shape.step_px))
        mask[: cover.shape[0], : cover.shape[1]] = cover > 127
    return mask


def shape_of(crop: Image, look: Look, working_width_px: float, near_px: complex | None) -> Shape | None:
    """The body that lies near this point of the crop, or its middle, outlined at half its contrast."""
    step_px = max(round(look.width_px / working_width_px), 1)
    if step_px == 3 and look.width_px >= 3 * working_width_px:  # OpenCV shrinks by 4 much faster
        step_px = 4
    if min(crop.shape) < max(SMALLEST_CROP_PX, 2 * step_px):
        return None
    near_px = complex(*crop.shape[::-1]) / 2 if near_px is None else near_px
    shape = _shape(crop, look, step_px, near_px, look.width_px)
    if shape and shape.area_px > GROWN_AREAS * look.area_px:  # a shadow or a track has joined it
        strict_look = look._replace(palest_share=max(look.palest_share, STRICT_SHARE))
        strict = _shape(crop, strict_look, step_px, near_px, STRICT_WIDTHS * look.width_px)
        if strict and strict.area_px > look.area_px / GROWN_AREAS:
            return strict
    return shape


def _shape(crop: Image, look: Look, step_px: int, near_px: complex, sought_width_px: float) -> Shape | None:
    contrast, width_px = contrast_of(crop, look.bright, sought_width_px, step_px), look.width_px / step_px
    # A pale head is broad, and a scratch or a drawn line is not. A narrow worm cannot be told from them.
    thin_share = THIN_TAIL_SHARE if width_px > NARROW_PX else 0.0
    strongest = extremes(contrast, 2 * max(int(0.3 * width_px), 1) + 1, False)
    mask = outlined(contrast, strongest, look.palest_share * look.contrast, thin_share * look.contrast)
    body, area, centroid, holes = likeliest_piece(mask, near_px / step_px)
    if area < width_px**2:
        return None
    has_hole = holes > 0 and fill_false_holes(body, GREATEST_RADIUS_WIDTHS * width_px)
    centroid_px = (centroid + 0.5 + 0.5j) * step_px - (0.5 + 0.5j)
    return Shape(body, contrast, step_px, has_hole, centroid_px, area * step_px**2)
