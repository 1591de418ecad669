"""Fits the usual body to each stretch of frames that lies between two plain ones."""

from collections.abc import Callable, Iterator
from itertools import groupby

import numpy as np

from tracker.analysis.posture.coils.choosing import Options, choose
from tracker.analysis.posture.coils.fitting import Fit, Fitter
from tracker.analysis.posture.film import Film
from tracker.analysis.posture.mask import FINE_WIDTH_PX
from tracker.analysis.posture.postures import Postures
from tracker.analysis.posture.tracing import Sight
from tracker.analysis.posture.usual import Usual
from tracker.analysis.track import Points

LONGEST_STRETCH = 500  # of frames whose possible midlines are held at once
# Each makes the confidence a half: a poor fit, a close rival, and a time since or until it is anchored.
WORST_MISFIT, LEAST_MARGIN, LONGEST_ADRIFT_S = 0.14, 1.0, 0.45
CLEAR_WIDTH_PX = 7  # the outline of a narrower worm says less than its costs claim
WRONG_WAY_COST = 4  # of taking a known head for the tail
AREAS = 0.7, 1.2  # of the usual; a mask outside them is not the worm alone, or not all of it


def fit_the_rest(film: Film, postures: Postures, usual: Usual, report: Callable[[float], None]) -> None:
    """Those that show a body and have no midline yet."""
    rows = np.flatnonzero(np.isfinite(postures.area_px) & ~postures.has_midline)
    stretches = np.cumsum(postures.has_midline) + np.arange(len(film)) // LONGEST_STRETCH
    done = 0
    for _, sights in groupby(film.sights(rows.tolist(), FINE_WIDTH_PX), lambda seen: stretches[seen[0]]):
        fits = dict(_fits(postures, usual, sights))
        _take_best(film, postures, {row: found for row, found in fits.items() if found})
        done += len(fits)
        report(done / (len(rows) + 1))
    areas = postures.area_px / (usual.length_px * usual.mean_width_px)
    is_other = ~postures.has_midline & ((areas < AREAS[0]) | (areas > AREAS[1]))
    postures.area_px[is_other], postures.centroid_px[is_other] = np.nan, complex(np.nan, np.nan)


def _fits(
    postures: Postures, usual: Usual, sights: Iterator[tuple[int, Sight]]
) -> Iterator[tuple[int, list[Fit]]]:
    last: list[Points] = []  # round their centroid
    for row, sight in sights:
        shape, fitter = sight.shape, Fitter(sight, usual.body(row))
        postures.centroid_px[row], postures.area_px[row] = shape.centroid_px, shape.area_px
        postures.is_touching[row] = shape.has_hole or fitter.is_thick
        if row and postures.has_midline_at(row - 1):
            last = [postures.midline_px[row - 1] - postures.centroid_px[row - 1]]
        fits = fitter.fits([line + shape.centroid_px for line in last])
        last = [fit.trace.midline_px - shape.centroid_px for fit in fits[:2]]
        yield row, fits


def _take_best(film: Film, postures: Postures, fits: dict[int, list[Fit]]) -> None:
    """Of frames between which there is no plain one."""
    if not fits:
        return
    options = {
        row: Options(film.time_s[row], [fit.trace.midline_px for fit in found], [fit.cost for fit in found])
        for row, found in fits.items()
    }
    for row in (min(fits) - 1, max(fits) + 1):
        if 0 <= row < len(film) and postures.has_midline_at(row):
            line, cost = postures.midline_px[row], WRONG_WAY_COST * postures.head_is_known[row]
            options[row] = Options(film.time_s[row], [line, line[::-1].copy()], [0, cost])
    rows = sorted(options)
    choices = dict(zip(rows, choose([options[row] for row in rows]), strict=True))
    anchored_s = film.time_s[
        [row for row in rows if row not in fits or fits[row][choices[row][0]].is_anchored]
    ]
    for row, found in fits.items():
        best, margin = choices[row]
        margin *= min(found[best].trace.width_px.max() / CLEAR_WIDTH_PX, 1) ** 2
        adrift_s = np.abs(anchored_s - film.time_s[row]).min(initial=np.inf)
        doubt = max(found[best].misfit / WORST_MISFIT, adrift_s / LONGEST_ADRIFT_S)
        _take(postures, row, found[best], min(0.5 ** (doubt**2), 1 - 0.5 ** (margin / LEAST_MARGIN)))


def _take(postures: Postures, row: int, fit: Fit, confidence: float) -> None:
    postures.confidence[row] = confidence
    if confidence >= 0.5:
        postures.put(row, fit.trace)
        postures.centroid_px[row], postures.area_px[row] = fit.centroid_px, fit.area_px
        postures.is_touching[row] = fit.is_touching
