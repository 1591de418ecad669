"""The measures that colour a report's points. They need a midline, so some frames lack them."""

from functools import partial
from pathlib import Path

import numpy as np

from drivers.errors import WormtrackError
from tracker.analysis.embedding.inputs.fates import Fates
from tracker.analysis.embedding.inputs.steps import Rows
from tracker.analysis.embedding.inputs.workers import Workers
from tracker.analysis.embedding.report.sample import Sample
from tracker.analysis.features.series import series_of
from tracker.analysis.features.worms import worm_of
from tracker.analysis.track import Reals
from tracker.recording.reader import open_recording

# A pose vector is the same for a worm and its mirror image, so an eigenworm's sign cannot show.
MEASURES = (
    "Amplitude (µm)",
    *(f"Eigenworm {number} (size, rad)" for number in (1, 2, 3, 4)),
    "Head speed (µm/s)",
    "Tail speed (µm/s)",
)


def coloured(samples: list[Sample], workers: Workers, fates: Fates) -> list[Sample]:
    """Those that have points, with their measures. A sequence gets the mean of those that are known."""
    samples = [one for one in samples if one.pictured]
    frames = [np.append(one.pose.frames, one.behaviour.frames) for one in samples]
    tasks = [
        partial(_measures_at, one.survey.place, shown, one.survey.has_scale)
        for one, shown in zip(samples, frames, strict=True)
    ]
    results = workers.results("Measuring for the report", tasks, [len(one.survey.found) for one in samples])
    for one, shown, values in zip(samples, frames, results, strict=True):
        if isinstance(values, WormtrackError):
            fates.without_colours[one.survey.path] = str(values).rstrip(".")
            values = np.full((len(shown), len(MEASURES)), np.nan)
        elif not one.survey.has_scale:
            fates.without_colours[one.survey.path] = "it has no scale, which amplitude and speeds need"
        one.pose.measures, steps = np.split(values, [len(one.pose.frames)])
        steps = steps.reshape(*one.behaviour.frames.shape, len(MEASURES))
        one.behaviour.measures = np.ma.masked_invalid(steps).mean(axis=1).filled(np.nan)
    return samples


def _measures_at(path: Path, frames: Rows, has_scale: bool) -> Reals:
    """Frames × MEASURES."""
    with open_recording(path) as recording:
        series = series_of(worm_of(recording, um_per_px=None if has_scale else 1).track)
    speeds = series.head_speed_um_per_s, series.tail_speed_um_per_s
    values: Reals = np.column_stack([series.amplitude_um, series.eigenworms_rad[:, :4], *speeds])[frames]
    if not has_scale:  # angles hold at any scale
        values[:, ["µm" in name for name in MEASURES]] = np.nan
    return abs(values)
