"""Classes of rows, such as strains, animals or clusters: their numbers, means and counts."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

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


def numbered(keys: np.ndarray) -> Ints:
    """In the order in which they first appear, so that no result depends on how ids are spelled."""
    _, firsts, numbers = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    return np.asarray(firsts.argsort().argsort()[numbers.ravel()])


def merged(first: Ints, second: Ints) -> Ints:
    """Rows that are together in either grouping are together in this one."""
    count = len(first)
    links = coo_array((np.ones(count), (first, count + second)), shape=(2 * count, 2 * count))
    return numbered(connected_components(links, directed=False)[1][first])
