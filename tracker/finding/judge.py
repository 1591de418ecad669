"""How much a body looks like a worm, and like the worm seen before. Every score runs from 0 to 1."""

import math

import cv2
import numpy as np

from tracker.finding.body import Body, Guess
from tracker.finding.lighting import odd, square
from tracker.finding.segment import SIGMAS


def ramp(value: float, none: float, full: float) -> float:
    return min(max((value - none) / (full - none), 0.0), 1.0)


def evidence(body: Body) -> dict[str, float]:
    return {
        "slender": slenderness(body),
        "long enough": ramp(body.length_px, 15, 25),
        "open": ramp(body.area_px / (body.box.width * body.box.height), 0.75, 0.4),
        "strong": ramp(body.contrast, 0, 90),
        "ends in view": ramp(body.cut_px / body.width_px, 7, 0),
        "stands out": ramp(_prominence(body), 1, 3),
        "outlined": ramp(_outlined(body), 0.15, 0.6),
    }


def wormlikeness(body: Body) -> float:
    return math.prod(evidence(body).values())


def slenderness(body: Body) -> float:
    ratio = body.length_px / body.width_px
    return ramp(ratio, 4, 8) * ramp(ratio, 80, 30)


def likeness(body: Body, known: Guess) -> float:
    if body.view.bright != known.bright:
        return 0.0
    share = body.area_px / known.area_px
    return (
        ramp(_ratio(body.width_px, known.width_px), 0.4, 0.7)
        * ramp(_ratio(body.contrast, known.contrast), 0.5, 0.8)
        * (ramp(share, 0.1, 0.25) if body.cut_px else ramp(share, 0.3, 0.6))
    )


def _ratio(a: float, b: float) -> float:
    return min(a, b) / max(a, b)


def _prominence(body: Body) -> float:
    view = body.view
    near = body.place.grown(4 * view.width_px, view.grey.shape)
    mask = body.mask_in(near)
    outer, inner = (cv2.dilate(mask, square(odd(widths * view.width_px))) for widths in (8, 1))
    mean, deviation = cv2.meanStdDev(view.contrast.pixels[near.slices], mask=cv2.subtract(outer, inner))
    return (body.contrast - mean.item()) / max(SIGMAS * deviation.item(), 1)


def _outlined(body: Body) -> float:
    view = body.view
    contours, _ = cv2.findContours(
        body.mask.pixels, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE, offset=body.place[:2]
    )
    points = max(contours, key=len).reshape(-1, 2).astype(np.float32)
    along = np.roll(points, -2, axis=0) - np.roll(points, 2, axis=0)
    outward = along[:, ::-1] * np.float32((-1, 1)) / np.maximum(np.hypot(*along.T), 1)[:, None]
    width = body.width_px / view.contrast.step_px[0]
    reach = np.float32([-0.25 * width, 0.25 * width + 1.5])
    samples = points + reach[:, None, None] * outward
    inside, outside = cv2.remap(
        view.grey, samples, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
    ).astype(float)
    step = (
        (inside - outside) / max(inside.max(), 1)
        if view.bright
        else (outside - inside) / np.maximum(outside, 16)
    )
    seen = (samples[1] >= 0).all(axis=1) & (samples[1] < view.grey.shape[::-1]).all(axis=1)
    if not seen.any():
        return 0.0
    return float(np.sort(step[seen])[seen.sum() // 4]) * 255 / body.contrast
