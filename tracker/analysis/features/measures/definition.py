"""What a row of the feature table is, and how its values over time become features."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tracker.analysis.features.kinematics.worm import Worm
from tracker.analysis.track import Reals

LEAST_FOR_PERCENTILES = 5
STATISTICS = {"mean": "mean", "p10": "10th percentile", "p90": "90th percentile"}
# How each unit is spelled in a feature's name.
UNITS = {
    "": "",
    "µm": "_um",
    "µm²": "_um2",
    "µm/s": "_um_per_s",
    "µm/s²": "_um_per_s2",
    "lengths": "_lengths",
    "lengths/s": "_lengths_per_s",
    "rad": "_rad",
    "°": "_deg",
    "°/s": "_deg_per_s",
    "°/mm": "_deg_per_mm",
    "Hz": "_hz",
    "s": "_s",
    "1/min": "_per_min",
}


class Needs(StrEnum):
    """What a source must give."""

    MIDLINE = "midline"
    HEAD = "head"
    PLACE = "place"
    MIDLINE_AND_PLACE = "midline, place"
    HEAD_AND_PLACE = "head, place"
    HEAD_OR_PLACE = "head or place"
    OUTLINE = "outline"
    HEAD_AND_OUTLINE = "head, outline"
    IMAGE = "image"
    HEAD_AND_IMAGE = "head, image"


class Feature(NamedTuple):
    name: str  # of the column
    label: str
    unit: str
    family: str
    definition: str


@dataclass(frozen=True)
class Measure:
    words: str
    unit: str
    needs: Needs
    definition: str
    values: Callable[[Worm], Any]  # over time, or one for the whole recording
    statistics: tuple[str, ...] = tuple(STATISTICS)  # with none, the mean goes by the measure's own name

    @property
    def stem(self) -> str:
        return self.words.replace(" ", "_") + UNITS[self.unit]

    @cached_property
    def labels(self) -> dict[str, str]:
        """By the name of each feature."""
        label = self.words.capitalize()
        return {f"{self.stem}_{key}": f"{label}, {STATISTICS[key]}" for key in self.statistics} or {
            self.stem: label
        }

    def of(self, worm: Worm) -> dict[str, float]:
        values = np.atleast_1d(self.values(worm))
        known = values[np.isfinite(values)]
        known.sort()
        summary = {"mean": float(known.sum()) / len(known) if len(known) else np.nan}
        summary |= {"p10": _quantile(known, 0.1), "p90": _quantile(known, 0.9)}
        return {
            name: summary[key] for name, key in zip(self.labels, self.statistics or ("mean",), strict=True)
        }


def _quantile(ordered: Reals, share: float) -> float:
    """The same as NumPy's, whose overhead alone would take longer than all the measuring."""
    if len(ordered) < LEAST_FOR_PERCENTILES:
        return np.nan
    rank, part = divmod(share * (len(ordered) - 1), 1)
    below, above = ordered[int(rank) : int(rank) + 2].tolist()
    return float(below + (above - below) * part)
