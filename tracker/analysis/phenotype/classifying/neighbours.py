"""Cross-validated nearest neighbours, for many trials and growing numbers of features at once."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from tracker.analysis.compiling import compiled, inner
from tracker.analysis.phenotype.preparing.folds import at_most, can_be_tested, draw_folds
from tracker.analysis.phenotype.results import Floats, Ints

MOST_COUNTS = 300


class Trials(NamedTuple):
    folds: Ints  # rows × trials
    tested: Ints  # the rows whose strain is to be named

    @classmethod
    def draw(cls, strains: Ints, groups: Ints, count: int, most_tested: int, seed: int) -> Self:
        rng = np.random.default_rng(seed)
        folds = draw_folds(strains, groups, count, rng)
        return cls(folds, at_most(most_tested, np.flatnonzero(can_be_tested(strains, groups)), rng))


def counts_up_to(features: int) -> Ints:
    """1, 2, 3 ... `features`. Where those are many, they thin out as they grow."""
    if features <= MOST_COUNTS:
        return np.arange(1, features + 1)
    return np.unique(np.geomspace(1, features, MOST_COUNTS).round().astype(np.intp))


def neighbours_strains(values: Floats, strains: Ints, counts: Ints, trials: Trials) -> NDArray[np.int16]:
    """Tested rows × counts × trials: the strain of the nearest row in another fold, on the first columns."""
    columns = np.ascontiguousarray(values.T)
    counts, folds, tested = map(np.ascontiguousarray, (counts, *trials))
    found = np.empty((len(tested), len(counts), folds.shape[1]), np.int16)
    # Rows that share a fold in every trial are ruled out once, not in each search.
    companions = np.unique(folds, axis=0, return_inverse=True)[1].ravel()
    spare = np.empty((2, len(values)))
    labels, bits = strains.astype(np.int16), spare.view(np.int64)
    _search(columns, labels, folds, companions, counts, tested, found, spare, bits)
    return found


def error_curve(values: Floats, strains: Ints, trials: Trials) -> tuple[Ints, Floats]:
    """Growing numbers of the first columns, and the error with each: counts × trials."""
    counts = counts_up_to(values.shape[1])
    found = neighbours_strains(values, strains, counts, trials)
    return counts, (found != strains[trials.tested].astype(np.int16)[:, None, None]).mean(axis=0)


@compiled
def _search(
    columns: Floats,
    strains: NDArray[np.int16],
    folds: Ints,
    companions: Ints,
    counts: Ints,
    tested: Ints,
    found: NDArray[np.int16],
    spare: Floats,
    bits: NDArray[np.int64],
) -> None:
    rows, distances = len(strains), spare[0]
    for t in range(len(tested)):
        row, used = tested[t], 0
        for i in range(rows):
            distances[i] = np.inf if companions[i] == companions[row] else 0.0
        for c in range(len(counts)):
            for f in range(used, counts[c]):
                own = columns[f, row]
                for i in range(rows):
                    distances[i] += (columns[f, i] - own) * (columns[f, i] - own)
            used = counts[c]
            _first_outside_the_fold(bits[0], bits[1], strains, folds, row, found[t, c])


@inner
def _first_outside_the_fold(
    distances: NDArray[np.int64],
    keys: NDArray[np.int64],
    strains: NDArray[np.int16],
    folds: Ints,
    row: int,
    found: NDArray[np.int16],
) -> None:
    """Walks out from the nearest row until each trial has one. That seldom takes more than three.

    Positive floats sort as their bits do. With the row's number in the lowest bits, finding the nearest
    is a minimum of integers, which vectorises; distances equal to nine digits go to the earlier row.
    """
    for i in range(len(keys)):
        keys[i] = distances[i] >> 20 << 20 | i
    waiting = len(found)
    for trial in range(len(found)):
        found[trial] = -1
    while waiting:
        least = 2**63 - 1
        for i in range(len(keys)):
            least = keys[i] if keys[i] < least else least
        nearest = least & (2**20 - 1)
        keys[nearest] = 2**63 - 1
        for trial in range(len(found)):
            if found[trial] < 0 and folds[nearest, trial] != folds[row, trial]:
                found[trial] = strains[nearest]
                waiting -= 1
