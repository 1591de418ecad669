"""What a row of the feature table is, and how its values over time become features."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np

from tracker.analysis.features.worm import Worm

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

    @property
    def labels(self) -> dict[str, str]:
        """By the name of each feature."""
        label = self.words.capitalize()
        return {f"{self.stem}_{key}": f"{label}, {STATISTICS[key]}" for key in self.statistics} or {
            self.stem: label
        }

    def of(self, worm: Worm) -> dict[str, float]:
        values = np.atleast_1d(self.values(worm))
        known = np.sort(values[np.isfinite(values)])
        summary = dict.fromkeys(STATISTICS, np.nan)
        if len(known):
            summary["mean"] = known.mean()
        if len(known) >= LEAST_FOR_PERCENTILES:
            ranks = np.arange(len(known))
            summary["p10"], summary["p90"] = np.interp((0.1 * ranks[-1], 0.9 * ranks[-1]), ranks, known)
        return {
            name: float(summary[key])
            for name, key in zip(self.labels, self.statistics or ("mean",), strict=True)
        }
