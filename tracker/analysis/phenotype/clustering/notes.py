"""Sentences on how the clusters were found and counted."""

from collections.abc import Sequence

import numpy as np

from tracker.analysis.phenotype.clustering.clusters import FEWEST_ROWS, MOST_CLUSTERS
from tracker.analysis.phenotype.clustering.gap import GAP_ERRORS
from tracker.analysis.phenotype.clustering.jump import JUMP_POWER
from tracker.analysis.phenotype.effort import Effort
from tracker.analysis.phenotype.results import Clusters, MethodNote


def notes_on_clusters(clusters: Clusters | None, rows: int, effort: Effort) -> Sequence[str]:
    if clusters is None:
        return [f"Clustering needs at least {FEWEST_ROWS} rows."]
    notes, most = [], int(clusters.ks[-1])
    if rows > effort.most_clustered_rows:
        notes.append(
            f"The clusters and their number come from a sample of {effort.most_clustered_rows:,} rows. "
            "Every row then joined the nearest centre."
        )
    if most < MOST_CLUSTERS:
        notes.append(f"With so few different rows, at most {most} clusters were tried.")
    if clusters.jump_power != JUMP_POWER:
        notes.append(
            f"The jump method used the power {clusters.jump_power:.2g}. With so few rows or features, the "
            f"paper's {JUMP_POWER} tends to pick the most clusters, whatever the data."
        )
    if clusters.k_jump_published not in (None, clusters.k_jump):
        notes.append(
            f"The largest jump is at {clusters.k_jump_published} clusters, but random data with this table's "
            f"correlations gain about as much there. So the jump method's count is {clusters.k_jump}."
        )
    notes += _on_the_gap(clusters)
    if most in (clusters.k_gap, clusters.k_jump):
        notes.append(
            f"{most} is the most clusters that were tried, so choosing it means either that many or more, "
            "or that the rows form no clear clusters."
        )
    return list(map(MethodNote, notes))


def _on_the_gap(clusters: Clusters) -> list[str]:
    k, later = clusters.k_gap, clusters.k_jump
    notes = []
    if clusters.k_gap_published == 1 < k:
        notes.append(
            f"The paper's rule for the gap statistic stops at 1, but the gap is clearly higher at {k}."
        )
    elif clusters.k_gap_published not in (None, k):
        notes.append(
            f"Against the paper's random data, the gap statistic gives {clusters.k_gap_published} clusters, "
            "but that also counts slices of a cluster that is stretched along correlated features. The count "
            f"of {k} and the gap curve are against random data with this table's correlations."
        )
    if later > k and (clusters.gap - GAP_ERRORS * clusters.gap_error)[later - 1] > clusters.gap[k - 1]:
        notes.append(
            f"The gap statistic stops at {k}, but is clearly higher at {later}, which the "
            f"jump method chooses. Look at the {later} clusters too."
        )
    if lone := int((np.bincount(clusters.partitions[k - 1].cluster_of_row) == 1).sum()):
        notes.append(f"Of the gap statistic's {k} clusters, {lone} may be outliers: each is a single row.")
    return notes
