from dataclasses import replace

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from tests.tracker.analysis.phenotype.cohorts import QUICK, blobs
from tracker.analysis.phenotype.analysis import analyse
from tracker.analysis.phenotype.clusters import gap_statistic, jump_power, jumps
from tracker.analysis.phenotype.kmeans import best_partition


@pytest.mark.parametrize("k", [2, 5, 10])
def test_one_start_ends_where_lloyd_does(k):
    values = np.random.default_rng(k).normal(size=(75, 12))
    rows = list(range(75))
    for place, draw in enumerate(np.random.default_rng(0).random(k)):
        pick = place + int(draw * (75 - place))
        rows[place], rows[pick] = rows[pick], rows[place]
    expected = KMeans(k, init=values[rows[:k]], tol=0).fit(values).labels_
    assert (best_partition(values, k, 1, np.random.default_rng(0)) == expected).all()


@pytest.mark.parametrize(("k", "size", "features"), [(3, 8, 100), (4, 20, 10), (6, 12, 40)])
def test_planted_clusters_are_found(k, size, features):
    clusters = analyse(blobs(k, size, features), effort=replace(QUICK, starts=200)).clusters
    assert (clusters.k_gap, clusters.k_jump) == (k, k)
    assert clusters.k_jump_runner_up != k
    assert adjusted_rand_score(clusters.partitions[k - 1].cluster_of_row, np.arange(k * size) // size) == 1


@pytest.mark.parametrize("features", [2, 50])
def test_one_blob_is_one_cluster(features):
    clusters = analyse(blobs(1, 80, features), effort=QUICK).clusters
    assert (clusters.k_gap, clusters.k_jump) == (1, 1)


def test_the_gap_takes_the_first_k_within_three_errors():
    references = np.exp([[5.1] * 4, [4.9] * 4])
    error = 0.1 * np.sqrt(1.5)
    gap, errors, k = gap_statistic(np.exp([5, 4.6, 4.25, 3]), references)
    assert gap == pytest.approx([0, 0.4, 0.75, 2])
    assert errors == pytest.approx(error)
    assert k == 2


def test_jumps_use_the_papers_power_on_a_table_of_its_size():
    assert jump_power(np.linspace([1.025], [1], 10).T) == -7
    assert jumps(np.array([4, 2, 1]), -7) == pytest.approx(np.array([1, 127, 16256]) / 16256)
