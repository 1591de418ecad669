"""Random data that have the table's correlations and no clusters, against which both counts are checked.

The paper's reference sets have independent features. Beside those, any one cloud that is stretched along
correlated features looks like several clusters.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import stats

from tracker.analysis.phenotype.clustering.kmeans import best_clustering
from tracker.analysis.phenotype.results import Floats, Ints

CLOUDS = 20
MOST_STARTS = 100
RISK = 0.025  # that chance passes for a cluster


@dataclass
class Clouds:
    """Each is uniform along the principal axes (Tibshirani et al. 2001), with exactly the rows' spread."""

    values: Floats
    ks: Ints
    starts: int
    seed: int

    @cached_property
    def within(self) -> Floats:
        """The sum of squares for each k: first the rows' own, from as few starts, and then each cloud's."""
        rng, values = np.random.default_rng(self.seed), self.values
        spreads = np.linalg.svd(values - values.mean(axis=0), compute_uv=False)[: len(values) - 1]
        draws = (rng.random((len(values), len(spreads))) for _ in range(CLOUDS))
        sets = [values, *(np.linalg.qr(draw - draw.mean(axis=0))[0] * spreads for draw in draws)]
        starts = min(self.starts, MOST_STARTS)
        return np.array([[best_clustering(one, k, starts, rng)[0] for k in self.ks.tolist()] for one in sets])


def errors_to_be_sure(comparisons: int = 1) -> float:
    """By how many standard errors the rows must beat the clouds."""
    return float(stats.t.isf(RISK / comparisons, CLOUDS - 1))
