"""The section on the clusters that the recordings form by themselves."""

import numpy as np

from tracker.analysis.pages.parts import Chart, Part
from tracker.analysis.phenotype.report import findings
from tracker.analysis.phenotype.report.sections import charts
from tracker.analysis.phenotype.report.words import joined
from tracker.analysis.phenotype.results import Clusters, Partition, Results

MOST_DOTS = 3000  # on each of these smaller maps


def cluster_parts(results: Results) -> list[Part]:
    if not (clusters := results.clusters):
        return []
    made: list[Part] = [
        f"k-means sorts the recordings into k clusters by their features, without their labels, from "
        f"{clusters.starts:,} starts for each k. Two rules then choose k.",
        *_choices(clusters),
    ]
    for partition, rules in findings.chosen_partitions(clusters):
        made += _partition(results, partition, f"Chosen by {joined(rules)}.")
    return made


def _choices(clusters: Clusters) -> list[Chart]:
    k_axis = charts.titled("Clusters, k")
    gap = charts.curves(clusters.ks, {"Gap": clusters.gap}, k_axis, charts.titled("Gap"), clusters.k_gap)
    gap["data"][0]["error_y"] = {"array": clusters.gap_error.round(5).tolist(), "thickness": 1}
    jump = charts.curves(
        clusters.ks,
        {"Jump": clusters.jump},
        k_axis,
        charts.titled("Share of the largest jump"),
        clusters.k_jump,
    )
    gap_caption = "How much tighter the clusters are than in random data"
    if clusters.is_gap_against_clouds:
        gap_caption += (
            " with this table's correlations. The choice is the first k that is clearly above 0, and not "
            "clearly below a later one within the published rule's count; or 1 if there is none."
        )
    elif clusters.k_gap_published not in (None, clusters.k_gap):
        gap_caption += ". The choice is the first k on which no later one clearly improves."
    else:
        gap_caption += ". The choice is the first k on which the next does not clearly improve."
    jump_caption = (
        "How much each further cluster adds. The choice is the largest jump that random data with this "
        "table's correlations do not match."
    )
    if clusters.k_jump_runner_up:
        jump_caption += f" The runner-up is {clusters.k_jump_runner_up}."
    return [
        Chart(f"Gap statistic: k = {clusters.k_gap}", gap, gap_caption),
        Chart(f"Jump method: k = {clusters.k_jump}", jump, jump_caption),
    ]


def _partition(results: Results, partition: Partition, caption: str) -> list[Chart]:
    numbers = [str(cluster + 1) for cluster in range(partition.k)]
    is_wide = len(results.strains) > charts.MOST_NUMBERED
    made = []
    if components := results.components:
        count = len(results.row_names)
        rows = np.linspace(0, count - 1, min(count, MOST_DOTS)).astype(int)
        texts, kinds = charts.hover_texts(results), partition.cluster_of_row[rows]
        traces = charts.coloured_dots(
            components.scores[rows], [texts[row] for row in rows], kinds, dict(enumerate(numbers))
        )
        traces += charts.centres(partition.scores, [f"cluster {n}" for n in numbers])
        sample = f" {len(rows):,} of the recordings are shown." if len(rows) < count else ""
        figure = charts.map_figure(traces, components.variance_share, 390)
        made.append(
            Chart(f"{partition.k} clusters", figure, f"{caption} Diamonds are centres.{sample}", is_wide)
        )
    if (counts := partition.by_strain) is not None:
        order = np.argsort(counts.argmax(axis=1), kind="stable")
        strains = [results.strains[strain] for strain in order]
        figure = charts.matrix(counts[order], ("Strain", strains), ("Cluster", numbers), "d")
        figure["layout"]["height"] = max(figure["layout"]["height"], 390)
        made.append(Chart(f"{partition.k} clusters, by strain", figure, "Counts of recordings.", is_wide))
    return made
