"""k-means for each k, and the number of clusters by the gap statistic and by the jump method."""

from functools import partial

import numpy as np
from sklearn.metrics import pairwise_distances_argmin

from tracker.analysis.phenotype.clustering.clouds import Clouds
from tracker.analysis.phenotype.clustering.gap import count_by_gap
from tracker.analysis.phenotype.clustering.jump import count_by_jump
from tracker.analysis.phenotype.clustering.kmeans import best_clustering
from tracker.analysis.phenotype.effort import Effort
from tracker.analysis.phenotype.preparing.classes import means_of, tally
from tracker.analysis.phenotype.preparing.folds import at_most
from tracker.analysis.phenotype.results import NO_STRAIN, Clusters, Floats, Ints, Partition
from tracker.analysis.phenotype.tasks import Step

MOST_CLUSTERS = 10
REFERENCE_SETS = 5  # B
FEWEST_ROWS = 4


def clusters_of(
    scaled: Floats, scores: Floats, strains: Ints, effort: Effort, seed: int, step: Step
) -> Clusters:
    """Past the bound, the clusters are found in a sample, and every row joins the nearest centre."""
    sample = at_most(effort.most_clustered_rows, np.arange(len(scaled)), np.random.default_rng(seed))
    values = scaled[sample]
    ks = np.arange(1, min(MOST_CLUSTERS, len(values) // 2, len(np.unique(values, axis=0))) + 1)
    sets = range(REFERENCE_SETS + 1)
    found = step.run(
        [partial(_cluster, values, k, effort.starts, seed, number) for number in sets for k in ks.tolist()]
    )
    within = np.reshape([squares for squares, _ in found], (len(sets), len(ks)))
    clouds = Clouds(values, ks, effort.starts, seed)
    gap, jump = count_by_gap(within[0], within[1:], clouds), count_by_jump(within[0], within[1:], clouds)
    partitions = []
    for k, (_, clusters) in zip(ks.tolist(), found, strict=False):
        if len(values) < len(scaled):
            clusters = pairwise_distances_argmin(scaled, means_of(values, clusters))
        partitions.append(_partition(k, clusters, scores, strains))
    return Clusters(
        ks=ks,
        starts=effort.starts,
        within=within[0],
        gap=gap.curve,
        gap_error=gap.errors,
        jump=jump.curve,
        k_gap=gap.k,
        k_jump=jump.k,
        k_jump_runner_up=jump.runner_up,
        partitions=tuple(partitions),
        jump_power=jump.power,
        k_gap_published=gap.k_published,
        k_jump_published=jump.k_published,
        is_gap_against_clouds=gap.is_against_clouds,
    )


def _cluster(values: Floats, k: int, starts: int, seed: int, set_number: int) -> tuple[float, Ints]:
    """Set 0 is the data. The others are uniform over each feature's range."""
    if set_number:
        rng = np.random.default_rng([seed, set_number])
        values = rng.uniform(values.min(axis=0), values.max(axis=0), values.shape)
    return best_clustering(values, k, starts, np.random.default_rng([seed, set_number, k]))


def _partition(k: int, clusters: Ints, scores: Floats, strains: Ints) -> Partition:
    _, firsts, clusters, sizes = np.unique(
        clusters, return_index=True, return_inverse=True, return_counts=True
    )
    clusters = np.lexsort((firsts, -sizes)).argsort()[clusters]
    centres = np.pad(means_of(scores, clusters), ((0, k - len(sizes)), (0, 0)), constant_values=np.nan)
    known = strains != NO_STRAIN
    by_strain = tally(strains[known], clusters[known], (int(strains.max()) + 1, k)) if known.any() else None
    return Partition(k, clusters, centres, by_strain)
