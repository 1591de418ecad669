"""The measures that colour a report's points. They need a midline, so some frames lack them."""

from pathlib import Path

import numpy as np

from tracker.analysis.embedding.steps import Rows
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


def measures_at(task: tuple[Path, Rows, bool]) -> Reals:
    """A recording's frames × MEASURES."""
    path, frames, has_scale = task
    with open_recording(path) as recording:
        series = series_of(worm_of(recording, um_per_px=None if has_scale else 1).track)
    speeds = series.head_speed_um_per_s, series.tail_speed_um_per_s
    values: Reals = np.column_stack([series.amplitude_um, series.eigenworms_rad[:, :4], *speeds])[frames]
    if not has_scale:  # angles hold at any scale
        values[:, ["µm" in name for name in MEASURES]] = np.nan
    return abs(values)
