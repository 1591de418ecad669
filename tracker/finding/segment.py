"""From a contrast image to the pixels of one body. Masks are 255 on the body and 0 off it."""

from typing import cast

import cv2
import numpy as np
from cv2.typing import MatLike

from tracker.finding.found import Bytes
from tracker.finding.lighting import odd, square

SIGMAS = 3
CORE_SHARE = 0.7  # of the body's contrast
STRONG_SHARE = 0.6  # the walls of a deep track seldom pass this
PALEST_SHARE = 0.16  # a head or a tail
STRICT_SHARE = 0.5  # in its place, where a body has run together with a track or a shadow
TRACK_SIGMAS = 6  # a line that covers 3% of the background stands 6σ above it
TIPS_SQUARE_WIDTHS = 3  # the area of a pale head and tail
FAINTEST = 12  # of 255

# From a pixel's share of the contrast beside it. The flat ends absorb noise and the body's texture.
COVERAGE = np.interp(np.arange(256) / 255, (0.15, 0.75), (0, 255)).astype(np.uint8)


def above(contrast: Bytes | MatLike, limit: float) -> Bytes:
    return cast(Bytes, cv2.threshold(contrast, limit, 255, cv2.THRESH_BINARY)[1])


def near(mask: Bytes | MatLike, reach_px: float) -> Bytes:
    return cast(Bytes, cv2.dilate(mask, square(odd(2 * reach_px))))


def statistics(image: Bytes | MatLike, mask: Bytes | MatLike) -> tuple[float, float]:
    """Mean and standard deviation under the mask; 0, 0 if it is empty."""
    mean, deviation = cv2.meanStdDev(image, mask=mask)
    return mean.item(), deviation.item()


def candidates(contrast: Bytes, width_px: float) -> Bytes:
    """Whatever passes the background's mean + 3σ, and is not outshone by something beside it."""
    sample = np.ascontiguousarray(contrast[::3, ::3])
    median = np.searchsorted(cv2.calcHist([sample], [0], None, [256], [0, 256]).cumsum(), sample.size / 2)
    limit = 2.0 * int(median) + 4  # from below, since a worm can cover a third of a tight crop
    for _ in range(2):
        mean, deviation = statistics(sample, (sample <= limit).view(np.uint8))
        limit = mean + SIGMAS * deviation
    beside = cv2.convertScaleAbs(near(contrast, 1.5 * width_px), alpha=0.45)  # outlines at half height
    return closed(above(cv2.subtract(contrast, beside), 0) & above(contrast, max(limit, FAINTEST)))


def bodies(contrast: Bytes, level: float, width_px: float, strict: bool) -> Bytes:
    """Bodies of this contrast and width: their cores, grown down to the background's mean + 3σ.

    A pale head must not count as background, so that starts two widths from a core. Only what is thinner
    than a body, such as the wall of a track, counts from nearer by.
    """
    core = closed(above(contrast, CORE_SHARE * level))
    pale = above(contrast, (STRICT_SHARE if strict else PALEST_SHARE) * level)
    apart = ~near(core, 0.7 * width_px)
    if cv2.countNonZero(pale & apart) < TIPS_SQUARE_WIDTHS * width_px**2:  # there is nothing to run into
        return core | pale
    mean, deviation = statistics(contrast, ~near(core, 2 * width_px))
    thin = cv2.morphologyEx(contrast, cv2.MORPH_TOPHAT, square(min(odd(width_px), 5)))
    thin_mean, thin_deviation = statistics(thin, apart)
    limit = max(mean + SIGMAS * deviation, thin_mean + TRACK_SIGMAS * thin_deviation)
    return core | (pale & above(contrast, limit))


def closed(mask: Bytes) -> Bytes:
    """With gaps of a pixel or two filled, such as a bright gut leaves."""
    return cast(Bytes, cv2.morphologyEx(mask, cv2.MORPH_CLOSE, square(3)))


def coverage(contrast: Bytes, body: Bytes) -> Bytes:
    """How much of each pixel the body covers, 0 to 255. A pale head counts as much as a dark gut."""
    share = cv2.divide(contrast, near(contrast & body, 2), scale=255)  # 0 away from the body
    return cast(Bytes, cv2.LUT(share, COVERAGE))
