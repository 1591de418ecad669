"""How much a body looks like a worm, and like the worm seen before. Every score runs from 0 to 1.

Each cue is a ramp from a value that no worm has to one that most have. Nearly all are ratios, so they hold
at any magnification.
"""

import math
from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from tracker.finding import segment
from tracker.finding.body import Body, Guess
from tracker.finding.lighting import DIMMEST_LIGHT
from tracker.finding.shape import LONGEST_WIDTHS

NEGLIGIBLE = 0.1


def ramp(value: float, none: float, full: float) -> float:
    return min(max((value - none) / (full - none), 0.0), 1.0)


def evidence(body: Body) -> Iterator[tuple[str, float]]:
    """Each cue and its score, the cheapest first. The lowest says why an object is not a worm."""
    slenderness = body.length_px / body.width_px
    yield "slender", ramp(slenderness, 5.2, 7.8)  # not eggs or a smear
    yield "not a thread", ramp(slenderness, LONGEST_WIDTHS, LONGEST_WIDTHS / 2)
    yield "long enough", ramp(body.length_px, 15, 25)  # not dust
    yield "strong", strength(body.contrast)
    yield "no faint trail", ramp(body.contrast, 18, 36) if body.cut_px else 1  # tracks run out of view
    yield "no glint", ramp(body.contrast, 15, 90) if body.view.bright else 1  # not a track's bright floor
    yield "open", _openness(body)  # not text
    yield "ends", _ends(body)  # not a track or the lawn's edge
    yield "stands out", standing_out(body)  # not one of many, as in a rough lawn
    # Not the two walls of a track. Tracks run out of view, so a whole body may be a translucent one.
    yield "solid", max(ramp(_midline_share(body), 0.1, 0.75), 0 if body.cut_px else 0.4)
    yield "smooth", ramp(_raggedness(body), 1.62, 1.35)  # not a string of eggs
    yield "outlined", ramp(_outline_share(body), 0.1, 0.3)  # not one side of a step, such as the rim
    # Not a shadow. A small worm is always blurred, and no shadow is as strong as a worm out of focus.
    excused = max(ramp(body.width_px, 16, 8), ramp(body.contrast, 65, 120))
    sharp = 1 if excused == 1 else max(ramp(_sharpness(body), 1.3, 2.1), excused)
    yield "sharp", sharp
    yield "sharp or winding", max(sharp**3, excused, 1 - _straightness(body))  # not a lawn's edge


def wormlikeness(body: Body) -> float:
    """The product of the cues; 0 once it is too low to matter."""
    product = 1.0
    for _, score in evidence(body):
        product *= score
        if product < NEGLIGIBLE:
            return 0.0
    return product


def likeness(body: Body, known: Guess) -> float:
    """Whether it could be all of the known animal, or as much of it as the frame shows."""
    if body.view.bright != known.bright:
        return 0.0
    share = body.area_px / known.area_px
    enough = ramp(share, 0.3, 0.6)
    if body.cut_px:
        enough = max(enough, ramp(share, 0.1, 0.25) * ramp(body.length_px / body.width_px, 1.5, 3))
    widths, contrasts = _ratio(body.width_px, known.width_px), _ratio(body.contrast, known.contrast)
    return enough * ramp(widths, 0.35, 0.65) * ramp(contrasts, 0.5, 0.8)


def strength(contrast: float) -> float:
    return ramp(float(contrast), 10, 60)


def _ratio(a: float, b: float) -> float:
    return min(a, b) / max(a, b)


def _ends(body: Body) -> float:
    """Lowest for what runs right through the frame at its full width. A worm tapers, or winds."""
    if not body.cut_px:
        return 1.0
    cut_widths = body.cut_px / body.width_px
    apart = math.hypot(*body.exit[2:]) / body.length_px
    return ramp(cut_widths, 9, 0) * max(ramp(apart, 0.8, 0.45), ramp(cut_widths, 2.2, 1.4))


