from dataclasses import replace

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from tests.tracker.analysis.phenotype.cohorts import QUICK, blobs, table_apart
from tracker.analysis.phenotype.analysis import analyse
from tracker.analysis.phenotype.clustering.gap import gap_statistic
from tracker.analysis.phenotype.clustering.jump import jump_power, jumps
from tracker.analysis.phenotype.clustering.kmeans import best_partition
from tracker.analysis.tables.table import table_of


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


def test_one_blob_of_correlated_and_skewed_features_is_one_cluster():
    results = analyse(replace(table_apart([40], 100), labels=None), effort=QUICK)
    assert results.clusters.k_gap == 1 < results.clusters.k_gap_published
    assert f"gives {results.clusters.k_gap_published} clusters" in " ".join(results.notes)


def test_stretched_clusters_are_not_counted_twice():
    clusters = analyse(replace(table_apart([25] * 3, 253, 3), labels=None), effort=QUICK).clusters
    assert clusters.k_gap == 3 < clusters.k_gap_published


def test_a_jump_that_correlations_explain_does_not_count():
    values = np.random.default_rng(0).normal(size=(30, 3)) @ np.random.default_rng(1).normal(size=(3, 200))
    results = analyse(table_of(values), effort=QUICK)
    assert results.clusters.k_jump == 1 < results.clusters.k_jump_published
    assert "So the jump method's count is 1" in " ".join(results.notes)


def test_a_gap_that_stops_early_goes_on():
    corners = np.repeat([[0, 0], [0, 12], [12, 0], [12, 12]], 12, axis=0)
    results = analyse(table_of(corners + blobs(1, 48, 2).values), effort=QUICK)
    assert results.clusters.k_gap == 4
    assert "stops at 1, but the gap is clearly higher at 4" in " ".join(results.notes)


def test_a_cluster_of_one_row_is_noted():
    table = blobs(1, 20, 100)
    table.values[0] += 20
    assert "2 clusters, 1 may be outliers" in " ".join(analyse(table, effort=QUICK).notes)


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


def test_clusters_that_are_equally_far_apart_are_counted():
    planted = np.repeat(np.arange(4), 20)
    values = 10 * np.eye(4, 8)[planted] + np.random.default_rng(32).normal(size=(80, 8))
    clusters = analyse(table_of(values), jobs=1, effort=QUICK).clusters
    assert (clusters.k_gap, clusters.k_gap_published) == (4, 1)
