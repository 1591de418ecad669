"""The crops of some frames, read as they are needed."""

import cmath
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

import numpy as np

from drivers.camera import Image
from tracker.analysis.posture.look import Look, look_of
from tracker.analysis.posture.tracing import Sight, picture_of, sight_of
from tracker.analysis.track import Flags, Points, Reals

LOOK_FRAMES = 600  # the look is measured anew after this many, since a worm grows and a lamp drifts
LOOK_SAMPLES = 5
KEPT_BYTES = 5_000_000  # of crops that show a coil, since they will be looked at again
BATCH = 12  # crops that go through each step together, which keeps its code in the processor's cache


@dataclass(frozen=True)
class Film:
    """Rows count from 0, whichever frames of a recording they are."""

    crops: Callable[[Iterable[int]], Iterator[Image | None]]  # of these rows
    time_s: Reals
    is_found: Flags
    is_cut: Flags  # by the edge of the camera frame
    in_company: Flags
    centroid_px: Points  # the finder's, in each crop
    method: str = "auto"
    _looks: dict[int, Look | None] = field(default_factory=dict)
    _coiled: dict[int, Image] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.time_s)

    @cached_property
    def period_s(self) -> float:
        """The usual time between frames."""
        return max(float(np.median(np.diff(self.time_s))), 1e-3) if len(self) > 1 else 1.0

    def look_at(self, row: int) -> Look | None:
        block = row // LOOK_FRAMES
        if block not in self._looks:
            self._looks[block] = self._look_from(max(min(block * LOOK_FRAMES, len(self) - LOOK_FRAMES), 0))
        return self._looks[block]

    def near_px(self, row: int) -> complex | None:
        point = complex(self.centroid_px[row])
        return point if cmath.isfinite(point) else None

    def sights(self, rows: list[int], working_width_px: float) -> Iterator[tuple[int, Sight]]:
        """Of those rows in which a body shows."""
        kept = {row: self._coiled.pop(row) for row in rows if row in self._coiled}
        read = self.crops(row for row in rows if row not in kept)
        crops = ((row, kept[row] if row in kept else next(read)) for row in rows)
        while batch := list(islice(crops, BATCH)):
            sights = [(row, self._sight(row, crop, working_width_px)) for row, crop in batch]
            yield from ((row, sight) for row, sight in sights if sight)

    def _sight(self, row: int, crop: Image | None, working_width_px: float) -> Sight | None:
        if crop is None or (look := self.look_at(row)) is None:
            return None
        sight = sight_of(crop, self.method, look, working_width_px, self.near_px(row))
        if sight and sight.shape.has_hole and len(self._coiled) * crop.nbytes < KEPT_BYTES:
            self._coiled[row] = crop
        return sight

    def _look_from(self, start: int) -> Look | None:
        rows = start + np.flatnonzero(self.is_found[start : start + LOOK_FRAMES])
        whole = rows[~(self.is_cut[rows] | self.in_company[rows])]
        rows = whole if len(whole) else rows
        chosen = [int(part[len(part) // 2]) for part in np.array_split(rows, LOOK_SAMPLES) if len(part)]
        return look_of(picture_of(crop, self.method) for crop in self.crops(chosen) if crop is not None)
