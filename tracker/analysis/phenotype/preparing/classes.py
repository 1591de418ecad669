"""Means and counts for each class of rows, such as a strain or a cluster."""

import numpy as np
from numpy.typing import NDArray

from tracker.analysis.phenotype.results import Floats, Ints


def means_of(values: Floats, classes: Ints) -> Floats:
    """A row for each class. They must count from 0 without a gap."""
    sizes = np.bincount(classes)
    sums = np.add.reduceat(values[np.argsort(classes, kind="stable")], np.cumsum(sizes) - sizes)
    return np.asarray(sums / sizes[:, None])


def tally(rows: NDArray[np.integer], columns: NDArray[np.integer], shape: tuple[int, int]) -> Ints:
    """How often each pair of a row and a column occurs."""
    return np.bincount((rows * shape[1] + columns).ravel(), minlength=shape[0] * shape[1]).reshape(shape)


def confusion_of(truth: Ints, predicted: NDArray[np.integer], strain_count: int) -> Floats:
    """`predicted` is rows × trials. Each row of the result sums to 1, or is NaN for an untested strain."""
    counts = tally(truth[:, None], predicted, (strain_count, strain_count))
    totals = counts.sum(axis=1, keepdims=True)
    return np.asarray(counts / np.where(totals, totals, np.nan))
