"""The measures that colour a report's points. They need a midline, so some frames lack them."""

from pathlib import Path

import numpy as np

from tracker.analysis.embedding.steps import Rows
from tracker.analysis.features.series import series_of
from tracker.analysis.posture.reading import track_of
from tracker.analysis.track import Reals
from tracker.recording.reader import open_recording

# A pose vector is the same for a worm and its mirror image, so an eigenworm's sign cannot show.
MEASURES = (
    "Amplitude (µm)",
    *(f"Eigenworm {number} (size, rad)" for number in (1, 2, 3, 4)),
    "Head speed (µm/s)",
    "Tail speed (µm/s)",
)


def measures_at(task: tuple[Path, Rows]) -> Reals:
    """A recording's frames × MEASURES."""
    path, frames = task
    with open_recording(path) as recording:
        series = series_of(track_of(recording))
    speeds = series.head_speed_um_per_s, series.tail_speed_um_per_s
    return np.abs(np.column_stack([series.amplitude_um, series.eigenworms_rad[:, :4], *speeds])[frames])
