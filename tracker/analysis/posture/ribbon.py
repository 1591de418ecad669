"""Places a midline, its widths and its tips finer than a pixel, from the crop's own grey levels."""

import numpy as np

from tracker.analysis.compiling import compiled, inner
from tracker.analysis.posture.curves import evened, heading_at, resampled, scaled, smoothed, unit
from tracker.analysis.posture.filters import value_at
from tracker.analysis.track import POINTS, Points, Reals
from tracker.finding.found import Bytes

SAMPLES = 12  # to a mean width
REACH = 2 * SAMPLES  # to each side of the midline
TIP_SAMPLES, TIP_SHARE = 5, 0.5  # a tip ends where its contrast has fallen to this share within so many
TIP_REACH = 3 * SAMPLES
FADED_SHARE = 0.08  # of the body's contrast; a tip may be this much paler than the mask allows
AGAR_SHARE = 0.15  # of the body's contrast; agar has less


@compiled
def agar_beside(
    picture: Bytes, contrast: Bytes, level: float, step_px: float, line: Points, width_px: float
) -> Reals:
    """The grey of the agar round each point."""
    sums, counts = np.zeros(POINTS), np.zeros(POINTS)
    for i in range(POINTS):
        across = heading_at(line, i) * 1j * width_px
        for widths in (-2.0, -1.6, -1.2, 1.2, 1.6, 2.0):
            point = line[i] + scaled(across, widths)
            if 0 <= _shrunk_at(contrast, step_px, point) < AGAR_SHARE * level:
                sums[i] += picture[int(point.imag + 0.5), int(point.real + 0.5)]
                counts[i] += 1
    agar = np.empty(POINTS)
    for i in range(POINTS):
        total, count, reach = sums[i], counts[i], 1
        while count < 20 and reach < POINTS:
            for j in (i - reach, i + reach):
                if 0 <= j < POINTS:
                    total, count = total + sums[j], count + counts[j]
            reach += 1
        agar[i] = total / count if count else picture[0, 0]
    return agar


