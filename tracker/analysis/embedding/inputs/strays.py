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
from tracker.analysis.track import Flags, Track
from tracker.recording.reader import Recording, open_recording
from tracker.words import counted


def with_strays_marked(surveys: list[Survey], workers: Workers, fates: Fates) -> list[Survey]:
    """Without those that cannot be read. It takes midlines, so only a doubted recording is searched."""
    marked = {survey.path: survey for survey in surveys}
    doubted = [survey for survey in surveys if survey.may_have_strays]
    tasks = [partial(_strays_in, survey.place) for survey in doubted]
    results = workers.results("Telling animals apart", tasks, [len(survey.found) for survey in doubted])
    for survey, is_stray in zip(doubted, results, strict=True):
        if isinstance(is_stray, WormtrackError):
            fates.failed[survey.path] = str(is_stray)
            del marked[survey.path]
        elif is_stray.any():
            marked[survey.path] = replace(survey, is_stray=is_stray)
            frames = counted(int(is_stray.sum()), "frame")
            fates.with_strays[survey.path] = f"{frames} with another animal, or at another zoom"
    return list(marked.values())


def _strays_in(path: Path) -> Flags:
    with open_recording(path) as recording:
        found, in_contact = recording.column("found"), recording.column("touches_other")
        is_in_doubt = recording.column("maybe_other_animal")
        track = track_of(recording, um_per_px=1)  # any serves a recording that has no scale
        is_other_zoom = _is_other_zoom(track, recording)
    track = without_frames(track, is_other_zoom)
    is_other = shows_other_animal(track, is_in_doubt, in_contact)
    # A worm that could not be measured, as at the frame's edge, still has a picture. Its neighbours decide.
    judged = np.flatnonzero(np.isfinite(track.centroid_um) | np.isfinite(track.midline_um).all(axis=1))
    if is_other.any():
        is_other = np.interp(np.arange(len(found)), judged, is_other[judged]) > 0
    return np.asarray(found & (is_other_zoom | is_other | in_contact))


def _is_other_zoom(track: Track, recording: Recording) -> Flags:
    """Pictures need a steady scale but no true one, so the longer side of a change is kept."""
    _, is_in_doubt = with_scale_mended(track, recording, None)
    _, is_either = with_scale_mended(track, recording, 1)  # in doubt even if the new scale were known
    found = recording.column("found")
    sides = found & ~is_in_doubt, found & is_in_doubt & ~is_either
    return np.asarray(~max(sides, key=np.count_nonzero) & found)
