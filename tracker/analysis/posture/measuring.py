"""From the crops of a film to its postures: first the plain frames, and from them the others."""

from collections.abc import Callable

import numpy as np

from tracker.analysis.posture.coils.stretches import fit_the_rest
from tracker.analysis.posture.film import Film
from tracker.analysis.posture.head import put_heads_first
from tracker.analysis.posture.mask import ROUGH_WIDTH_PX
from tracker.analysis.posture.postures import Postures
from tracker.analysis.posture.usual import Usual, cut_short, folded, usual_of
from tracker.analysis.track import Flags

type Progress = Callable[[float], None]

TRACING_SHARE = 0.8  # of the work
REPORT_FRAMES = 50


def measure(film: Film, on_progress: Progress | None = None) -> Postures:
    report = on_progress or (lambda share: None)
    postures = Postures.unknown(len(film))
    ends_on_edge = _trace(film, postures, report)
    is_folded = folded(postures)
    postures.drop_midlines(is_folded)
    postures.is_touching[is_folded] = True
    if film.method == "auto":  # the published mask ends bluntly wherever the body pales
        is_cut = cut_short(postures, ends_on_edge)
        postures.drop_midlines(is_cut)
        postures.area_px[is_cut] = np.nan
    if postures.has_midline.any():
        put_heads_first(postures, film.time_s)
        usual = usual_of(postures, film.period_s)
        _keep_usual(postures, usual)
        fit_the_rest(film, postures, usual, lambda share: report(TRACING_SHARE + (1 - TRACING_SHARE) * share))
        put_heads_first(postures, film.time_s)
    report(1.0)
    return postures


def _trace(film: Film, postures: Postures, report: Progress) -> Flags:
    """Returns which ends of each midline lie on the crop's edge."""
    ends_on_edge = np.zeros((len(film), 2), bool)
    for row, sight in film.sights(np.flatnonzero(film.is_found & ~film.in_company).tolist(), ROUGH_WIDTH_PX):
        shape = sight.shape
        postures.is_touching[row] = shape.has_hole
        if not film.is_cut[row]:
            postures.centroid_px[row], postures.area_px[row] = shape.centroid_px, shape.area_px
            if not shape.has_hole and (trace := sight.trace()):
                postures.put(row, trace)
                ends_on_edge[row] = sight.ends_on_edge(trace.midline_px)
        if row % REPORT_FRAMES == 0:
            report(TRACING_SHARE * row / len(film))
    return ends_on_edge


def _keep_usual(postures: Postures, usual: Usual) -> None:
    strangeness = usual.strangeness(postures)
    postures.drop_midlines(strangeness > 1)
    postures.confidence[:] = np.nan_to_num(1 - strangeness**2 / 2).clip(0)
    postures.take_areas_from_widths()
