"""The measures that colour a report's points. They need a midline, so some frames lack them."""

from pathlib import Path

import numpy as np

from drivers.errors import InputError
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


def measures_at(task: tuple[Path, Rows]) -> Reals:
    """A recording's frames × MEASURES."""
    path, frames = task
    with open_recording(path) as recording:
        if not recording.metadata.get("calibration"):
            raise InputError("it has no scale")
        series = series_of(worm_of(recording).track)
    speeds = series.head_speed_um_per_s, series.tail_speed_um_per_s
    values: Reals = np.column_stack([series.amplitude_um, series.eigenworms_rad[:, :4], *speeds])[frames]
    return abs(values)
