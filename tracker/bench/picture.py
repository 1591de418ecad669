"""What is wrong with the picture, while there is still time to mend it."""

from collections import Counter, deque
from enum import StrEnum

import cv2
import numpy as np

from drivers.camera import Image
from tracker.finding.found import Found

SAMPLED_SIDE_PX = 128
MOST_WHITE_SHARE = 0.02
MOST_WHITE_WORM_SHARE = 0.3  # in dark field the gut glints, however well the light is set
DARKEST_SHARE = 0.12  # of full scale, for the brightest part of the picture
LEAST_CONTRAST_SHARE = 0.07  # of full scale
LEAST_CONTRAST_NOISES = 4
WIDEST_EDGE_WIDTHS = 0.6  # from background to body, in body widths
LOOKS = 5


class Flaw(StrEnum):
    SATURATED = "Too bright: parts are pure white. Shorten the exposure or dim the light."
    DARK = "Too dark. Lengthen the exposure or turn up the light."
    FAINT = "Poor contrast: the worm hardly stands out. Adjust the light or the mirror."
    BLURRED = "The worm is out of focus. Turn the focus knob until its edge is sharp."


def sample(image: Image) -> Image:
    """Few enough pixels to look at several times a second."""
    step = max(min(image.shape) // SAMPLED_SIDE_PX, 1)
    return image[::step, ::step]


def picture_flaws(image: Image, bit_depth: int, found: Found | None) -> list[Flaw]:
    """Contrast and focus are judged on the worm, so only where one was found."""
    full_scale, pixels = 2**bit_depth - 1, sample(image)
    crop = image[found.box.slices] if found else pixels
    flaws = []
    worm = crop[found.mask()] if found else pixels
    if (
        _white_share(pixels, full_scale) > MOST_WHITE_SHARE
        or _white_share(worm, full_scale) > MOST_WHITE_WORM_SHARE
    ):
        flaws.append(Flaw.SATURATED)

    if max(np.percentile(pixels, 99.9), np.percentile(sample(crop), 99)) < DARKEST_SHARE * full_scale:
        return [Flaw.DARK]  # which explains any poor contrast
    if found and (flaw := _worm_flaw(crop, found.mask(), full_scale)):
        flaws.append(flaw)
    return flaws


class PictureWatch:
    """Reports the flaws of most recent looks, so that one frame smeared by a move raises no alarm."""

    def __init__(self) -> None:
        self._looks: deque[list[Flaw]] = deque(maxlen=LOOKS)

    def look(self, image: Image, bit_depth: int, found: Found | None) -> list[Flaw]:
        self._looks.append(picture_flaws(image, bit_depth, found))
        counts = Counter(flaw for flaws in self._looks for flaw in flaws)
        return [flaw for flaw in Flaw if counts[flaw] > LOOKS / 2]


def _white_share(pixels: Image, full_scale: int) -> float:
    return int(np.count_nonzero(pixels >= 0.995 * full_scale)) / max(pixels.size, 1)


def _worm_flaw(crop: Image, mask: Image, full_scale: int) -> Flaw | None:
    outline = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)) > 0
    if not outline.any():
        return None
    worm, around = sample(crop)[sample(mask)], sample(crop)[~sample(mask)]
    if not worm.size or not around.size:
        return None
    background = np.median(around)
    noise = 1.48 * np.median(np.abs(around - background))
    contrast = np.percentile(np.abs(worm - background), 75)
    if contrast < max(LEAST_CONTRAST_SHARE * full_scale, LEAST_CONTRAST_NOISES * noise):
        return Flaw.FAINT
    width_px = 2 * np.count_nonzero(mask) / np.count_nonzero(outline)
    # Smoothing in step with the body's width keeps noise from passing for sharpness.
    smooth = cv2.GaussianBlur(crop.astype(np.float32), (0, 0), max(width_px / 20, 0.1))
    slopes = (cv2.Sobel(smooth, -1, *order, scale=1 / 8)[outline] for order in ((1, 0), (0, 1)))
    steepness = np.median(np.hypot(*slopes))
    # No edge of a sampled picture is narrower than two pixels.
    return Flaw.BLURRED if contrast > steepness * (WIDEST_EDGE_WIDTHS * width_px + 2) else None
