"""Fits the usual body to each stretch of frames that lies between two plain ones."""

from collections.abc import Callable, Iterator
from itertools import groupby

import numpy as np

from tracker.analysis.posture.coils.choosing import Chooser, Options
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
        done += _fit_stretch(film, postures, usual, sights)
        report(done / (len(rows) + 1))
    areas = postures.area_px / (usual.length_px * usual.mean_width_px)
    is_other = ~postures.has_midline & ((areas < AREAS[0]) | (areas > AREAS[1]))
    postures.area_px[is_other], postures.centroid_px[is_other] = np.nan, complex(np.nan, np.nan)


def _fit_stretch(film: Film, postures: Postures, usual: Usual, sights: Iterator[tuple[int, Sight]]) -> int:
    """Frames between which there is no plain one. Returns how many have any fit."""
    fits: dict[int, list[Fit]] = {}
    hints: list[Points] = []  # round their centroid
    chooser = Chooser()
    for row, sight in sights:
        shape, fitter = sight.shape, Fitter(sight, usual.body(row))
        postures.centroid_px[row], postures.area_px[row] = shape.centroid_px, shape.area_px
        postures.is_touching[row] = shape.has_hole or fitter.is_thick
        if plain := _plain_options(film, postures, row - 1):
            chooser.add(row - 1, plain)
            hints = [plain.lines[0] - postures.centroid_px[row - 1]]
        if found := fitter.fits([line + shape.centroid_px for line in hints]):
            fits[row], lines = found, [fit.trace.midline_px for fit in found]
            chooser.add(row, Options(film.time_s[row], lines, [fit.cost for fit in found]))
            # The cheapest in this frame alone would lose a touch that fits a little worse than a crossing.
            hints = [lines[index] - shape.centroid_px for index in chooser.leaders()]
    if fits and (plain := _plain_options(film, postures, max(fits) + 1)):
        chooser.add(max(fits) + 1, plain)
    _take_best(film, postures, fits, chooser.choices())
    return len(fits)


def _plain_options(film: Film, postures: Postures, row: int) -> Options | None:
    """A frame's midline either way round, if it has one."""
    if not (0 <= row < len(film) and postures.has_midline_at(row)):
        return None
    line, cost = postures.midline_px[row], WRONG_WAY_COST * postures.head_is_known[row]
    return Options(film.time_s[row], [line, line[::-1].copy()], [0, cost])


def _take_best(
    film: Film, postures: Postures, fits: dict[int, list[Fit]], choices: dict[int, tuple[int, float]]
) -> None:
    anchored_s = film.time_s[
        [row for row, (best, _) in choices.items() if row not in fits or fits[row][best].is_anchored]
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
