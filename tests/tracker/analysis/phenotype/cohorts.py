"""Made-up feature tables."""

import sys

import numpy as np
import pandas as pd

from tracker.analysis.phenotype.effort import Effort
from tracker.analysis.tables.table import table_of

QUICK = Effort(starts=30, trials=5, repeats=1)


def strains_apart(sizes, features, effect=1.0, seed=0, changed=0.3, factors=8, untidy=True):
    """Values and strains. Features share factors; untidy ones are skewed, with outliers and mixed units.

    A strain differs in a share of its features and of its factors, by about `effect` standard deviations.
    """
    rng = np.random.default_rng(seed)
    strains = np.repeat(np.arange(len(sizes)), sizes)

    def varying(columns):
        shape = len(sizes), columns
        shifts = effect * rng.normal(size=shape) * (rng.random(shape) < changed)
        return shifts[strains] + rng.normal(size=(len(strains), columns))

    values = varying(features)
    if factors:
        loadings = rng.normal(size=(factors, features)) * (rng.random((factors, features)) < 0.3)
        values += varying(factors) @ loadings
        values /= np.sqrt(1 + (loadings**2).sum(axis=0))
    if untidy:
        values += 8 * rng.standard_t(2, values.shape) * (rng.random(values.shape) < 0.01)
        values[:, ::3] = np.exp(0.7 * values[:, ::3].clip(-8, 8))
        values *= 10 ** rng.uniform(-2, 3, features)
    return values, strains


def table_apart(sizes, features, effect=1.0, seed=0, **options):
    """As a table, in which the first strain is N2."""
    values, strains = strains_apart(sizes, features, effect, seed, **options)
    return table_of(values, np.array(["N2", *(f"s{number}" for number in range(1, len(sizes)))])[strains])


def rows_of(table, rows):
    return table_of(table.values[rows], table.labels[rows], table.groups[rows], table.features)


def blobs(k, size, features, seed=0):
    """Round clusters, well apart, with no labels."""
    rng = np.random.default_rng(seed)
    return table_of(
        np.repeat(3 * rng.normal(size=(k, features)), size, 0) + rng.normal(size=(k * size, features))
    )


def in_full(results):
    with np.printoptions(threshold=sys.maxsize, floatmode="unique"):
        return repr(results)


def save(table, path):
    frame = pd.DataFrame(table.values, columns=table.features)
    if table.labels is not None:
        frame.insert(0, "strain", table.labels)
    frame.to_csv(path, index=False)
    return path
