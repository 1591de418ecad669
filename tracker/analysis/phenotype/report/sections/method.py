"""The sections on the features that matter, and on what went into the analysis."""

from importlib.metadata import version

import numpy as np

from tracker.analysis.pages.parts import Bullets, Chart, Listing, Part
from tracker.analysis.phenotype.report.sections import charts
from tracker.analysis.phenotype.report.sections.conclusions import split_notes
from tracker.analysis.phenotype.report.words import animal_counts, percent, row_counts, with_unit
from tracker.analysis.phenotype.results import Components, Results, Scalings, Selection
from tracker.words import counted

MOST_LISTED = 300
ERROR_AXIS = charts.titled("Nearest-neighbour error", tickformat=".1~%", rangemode="tozero")
ENOUGH_VARIANCE = 0.9


def feature_parts(results: Results) -> list[Part]:
    parts: list[Part] = []
    if results.components:
        parts.append(_variance(results.components))
    if results.scalings:
        parts.append(_scalings(results.scalings))
    if results.selection:
        parts += _selection(results, results.selection)
    return parts


def data_parts(results: Results) -> list[Part]:
    counts = zip(results.strains, row_counts(results), animal_counts(results), strict=True)
    parts: list[Part] = [Bullets("Further notes", split_notes(results)[1])]
    if rows := [(strain, str(recordings), str(animals)) for strain, recordings, animals in counts]:
        parts.append(Listing("Strains", (results.label, "Recordings", "Animals"), rows))
    if results.left_out:
        caption = "On the command line, --use COLUMN makes one a feature, and --ignore COLUMN leaves one out."
        left_out = list(results.left_out.items())
        parts.append(Listing("Columns that are not features", ("Column", "Why"), left_out, caption, 2))
    return [
        *parts,
        f"{percent(np.isnan(results.values).mean())} of the features' values are missing. Made by wormtrack "
        f"{version('wormtrack')} with seed {results.seed}, after Geng et al. (Genetics, 2003). The numbers "
        "are in summary.json and the CSV tables beside this file.",
    ]


def _variance(components: Components) -> Chart:
    total = np.cumsum(components.variance_share)
    enough = min(int(np.searchsorted(total, ENOUGH_VARIANCE)) + 1, len(total))
    figure = charts.curves(
        np.arange(1, len(total) + 1),
        {"Variance": total},
        charts.titled("Principal components"),
        charts.titled("Share of the variance", tickformat=".0%", range=[0, 1.02]),
        enough,
    )
    caption = f"It takes {counted(enough, 'component')} to hold {percent(total[enough - 1])} of the variance."
    return Chart("Variance in the leading components", figure, caption)


def _scalings(scalings: Scalings) -> Chart:
    x_axis = charts.titled("Principal components")
    figure = charts.curves(scalings.component_counts, scalings.errors, x_axis, ERROR_AXIS)
    caption = "Lower is better. The maps, prototypes and clusters use the sigmoid, which tames outliers."
    return Chart("Three ways of scaling the features", figure, caption)


def _selection(results: Results, selection: Selection) -> list[Part]:
    lines = {"Among all strains": selection.errors, "Between two strains at a time": selection.pair_errors}
    x_axis = charts.titled("Best features used")
    figure = charts.curves(selection.feature_counts, lines, x_axis, ERROR_AXIS, selection.kept)
    kept = counted(selection.kept, "selected feature")
    flatters = "The features were chosen with all the recordings, as published, so this flatters."
    ranked = [
        (str(rank), with_unit(results.features[feature]))
        for rank, feature in enumerate(selection.ranking[: min(selection.kept, MOST_LISTED)], 1)
    ]
    return [
        Chart(
            "Error against the number of features",
            figure,
            f"Features are ranked by backward elimination for {counted(len(selection.pairs), 'pair')} of "
            f"strains. The dotted line marks the first clear dip, at {selection.kept}. {flatters} Quote the "
            "accuracies in the summary instead.",
            is_wide=True,
        ),
        charts.confusion_chart(
            "Nearest neighbour on all features", selection.confusion_all, results.strains, "Cross-validated."
        ),
        charts.confusion_chart(
            f"Nearest neighbour on {kept}", selection.confusion_kept, results.strains, flatters
        ),
        Listing(f"The {kept}", ("Rank", "Feature"), ranked, "feature_ranking.csv ranks them all.", 2),
    ]
