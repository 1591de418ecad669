"""The worm's posture in each of some frames, in the pixels of each frame's own crop."""

from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tracker.analysis.track import POINTS, Flags, Points, Reals

type Rows = NDArray[np.intp]


class Trace(NamedTuple):
    """What is measured along the body in one frame."""

    midline_px: Points
    width_px: Reals
    brightness: Reals


@dataclass(frozen=True)
class Postures:
    """Each array has a row for each frame. What is unknown or doubtful is NaN."""

    midline_px: Points  # frames × POINTS, x + iy, from the head where that is known
    width_px: Reals  # frames × POINTS
    brightness: Reals  # frames × POINTS; the body's contrast with the agar beside it, 0 to 1
    centroid_px: Points
    area_px: Reals
    confidence: Reals  # 0 to 1; under a half there is no midline
    is_touching: Flags  # the body touches itself
    head_is_known: Flags

    @classmethod
    def unknown(cls, frames: int) -> Postures:
        nowhere = complex(np.nan, np.nan)
        return cls(
            midline_px=np.full((frames, POINTS), nowhere),
            width_px=np.full((frames, POINTS), np.nan),
            brightness=np.full((frames, POINTS), np.nan),
            centroid_px=np.full(frames, nowhere),
            area_px=np.full(frames, np.nan),
            confidence=np.zeros(frames),
            is_touching=np.zeros(frames, bool),
            head_is_known=np.zeros(frames, bool),
        )

    def __len__(self) -> int:
        return len(self.confidence)

    @property
    def has_midline(self) -> Flags:
        return np.asarray(np.isfinite(self.midline_px[:, 0]))

    def has_midline_at(self, row: int) -> bool:
        return bool(np.isfinite(self.midline_px[row, 0]))

    def rows(self, chosen: range) -> Postures:
        return Postures(*(getattr(self, field.name)[np.asarray(chosen, int)] for field in fields(self)))

    def put(self, row: int, trace: Trace) -> None:
        self.midline_px[row], self.width_px[row], self.brightness[row] = trace

    def reverse(self, rows: Rows) -> None:
        for values in (self.midline_px, self.width_px, self.brightness):
            values[rows] = values[rows, ::-1]

    def drop_midlines(self, rows: Flags) -> None:
        self.midline_px[rows] = complex(np.nan, np.nan)
        self.width_px[rows] = self.brightness[rows] = np.nan
        self.head_is_known[rows] = False

    def take_areas_from_widths(self) -> None:
        """And centroids, where there is a midline. They are finer than those of a mask."""
        rows, totals_px = self.has_midline, self.width_px.sum(axis=1)
        spacing_px = np.abs(self.midline_px[:, 1] - self.midline_px[:, 0])
        self.area_px[rows] = (totals_px * spacing_px)[rows]
        self.centroid_px[rows] = np.einsum("ij,ij->i", self.midline_px, self.width_px)[rows] / totals_px[rows]
