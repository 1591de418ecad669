"""k-means for each k, and the number of clusters by the gap statistic and by the jump method."""

from functools import partial

import numpy as np
from scipy import stats
from sklearn.metrics import pairwise_distances_argmin

from tracker.analysis.phenotype.clustering.clouds import CLOUDS, clouds_like
from tracker.analysis.phenotype.clustering.kmeans import best_partition
from tracker.analysis.phenotype.effort import Effort
from tracker.analysis.phenotype.preparing.classes import means_of, tally
from tracker.analysis.phenotype.preparing.folds import at_most
from tracker.analysis.phenotype.results import NO_STRAIN, Clusters, Floats, Ints, Partition
from tracker.analysis.phenotype.tasks import Step

MOST_CLUSTERS = 10
REFERENCE_SETS = 5  # B
GAP_ERRORS = 3  # a
JUMP_POWER = -7
FEWEST_ROWS = 4
CLOUD_STARTS = 100
CLOUD_RISK = 0.025  # that chance passes for a cluster, shared among the numbers compared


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
    gap, gap_error, k_gap = gap_statistic(within[0], within[1:])
    k_published = k_gap
    if k_gap == 1:  # also where several clusters are equally far apart, as the first split then gains little
        k_gap = int(np.argmax(gap >= (gap - GAP_ERRORS * gap_error).max())) + 1
    if k_gap > 1 and (redone := _gap_against_clouds(values, ks, k_gap, effort, seed)):
        gap, gap_error, k_gap = redone
    power = jump_power(within[1:])
    jump = jumps(within[0], power)
    by_jump = ks[np.argsort(-jump, kind="stable")].tolist()
    partitions = []
    for k, (_, clusters) in zip(ks.tolist(), found, strict=False):
        if len(values) < len(scaled):
            clusters = pairwise_distances_argmin(scaled, means_of(values, clusters))
        partitions.append(_partition(k, clusters, scores, strains))
    return Clusters(
        ks=ks,
        starts=effort.starts,
        within=within[0],
        gap=gap,
        gap_error=gap_error,
        jump=jump,
        k_gap=k_gap,
        k_jump=by_jump[0],
        k_jump_runner_up=by_jump[1] if len(ks) > 1 else None,
        partitions=tuple(partitions),
        jump_power=power,
        k_gap_published=k_published,
    )


def gap_statistic(within: Floats, within_references: Floats) -> tuple[Floats, Floats, int]:
    """gap(k), s(k), and the first k with gap(k) ≥ gap(k + 1) − a s(k + 1) (Tibshirani et al. 2001)."""
    logs = np.log(within_references)
    gap, error = logs.mean(axis=0) - np.log(within), logs.std(axis=0) * np.sqrt(1 + 1 / len(logs))
    is_enough = np.append(gap[:-1] >= (gap - GAP_ERRORS * error)[1:], True)
    return gap, error, int(is_enough.argmax()) + 1


def _gap_against_clouds(
    values: Floats, ks: Ints, k: int, effort: Effort, seed: int
) -> tuple[Floats, Floats, int] | None:
    """With the fewest clusters that beat the clouds, and that no more up to k beat. None if that is k."""
    rng, starts = np.random.default_rng(seed), min(effort.starts, CLOUD_STARTS)
    sets = [values, *clouds_like(values, rng)]
    within = np.array([[_best(one, count, starts, rng)[0] for count in ks.tolist()] for one in sets])
    gap, error, _ = gap_statistic(within[0], within[1:])
    surely = gap - stats.t.isf(CLOUD_RISK / (k - 1), CLOUDS - 1) * error
    gap[0] = surely[0] = 0  # the clouds have the rows' spread, but for rounding
    fewest = int(np.argmax((surely >= 0) & (gap >= surely[:k].max()))) + 1
    return None if fewest == k else (gap, error, fewest)


def jump_power(within_references: Floats) -> float:
    """The paper's, unless the table has too few rows or features for it.

    Too strong a power always picks the most clusters. This is at most half of the one that would make
    the jumps of the reference sets, which have no clusters, all alike.
    """
    fall = np.log(within_references[:, 0] / within_references[:, -1]).mean()
    return float(max(JUMP_POWER, -np.log(within_references.shape[1]) / max(fall, 1e-9) / 2))


def jumps(distortions: Floats, power: float) -> Floats:
    """Differences of the transformed distortion (Sugar & James 2003), as shares of the largest."""
    differences = np.diff((distortions / distortions.min()) ** power, prepend=0)
    return np.asarray(differences / differences.max())


def _cluster(values: Floats, k: int, starts: int, seed: int, set_number: int) -> tuple[float, Ints]:
    """Set 0 is the data. The others are uniform over each feature's range."""
    if set_number:
        rng = np.random.default_rng([seed, set_number])
        values = rng.uniform(values.min(axis=0), values.max(axis=0), values.shape)
    return _best(values, k, starts, np.random.default_rng([seed, set_number, k]))


def _best(values: Floats, k: int, starts: int, rng: np.random.Generator) -> tuple[float, Ints]:
    """The sum of squares within the clusters, and each row's cluster."""
    clusters = np.unique(best_partition(values, k, starts if k > 1 else 1, rng), return_inverse=True)[1]
    within = ((values - means_of(values, clusters)[clusters]) ** 2).sum()
    least = 1e-12 * (values**2).sum()  # where each cluster is one point, many times over
    return float(max(within, least)), clusters


def _partition(k: int, clusters: Ints, scores: Floats, strains: Ints) -> Partition:
    _, firsts, clusters, sizes = np.unique(
        clusters, return_index=True, return_inverse=True, return_counts=True
    )
    clusters = np.lexsort((firsts, -sizes)).argsort()[clusters]
    centres = np.pad(means_of(scores, clusters), ((0, k - len(sizes)), (0, 0)), constant_values=np.nan)
    known = strains != NO_STRAIN
    by_strain = tally(strains[known], clusters[known], (strains.max() + 1, k)) if known.any() else None
    return Partition(k, clusters, centres, by_strain)
