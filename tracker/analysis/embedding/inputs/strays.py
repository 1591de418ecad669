"""Finds the frames that do not belong with the rest of a recording: of another animal, or at another zoom."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from drivers.errors import WormtrackError
from tracker.analysis.embedding.inputs.fates import Fates
from tracker.analysis.embedding.inputs.survey import Survey
from tracker.analysis.embedding.inputs.workers import Workers
from tracker.analysis.features.cleaning.animals import shows_other_animal, without_frames
from tracker.analysis.features.cleaning.scales import with_scale_mended
from tracker.analysis.posture.reading import track_of
from tracker.analysis.track import Flags
from tracker.recording.reader import open_recording


def with_strays_marked(surveys: list[Survey], workers: Workers, fates: Fates) -> list[Survey]:
    """Without those that cannot be read. It takes midlines, so only a troubled recording is searched."""
    marked = {survey.path: survey for survey in surveys}
    troubled = [survey for survey in surveys if survey.was_troubled]
    tasks = [partial(_strays_in, survey.place) for survey in troubled]
    results = workers.results("Telling animals apart", tasks, [len(survey.found) for survey in troubled])
    for survey, is_stray in zip(troubled, results, strict=True):
        if isinstance(is_stray, WormtrackError):
            fates.failed[survey.path] = str(is_stray)
            del marked[survey.path]
        elif is_stray.any():
            marked[survey.path] = replace(survey, is_stray=is_stray)
            share = is_stray[survey.found].mean()
            fates.with_strays[survey.path] = f"{share:.0%} of it shows another animal, or is at another zoom"
    return list(marked.values())


def _strays_in(path: Path) -> Flags:
    with open_recording(path) as recording:
        found, is_in_doubt = recording.column("found"), recording.column("maybe_other_animal")
        track = track_of(recording, um_per_px=1)  # any serves a recording that has no scale
        _, is_unscaled = with_scale_mended(track, recording, None)
    # Pictures need no true scale, only a steady one.
    is_other_zoom = is_unscaled if is_unscaled[found].mean() <= 0.5 else ~is_unscaled
    track = without_frames(track, is_other_zoom)
    is_other = shows_other_animal(track, is_in_doubt)
    # A worm that could not be measured, as at the frame's edge, still has a picture. Its neighbours decide.
    judged = np.flatnonzero(np.isfinite(track.centroid_um) | np.isfinite(track.midline_um).all(axis=1))
    if is_other.any():
        is_other = np.interp(np.arange(len(found)), judged, is_other[judged]) > 0
    return np.asarray(found & (is_other_zoom | is_other))
