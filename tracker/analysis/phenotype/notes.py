"""Sentences on what the analysis could not do, and on the bounds that it met."""

import numpy as np

from tracker.analysis.phenotype.clusters import FEWEST_ROWS, GAP_ERRORS, JUMP_POWER, MOST_CLUSTERS
from tracker.analysis.phenotype.cohort import Cohort, some
from tracker.analysis.phenotype.effort import Effort
from tracker.analysis.phenotype.folds import batch_strains
from tracker.analysis.phenotype.results import NO_STRAIN, Clusters, Ints, Selection
from tracker.analysis.tables.table import Table

FEW_ANIMALS = 5


def on_strains(cohort: Cohort, tested: Ints, group_column: str | None) -> list[str]:
    """`tested` are the rows whose strain is in more than one group."""
    names = cohort.strain_names
    if not names:
        return ["The rows have no labels, so they were clustered but not classified."]
    notes = []
    if unlabelled := int((~cohort.is_labelled).sum()):
        notes.append(
            f"Rows with no label ({unlabelled:,}) were clustered, but no classifier learnt from them."
        )
    if len(names) == 1:
        return [*notes, f"{names[0]} is the only strain, so there is nothing to tell apart."]
    kept = set(cohort.strains[tested].tolist())
    if alone := [name for strain, name in enumerate(names) if strain not in kept]:
        reason = f"in one group of '{group_column}'" if group_column else "from one animal"
        notes.append(
            f"A strain whose rows are all {reason} cannot be tested, and is left out of the feature "
            f"selection and the accuracies: {some(alone)}."
        )
    if len(kept) < 2:
        return [*notes, "Fewer than two strains can be tested, so there are no accuracies."]
    animals = np.bincount(batch_strains(cohort.strains[tested], cohort.animals[tested]))
    if few := [names[strain] for strain in sorted(kept) if animals[strain] < FEW_ANIMALS]:
        notes.append(f"Figures for strains with fewer than {FEW_ANIMALS} animals are rough: {some(few)}.")
    return notes


def on_days(table: Table, cohort: Cohort) -> list[str]:
    if "day" not in table.details:
        return []
    strains, days = cohort.strains.tolist(), table.details["day"][cohort.rows].tolist()
    visits = {(day, strain) for day, strain in zip(days, strains, strict=True) if day and strain != NO_STRAIN}
    if len({strain for _, strain in visits}) < 2 or len({day for day, _ in visits}) < len(visits):
        return []
    return [
        "No two strains were recorded on the same day, so differences between days may pass for differences "
        "between strains. Record the control beside each strain."
    ]


def on_selection(selection: Selection, strains: Ints, effort: Effort) -> list[str]:
    sizes = np.unique(strains, return_counts=True)[1]
    all_pairs = len(sizes) * (len(sizes) - 1) // 2
    bounds = []
    if len(selection.pairs) < all_pairs:
        bounds.append(
            f"Features were ranked for {len(selection.pairs):,} of the {all_pairs:,} pairs of strains: "
            "up to half are a strain and its nearest, and the rest were drawn at random."
        )
    if sizes.max() > effort.most_pair_rows:
        bounds.append(f"The ranking used a sample of at most {effort.most_pair_rows:,} rows of each strain.")
    if len(selection.ranking) > effort.most_pair_features:
        bounds.append(
            f"For each pair of strains, the {effort.most_pair_features:,} features whose means differ most "
            "went through elimination, and the rest were ranked by that difference."
        )
    if len(strains) > effort.most_tested_rows:
        bounds.append(
            f"The error curves test a sample of {effort.most_tested_rows:,} rows against all the others, and "
            f"their confusion tables at most {10 * effort.most_tested_rows:,}. The accuracies test every row."
        )
    return bounds


def on_clusters(clusters: Clusters | None, rows: int, effort: Effort) -> list[str]:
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
    notes += _on_the_gap(clusters)
    if most in (clusters.k_gap, clusters.k_jump):
        notes.append(
            f"{most} is the most clusters that were tried, so choosing it means either that many or more, "
            "or that the rows form no clear clusters."
        )
    return notes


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
