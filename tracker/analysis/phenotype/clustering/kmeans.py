"""Lloyd's k-means from many starts, on the rows' inner products.

Each cluster keeps the sum of its members' products with every row. A step then costs only the rows
that change cluster, whatever the number of features.
"""

import numpy as np
from numpy.typing import NDArray

from tracker.analysis.compiling import compiled, inner
from tracker.analysis.phenotype.preparing.classes import means_of
from tracker.analysis.phenotype.results import Floats, Ints

MOST_STEPS = 300
LANES = 32  # rows are padded to a multiple of this, so that the vectorised loops have no slow tail

type Singles = NDArray[np.float32]
type Labels = NDArray[np.int32]


def best_clustering(values: Floats, k: int, starts: int, rng: np.random.Generator) -> tuple[float, Ints]:
    """The sum of squares within the clusters, and each row's cluster."""
    clusters = np.unique(best_partition(values, k, starts if k > 1 else 1, rng), return_inverse=True)[1]
    within = ((values - means_of(values, clusters)[clusters]) ** 2).sum()
    least = 1e-12 * (values**2).sum()  # where each cluster is one point, many times over
    return float(max(within, least)), clusters


def best_partition(values: Floats, k: int, starts: int, rng: np.random.Generator) -> Ints:
    """Each row's cluster, in the best of the runs that each start from k different rows."""
    rows = len(values)
    padded = np.pad(values - values.mean(axis=0), ((0, -rows % LANES), (0, 0)))
    products = (padded[:rows] @ padded.T).astype(np.float32)
    labels = np.zeros((3, len(padded)), np.int32)
    sums = np.empty((k + 1, len(padded)), np.float32)
    _search(products, rng.random((starts, k)), np.arange(rows), labels, sums, np.empty((2, k)))
    return labels[2, :rows].astype(np.intp)


@compiled
def _search(
    products: Singles, draws: Floats, order: Ints, labels: Labels, sums: Singles, stats: Floats
) -> None:
    rows, k = len(products), draws.shape[1]
    now, new, best = labels[0], labels[1], labels[2]
    sizes, squares = stats[0], stats[1]  # squares: the squared length of each cluster's sum
    most_explained = -1.0
    for start in range(len(draws)):
        for c in range(k):
            pick = c + int(draws[start, c] * (rows - c))
            order[c], order[pick] = order[pick], order[c]
            row = order[c]
            sizes[c], squares[c] = 1.0, products[row, row]
            for i in range(sums.shape[1]):
                sums[c, i] = products[row, i]
        _assign(sums, sizes, squares, new)
        _gather(products, new, now, sums, sizes)
        explained = 0.0
        for _ in range(MOST_STEPS):
            explained = _measure(sums, now, rows, sizes, squares)
            _assign(sums, sizes, squares, new)
            if not _move(products, new, now, sums, sizes):
                break
        if explained > most_explained:
            most_explained = explained
            for i in range(rows):
                best[i] = now[i]


@inner
def _assign(sums: Singles, sizes: Floats, squares: Floats, new: Labels) -> None:
    least = sums[-1]
    for i in range(len(least)):
        least[i] = np.inf
    for c in range(len(sizes)):
        if sizes[c] > 0:
            offset, slope = np.float32(squares[c] / (sizes[c] * sizes[c])), np.float32(2 / sizes[c])
            for i in range(len(least)):
                distance, so_far, label = offset - slope * sums[c, i], least[i], new[i]
                new[i] = np.int32(c) if distance < so_far else label
                least[i] = distance if distance < so_far else so_far


@inner
def _gather(products: Singles, new: Labels, now: Labels, sums: Singles, sizes: Floats) -> None:
    for c in range(len(sizes)):
        sizes[c] = 0.0
        for i in range(sums.shape[1]):
            sums[c, i] = 0.0
    for row in range(len(products)):
        now[row] = c = new[row]
        sizes[c] += 1
        for i in range(sums.shape[1]):
            sums[c, i] += products[row, i]


@inner
def _move(products: Singles, new: Labels, now: Labels, sums: Singles, sizes: Floats) -> bool:
    has_moved = False
    for row in range(len(products)):
        source, target = now[row], new[row]
        if source != target:
            now[row], has_moved = target, True
            sizes[source] -= 1
            sizes[target] += 1
            for i in range(sums.shape[1]):
                sums[source, i] -= products[row, i]
            for i in range(sums.shape[1]):
                sums[target, i] += products[row, i]
    return has_moved


@inner
def _measure(sums: Singles, now: Labels, rows: int, sizes: Floats, squares: Floats) -> float:
    """Updates `squares`, and returns the sum of squares between the clusters."""
    for c in range(len(sizes)):
        squares[c] = 0.0
    for row in range(rows):
        squares[now[row]] += sums[now[row], row]
    explained = 0.0
    for c in range(len(sizes)):
        if sizes[c] > 0:
            explained += squares[c] / sizes[c]
    return explained
