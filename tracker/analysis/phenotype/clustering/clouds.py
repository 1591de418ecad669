"""Reference sets for the gap statistic that have the table's correlations, and no clusters.

The paper's have independent features. Beside those, any one cloud that is stretched along correlated
features looks like several clusters.
"""

import numpy as np

from tracker.analysis.phenotype.results import Floats

CLOUDS = 20


def clouds_like(values: Floats, rng: np.random.Generator) -> list[Floats]:
    """Each is uniform along the principal axes (Tibshirani et al. 2001), with exactly the rows' spread."""
    spreads = np.linalg.svd(values - values.mean(axis=0), compute_uv=False)[: len(values) - 1]
    draws = (rng.random((len(values), len(spreads))) for _ in range(CLOUDS))
    return [np.linalg.qr(draw - draw.mean(axis=0))[0] * spreads for draw in draws]
