"""A recording opened for review. All that grows with its length is read once, so any frame is quick."""

from pathlib import Path

import numpy as np

from tracker.analysis.formats.frames import levels_of, sampled_crops
from tracker.bench.quality import judge_quality
from tracker.bench.speed import speed_series
from tracker.recording.reader import Recording
from tracker.recording.rejection import rejection_of

SAMPLED_CROPS = 5


class Playback:
    """`x`, `y` and `speed` are in `unit`: µm or, for a recording with no scale, pixels of the frame."""

    def __init__(self, path: Path) -> None:
        self.recording = recording = Recording(path)
        self.quality = judge_quality(recording)
        self.rejection = rejection_of(path)
        self.details: dict[str, str] = dict(recording.metadata["experiment"])
        self.time_s = recording.column("time_s")
        calibration = recording.metadata["calibration"]
        self.um_per_px: float | None = calibration["um_per_px"] if calibration else None
        self.unit = "µm" if calibration else "px"
        self.is_mirrored = bool(calibration and calibration["mirrored"])
        self.x, self.y = (
            recording.column(f"{axis}_um" if calibration else f"centroid_{axis}_px") for axis in "xy"
        )
        self.speed = speed_series(self.time_s, self.x, self.y)
        found = np.flatnonzero(recording.column("found"))
        self.field_px, self.levels = (1, 1), (0.0, 1.0)
        if found.size:
            width_px, height_px = (recording.column(f"crop_{side}_px")[found] for side in ("width", "height"))
            # One scale for all crops, so that the worm does not pulse.
            self.field_px = int(np.percentile(width_px, 99.5)), int(np.percentile(height_px, 99.5))
            self.levels = levels_of(sampled_crops(recording, SAMPLED_CROPS))

    def frame_at(self, time_s: float) -> int:
        """The last frame that is not after this time, or else the first."""
        return max(int(np.searchsorted(self.time_s, time_s, side="right")) - 1, 0)

    def close(self) -> None:
        self.recording.close()
