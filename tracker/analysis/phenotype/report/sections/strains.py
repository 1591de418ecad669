"""The sections on strains: their map, their prototypes, telling them apart, and what resembles them."""

import numpy as np

from tracker.analysis.pages.parts import COLOURS, GREY, Chart, Listing, Part
from tracker.analysis.phenotype.report import findings
from tracker.analysis.phenotype.report.sections import charts
from tracker.analysis.phenotype.report.words import (
    NO_LABEL,
    NONE_OF_THESE,
    animal_counts,
    known_strains,
    number,
    percent,
    row_name,
    shortened,
)
from tracker.analysis.phenotype.results import NO_STRAIN, Floats, Resemblance, Results
from tracker.words import counted

MOST_LISTED = 1000


def map_parts(results: Results) -> list[Part]:
    if not (components := results.components):
        return []
    texts, strains = charts.hover_texts(results), results.strains
    caption = (
        "Each dot is a recording: point at it to see which. Dots that lie close together have like features."
    )
    if len(strains) > len(COLOURS):
        figure = charts.map_figure([_grey_dots(components.scores, texts)], components.variance_share, 560)
        figure["layout"]["updatemenus"] = [_strain_chooser(results)]
    else:
        names = dict(enumerate(strains)) | {NO_STRAIN: NO_LABEL}
        kinds = results.strain_of_row if strains else np.zeros_like(results.strain_of_row)
        traces = charts.coloured_dots(components.scores, texts, kinds, names if strains else {0: ""})
        if results.prototypes:
            traces += charts.centres(results.prototypes.scores, strains)
            caption += (
                " A diamond is a strain's centre. Click a name to hide it, or double-click to see it alone."
            )
        figure = charts.map_figure(traces, components.variance_share, 520)
    caption += " The map shows only part of the variance, so what overlaps here may still differ."
    return [Chart("The recordings on their first two principal components", figure, caption, True, "map")]


def resemblance_parts(results: Results) -> list[Part]:
    if not results.resemblances:
        return []
    header = "Recording", "Its label", "Resembles", "Ranking, if it is one of them", "Distance", "Typicality"
    caption = (
        "Distance is to the first strain of the ranking, and 1 is usual for that strain's own animals. "
        "Typicality is the share of known animals that lie at least as far from their strain."
    )
    if len(results.resemblances) > MOST_LISTED:
        caption += f" These are the first {MOST_LISTED:,}; resemblance.csv has them all."
    return [
        f"Each recording is compared with {known_strains(results)}. “None of these” means that it is too "
        "unlike even the nearest. Resemblance suggests a shared pathway, and does not prove one.",
        Listing(
            "Each recording", header, list(map(_resembles, results.resemblances[:MOST_LISTED])), caption, 4
        ),
    ]


def accuracy_parts(results: Results) -> list[Part]:
    if not (validation := results.validation):
        return []
    best, published, strains = validation.recommended, validation.published, results.strains
    animals = animal_counts(results)
    others, shares = findings.mistaken_for(best.confusion)
    rows = [
        (
            strains[strain],
            f"{strains[others[strain]]} ({percent(shares[strain])})" if shares[strain] else "–",
            str(animals[strain]),
            percent(best.confusion[strain, strain]),
            percent(published.confusion[strain, strain]),
        )
        for strain in np.argsort(np.diag(best.confusion), kind="stable")
    ]
    untested = "A dash means too few animals to test." if np.isnan(best.confusion).any() else ""
    header = ("Strain", "Most often mistaken for", "Animals", "Named rightly", "By the published method")
    return [
        f"These figures come from nested cross-validation in {validation.folds} folds: every step, from "
        "scaling to the choice of features, is done without the recordings on which it is tested. "
        f"Recordings of one {validation.kept_together} stay in one fold. In each table, a row adds up to "
        "100% and the diagonal is right.",
        charts.confusion_chart(
            f"Recommended classifier: {percent(best.accuracy)} right",
            best.confusion,
            strains,
            f"{validation.classifier[:1].upper()}{validation.classifier[1:].rstrip('.')}. From "
            f"{counted(validation.repeats, 'repeat')}; "
            f"{percent(best.balanced)} with all strains weighted alike.",
        ),
        charts.confusion_chart(
            f"Published method: {percent(published.accuracy)} right",
            published.confusion,
            strains,
            "The nearest neighbour on selected features, as in Geng et al. 2003; "
            f"{percent(published.balanced)} with all strains weighted alike.",
        ),
        Listing("Each strain, the hardest to name first", header, rows, untested, 2),
    ]


def prototype_parts(results: Results) -> list[Part]:
    if not (prototypes := results.prototypes) or len(strains := results.strains) < 2:
        return []
    is_wide = len(strains) > charts.MOST_NARROW
    between = np.where(np.eye(len(strains)), np.nan, prototypes.distances)
    distances = charts.matrix(between, ("From", strains), ("To", strains), ".1f", reversescale=True)
    nearest = charts.matrix(prototypes.nearest, ("Strain", strains), ("Nearest prototype", strains), "d")
    first, second = np.triu_indices(len(strains), 1)
    apart = prototypes.distances[first, second]
    pairs = [
        (strains[first[pair]], strains[second[pair]], number(apart[pair]))
        for pair in np.argsort(apart, kind="stable")[:30]
    ]
    return [
        "A strain's prototype is the mean of its scaled features.",
        Chart("Distances between prototypes", distances, "The darker, the more alike.", is_wide),
        Chart(
            "Recordings by their nearest prototype",
            nearest,
            "Each recording helped to make its own strain's prototype, so this flatters.",
            is_wide,
        ),
        Listing("The closest pairs", ("Strain", "Strain", "Distance"), pairs, "", 2, is_folded=not is_wide),
    ]


def _grey_dots(scores: Floats, texts: list[str]) -> charts.Figure:
    return charts.dots(scores, texts, "", COLOURS[0], 5) | {
        "selected": {"marker": {"color": COLOURS[4], "size": 10, "opacity": 1}},
        "unselected": {"marker": {"color": GREY, "opacity": 0.25}},
    }


def _strain_chooser(results: Results) -> charts.Figure:
    """There are too many strains to give each a colour."""
    choices = [("Highlight a strain", None)] + [
        (shortened(name), np.flatnonzero(results.strain_of_row == strain).tolist())
        for strain, name in enumerate(results.strains)
    ]
    buttons = [
        {"label": name, "method": "restyle", "args": [{"selectedpoints": [rows]}]} for name, rows in choices
    ]
    return {"buttons": buttons, "x": 0, "xanchor": "left", "y": 1.01, "yanchor": "bottom", "bgcolor": "white"}


def _resembles(row: Resemblance) -> tuple[str, ...]:
    likely = [match for match in row.matches[:3] if match.probability >= 0.01] or row.matches[:1]
    ranking = ", ".join(f"{match.strain} ({percent(match.probability)})" for match in likely)
    figures = number(row.matches[0].distance), percent(row.matches[0].typicality)
    return row_name(row.name), row.strain or "–", row.verdict or NONE_OF_THESE, ranking, *figures