@compiled
def centred(
    picture: Bytes,
    agar: Reals,
    sign: float,
    mask: Bytes,
    step_px: float,
    line: Points,
    width_px: float,
    palest_share: float,
    smoother: Reals,
) -> tuple[Points, Reals]:
    """The line moved to the middle of the body and drawn out to its tips, and the widths along it."""
    for samples in (SAMPLES // 2, SAMPLES):
        middles, widths, depth = sections(picture, agar, sign, mask, step_px, line, width_px / samples)
        line = smoothed(middles, smoother)
        line[0], line[-1] = tips_of(picture, agar, sign, line, width_px, palest_share, depth)
        uneven, line = line, resampled(line)
    return line, evened(widths, uneven)


@compiled
def sections(
    picture: Bytes, agar: Reals, sign: float, mask: Bytes, step_px: float, line: Points, spacing_px: float
) -> tuple[Points, Reals, float]:
    """The middle and width of the body across each point, at half its contrast there; its mean contrast."""
    middles, widths, depths = line.copy(), np.zeros(POINTS), np.empty(2 * REACH + 1)
    total = 0.0
    slack = min(int(step_px / spacing_px) + 2, SAMPLES)  # how far off the mask's own outline may be
    for i in range(1, POINTS - 1):
        here, grey, across = line[i], agar[i], heading_at(line, i) * complex(0, spacing_px)
        first = last = 0
        while first > slack - REACH and _shrunk_at(mask, step_px, here + scaled(across, first - 1.0)) > 0:
            first -= 1
        while last < REACH - slack and _shrunk_at(mask, step_px, here + scaled(across, last + 1.0)) > 0:
            last += 1
        first, last = max(first - slack, -REACH), min(last + slack, REACH)
        peak, at_peak = 1e-6, (first + last) // 2
        for k in range(first, last + 1):
            depth = depths[k] = _depth_at(picture, grey, sign, here + scaled(across, float(k)))
            if depth > peak and 2 * first + slack <= 2 * k <= 2 * last - slack:
                peak, at_peak = depth, k
        low = _edge(depths, peak / 2, min(first + slack, at_peak), first, at_peak)
        high = _edge(depths, peak / 2, max(last - slack, at_peak), last, at_peak)
        middles[i], widths[i] = line[i] + across * ((low + high) / 2), (high - low) * spacing_px
        total += peak
    middles[0] += middles[1] - line[1]
    middles[-1] += middles[-2] - line[-2]
    return middles, widths, total / (POINTS - 2)


@inner
def _edge(depths: Reals, half: float, k: int, outermost: int, at_peak: int) -> float:
    """Where the depths cross `half`, nearest to sample k."""
    outward = 1 if outermost > at_peak else -1
    while k != at_peak and depths[k] < half:
        k -= outward
    while k != outermost and depths[k + outward] >= half:
        k += outward
    if k == outermost or depths[k] < half:
        return float(k)
    return float(k + outward * (depths[k] - half) / (depths[k] - depths[k + outward]))


@compiled
def tips_of(
    picture: Bytes, agar: Reals, sign: float, line: Points, width_px: float, palest_share: float, depth: float
) -> tuple[complex, complex]:
    """Where the body ends, at the line's first end and its last. `depth` is its mean contrast."""
    floor = (palest_share - FADED_SHARE) * depth
    return (
        _tip_from(picture, agar[0], sign, line[1], unit(line[0] - line[2]), width_px, floor),
        _tip_from(picture, agar[-1], sign, line[-2], unit(line[-1] - line[-3]), width_px, floor),
    )


@compiled
def _tip_from(
    picture: Bytes,
    agar: float,
    sign: float,
    point: complex,
    outward: complex,
    width_px: float,
    floor: float,
) -> complex:
    """Follows the body to its end, which may lie well past the mask's: that misses a thin tail."""
    spacing_px = width_px / SAMPLES
    depths = np.empty(TIP_SAMPLES + TIP_REACH)
    point -= outward * (TIP_SAMPLES * spacing_px)
    before = 0.0
    for k in range(len(depths)):
        point += outward * spacing_px
        depths[k] = _depth_at(picture, agar, sign, point)
        limit = floor
        for j in range(max(k - TIP_SAMPLES, 0), k):
            limit = max(limit, depths[j] * TIP_SHARE)
        excess = depths[k] - limit
        if k >= TIP_SAMPLES:
            if excess < 0:
                return point - outward * (spacing_px * (excess / (excess - before) if before > 0 else 1))
            total, moment = depths[k], 0.0
            for aside in (-2, -1, 1, 2):
                depth = max(_depth_at(picture, agar, sign, point + outward * 1j * aside * spacing_px), 0.0)
                total, moment = total + depth, moment + depth * aside
            drift = moment / (total + 1e-6)
            point += outward * 1j * (0.5 * drift * spacing_px)
            outward = unit(outward * complex(1, 0.1 * drift))
        before = excess
    return point


@compiled
def brightness_along(picture: Bytes, agar: Reals, line: Points, widths: Reals) -> Reals:
    """1 − the darker / the brighter, of the agar and the middle half of the body."""
    brightness = np.empty(POINTS)
    for i in range(POINTS):
        across, body = heading_at(line, i) * complex(0, widths[i] / 8), agar[i]
        for k in range(-2, 3):
            body += _depth_at(picture, agar[i], 1.0, line[i] + scaled(across, float(k))) * 0.2
        brightness[i] = min(abs(body - agar[i]) / max(body, agar[i], 1e-6), 1.0)
    return brightness


@inner
def _depth_at(picture: Bytes, agar: float, sign: float, point: complex) -> float:
    """How far the grey lies from the agar's, towards the body's. Beyond the crop there is agar."""
    rows, columns = picture.shape
    if not (-0.5 < point.real < columns - 0.5 and -0.5 < point.imag < rows - 0.5):
        return 0.0
    return sign * (value_at(picture, point) - agar)


@inner
def _shrunk_at(shrunk: Bytes, step_px: float, point: complex) -> int:
    """The pixel that holds this point of the crop; −1 beyond it."""
    x, y = (point.real + 0.5) * (1 / step_px), (point.imag + 0.5) * (1 / step_px)
    if not (0 <= x < shrunk.shape[1] - 1e-6 and 0 <= y < shrunk.shape[0] - 1e-6):
        return -1
    return int(np.int64(shrunk[np.uint32(y), np.uint32(x)]))
