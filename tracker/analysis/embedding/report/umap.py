"""UMAP (McInnes, Healy & Melville 2018) for the few thousand points of a report.

umap-learn compiles for over a minute before its first map, and takes seconds to load for each later one.
"""

import numpy as np
from scipy import sparse

from tracker.analysis.compiling import compiled
from tracker.analysis.embedding.inputs.steps import Rows, Vectors
from tracker.analysis.track import Reals

DIMENSIONS, NEIGHBOURS, SEED = 3, 30, 42
A, B = 1.1214, 1.0575  # of the curve 1 / (1 + A d^2B) that fits a least distance of 0.25
EPOCHS, REPULSIONS = 300, 5  # each pull along an edge comes with this many pushes from chance points
LONGEST_MOVE = 4
ROWS_AT_ONCE = 500


def umap(vectors: Vectors) -> Reals:
    """Points × 3. Too few points to have neighbourhoods are left at their principal components."""
    centred = vectors - vectors.mean(axis=0, dtype=float)
    points = centred @ np.linalg.eigh(centred.T @ centred)[1][:, : -DIMENSIONS - 1 : -1]
    points *= 5 / (np.abs(points).max() or 1)
    if len(points) > DIMENSIONS + 1:
        graph = _fuzzy_graph(centred)
        points += np.random.default_rng(SEED).normal(0, 1e-4, points.shape)  # parts those that coincide
        _settle(points, graph.row.astype(np.int64), graph.col.astype(np.int64), graph.data / graph.data.max())
    return np.asarray(points)


def _fuzzy_graph(vectors: Reals) -> sparse.coo_array:
    count = len(vectors)
    others = min(NEIGHBOURS, count) - 1  # a point is its own first neighbour
    parts = [_nearest(vectors, start, others) for start in range(0, count, ROWS_AT_ONCE)]
    neighbours, distances = (np.concatenate(part) for part in zip(*parts, strict=True))
    beyond = distances - distances.min(axis=1, keepdims=True)
    # Each point's own unit of distance, at which its weights sum to log2 of its neighbours.
    low, high = np.full((count, 1), -30.0), np.full((count, 1), 30.0)
    for _ in range(24):
        middle = (low + high) / 2
        weights = np.exp(-beyond / np.exp(middle))
        is_too_long = weights.sum(axis=1, keepdims=True) > np.log2(others + 1)
        low, high = np.where(is_too_long, low, middle), np.where(is_too_long, middle, high)
    edges = np.arange(count).repeat(others), neighbours.ravel()
    directed = sparse.csr_array((weights.ravel(), edges), (count, count))
    return (directed + directed.T - directed * directed.T).tocoo()


def _nearest(vectors: Reals, start: int, others: int) -> tuple[Rows, Reals]:
    part, squares = slice(start, start + ROWS_AT_ONCE), np.square(vectors).sum(axis=1)
    distances = np.sqrt((squares[part, None] + squares - 2 * vectors[part] @ vectors.T).clip(0))
    np.fill_diagonal(distances[:, start:], np.inf)
    neighbours = np.argpartition(distances, others - 1)[:, :others].copy()
    return neighbours, np.take_along_axis(distances, neighbours, axis=1)


@compiled
def _settle(points: Reals, heads: Rows, tails: Rows, weights: Reals) -> None:
    chance = SEED
    for epoch in range(EPOCHS):
        rate = 1 - epoch / EPOCHS
        for edge in range(len(heads)):
            if int((epoch + 1) * weights[edge]) == int(epoch * weights[edge]):
                continue  # an edge acts as often as it weighs
            head, other = heads[edge], tails[edge]
            # Its moves all start from one place, so that the processor can work on several at once.
            start = points[head, 0], points[head, 1], points[head, 2]
            for push in range(REPULSIONS + 1):
                square = 1e-12
                for axis in range(DIMENSIONS):
                    square += (start[axis] - points[other, axis]) ** 2
                curve = A * np.float32(square) ** np.float32(B)
                force = 2 * B / (1 + curve) * (1 / (0.001 + square) if push else -curve / square)
                for axis in range(DIMENSIONS):
                    move = force * (start[axis] - points[other, axis])
                    move = rate * min(max(move, -LONGEST_MOVE), LONGEST_MOVE)
                    points[head, axis] += move
                    if not push:
                        points[other, axis] -= move
                chance = chance * 48_271 % 2_147_483_647
                other = chance * (len(points) - 1) >> 31
                other += other >= head  # any but itself
