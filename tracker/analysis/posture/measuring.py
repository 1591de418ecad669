"""From the crops of a film to its postures."""

from collections.abc import Callable

import numpy as np

from tracker.analysis.posture.curves import lengths
from tracker.analysis.posture.film import Film
from tracker.analysis.posture.head import put_heads_first
from tracker.analysis.posture.mask import ROUGH_WIDTH_PX
from tracker.analysis.posture.postures import Postures

Progress = Callable[[float], None]


def measure(film: Film, on_progress: Progress | None = None) -> Postures:
    postures = Postures.unknown(len(film))
    rows = np.flatnonzero(film.is_found & ~film.in_company & ~film.is_cut).tolist()
    for row, sight in film.sights(rows, ROUGH_WIDTH_PX):
        postures.is_touching[row] = sight.shape.has_hole
        postures.centroid_px[row], postures.area_px[row] = sight.centroid_and_area()
        if not sight.shape.has_hole and (trace := sight.trace()):
            postures.midline_px[row], postures.width_px[row], postures.brightness[row] = trace
        if on_progress and row % 100 == 0:
            on_progress(row / len(film))
    if postures.has_midline.any():
        length_px = lengths(postures.midline_px)
        postures.drop_midlines(np.abs(length_px / np.nanmedian(length_px) - 1) > 0.12)
    postures.confidence[postures.has_midline] = 1
    put_heads_first(postures, film.time_s)
    if on_progress:
        on_progress(1.0)
    return postures