def _raggedness(body: Body) -> float:
    """The length of its outline against that of the outline smoothed over two widths."""
    points = _outline(body).astype(np.float32)
    reach = max(round(body.width_px / body.mask.scale), 1)
    looped = points.take(np.arange(-reach, len(points) + reach), axis=0, mode="wrap")
    smooth = cv2.blur(looped, (1, 2 * reach + 1))[reach:-reach]
    return cv2.arcLength(points, True) / max(cv2.arcLength(smooth, True), 1)


def _sharpness(body: Body) -> float:
    """Its width against the distance over which the softer parts of its edge rise."""
    contrast, width_px = body.view.contrast.pixels, body.width_px / body.mask.scale
    x, y = _outline(body).T
    slope = np.hypot(*(cv2.Sobel(contrast, cv2.CV_32F, dx, 1 - dx, ksize=1, scale=0.5) for dx in (0, 1)))
    rise = np.maximum(segment.near(contrast, 0.6 * width_px)[y, x], 1)
    return float(np.sort(segment.near(slope, 1)[y, x] / rise)[len(x) // 3]) * width_px


def _outline(body: Body) -> NDArray[np.intp]:
    """Rows of x, y in the view."""
    contours, _ = cv2.findContours(body.mask.pixels, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return np.asarray(max(contours, key=len).reshape(-1, 2) + body.place[:2], np.intp)


def _openness(body: Body) -> float:
    """Letters pack a long stroke into their box. A worm fills its box only when coiled thick, or straight."""
    fill = body.area_px / (body.box.width * body.box.height)
    packing = fill * math.sqrt(body.length_px / body.width_px)
    tapered = ramp(fill, 0.95, 0.75)  # a scale bar is not
    return max(ramp(packing, 2.15, 1.35), 0.25 * _straightness(body) * tapered)


def _straightness(body: Body) -> float:
    return ramp(math.hypot(body.box.width, body.box.height) / body.length_px, 0.85, 0.95)


def standing_out(body: Body) -> float:
    """By how much its contrast passes the mean + 3σ of its surroundings."""
    view = body.view
    place = body.place.grown(4 * view.width_px, view.grey.shape)
    mask = body.mask_in(place)
    contrast = view.contrast.pixels[place.slices]
    # Eggs beside a pale worm are far stronger than it, and do not make it one of many.
    others = segment.near(mask | segment.above(contrast, 1.25 * body.contrast), view.width_px / 2)
    mean, deviation = segment.statistics(contrast, segment.near(mask, 4 * view.width_px) & ~others)
    return ramp((body.contrast - mean) / max(segment.SIGMAS * deviation, 1), 1.3, 3.8)


def _midline_share(body: Body) -> float:
    """The median contrast along its middle, as a share of its own."""
    place = body.place.grown(1, body.view.grey.shape)
    mask = body.mask_in(place)
    depth = cv2.distanceTransform(mask, cv2.DIST_L2, 3)
    midline = (depth >= segment.near(depth, 1)) & (mask > 0)
    return float(np.median(body.view.contrast.pixels[place.slices][midline])) / body.contrast


def _outline_share(body: Body) -> float:
    """The step in grey across the weakest quarter of its outline, as a share of its contrast."""
    view = body.view
    points = _outline(body)
    along = np.roll(points, -2, axis=0) - np.roll(points, 2, axis=0)
    outward = along[:, ::-1] * (-1, 1) / np.maximum(np.hypot(*along.T), 1)[:, None]
    reach_px = body.width_px / view.contrast.scale / 4
    pairs = np.rint([points - reach_px * outward, points + (reach_px + 1.5) * outward]).astype(int)
    pairs = pairs[:, ((pairs >= 0) & (pairs < view.grey.shape[::-1])).all(axis=(0, 2))]
    if not pairs.size:
        return 0.0
    inside, outside = view.grey[pairs[..., 1], pairs[..., 0]].astype(float)
    step, light = (inside - outside, inside.max()) if view.bright else (outside - inside, outside)
    return float(np.sort(step / np.maximum(light, DIMMEST_LIGHT))[len(step) // 4]) * 255 / body.contrast
