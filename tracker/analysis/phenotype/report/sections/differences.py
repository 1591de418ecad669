"""The section on how each strain differs from the control."""

import numpy as np

from tracker.analysis.pages.parts import COLOURS, Chart, Listing, Part
from tracker.analysis.phenotype.report import findings
from tracker.analysis.phenotype.report.sections import charts
from tracker.analysis.phenotype.report.words import feature_label, number, percent, with_unit
from tracker.analysis.phenotype.results import Effects, Results

MOST_FEATURES, MOST_PLOTTED, MOST_EACH, MOST_LISTED = 24, 4, 8, 900
DIVERGING = [[0, "#2166ac"], [0.25, "#92c5de"], [0.5, "#f7f7f7"], [0.75, "#f4a582"], [1, "#b2182b"]]


def difference_parts(results: Results) -> list[Part]:
    if not (effects := results.effects) or not (strains := findings.compared_strains(effects)):
        return []
    explanation = (
        f"Each strain is compared with {effects.control}, with one value for each animal. The effect size "
        "(Hedges' g) is the difference in standard deviations: 0.5 is moderate, and 2 is plain to see. "
        f"Of the differences that count, about {percent(effects.false_discovery_rate)} may be chance. "
        "Features are related, so one change in a worm shows in many."
    )
    strains.sort(key=lambda strain: -len(findings.differences(effects, strain)))
    shown = sorted(strains[: charts.MOST_NAMED])
    if not (features := findings.telling_features(effects, shown, MOST_FEATURES)):
        return [explanation, "No difference counts. effects.csv has every comparison."]
    plotted = features[:MOST_PLOTTED] if len(results.strains) <= len(COLOURS) else []
    return [
        explanation,
        _overview(results, effects, shown, features),
        *(_spread(results, feature) for feature in plotted),
        _listing(results, effects, strains),
    ]


def _overview(results: Results, effects: Effects, strains: list[int], features: list[int]) -> Chart:
    sizes, q = (array[np.ix_(strains, features)].T for array in (effects.hedges_g, effects.q))
    labels = [feature_label(results.features[feature]) for feature in features]
    names = [results.strains[strain] for strain in strains]
    limit = float(np.clip(np.nanpercentile(np.abs(sizes), 90), 1, 8))
    figure = charts.matrix(
        np.where(q <= effects.false_discovery_rate, sizes, np.nan),
        ("Feature", labels),
        ("Strain", names),
        "+.1f",
        colorscale=DIVERGING,
        zmin=-limit,
        zmax=limit,
        showscale=True,
        xgap=2,
        ygap=2,
        texttemplate="%{z:+.1f}" if len(names) <= charts.MOST_NUMBERED else "",
        textfont={"size": 12},
    )
    figure["layout"]["yaxis"] |= charts.named_axis("", labels, 64)
    figure["layout"]["height"] = max(130 + 24 * len(features), 240)
    caption = (
        f"Red is more than in {effects.control}, and blue is less. A blank is no difference that counts."
    )
    if len(strains) < len(findings.compared_strains(effects)):
        caption += f" These are the {len(strains)} strains that differ in the most features."
    return Chart("Effect sizes of the features that differ most", figure, caption, is_wide=True)


def _spread(results: Results, feature: int) -> Chart:
    name, texts = results.features[feature], charts.hover_texts(results)
    traces = []
    for strain, strain_name in enumerate(results.strains):
        rows = np.flatnonzero((results.strain_of_row == strain) & np.isfinite(results.values[:, feature]))
        traces.append(
            {
                "type": "box",
                "name": strain_name,
                "y": results.values[rows, feature].tolist(),
                "text": [texts[row] for row in rows],
                "hovertemplate": "%{text}<br>%{y:.4~g}<extra></extra>",
                "hoveron": "points",
                "boxpoints": "all" if len(results.row_names) <= 2000 else "outliers",
                "pointpos": 0,
                "jitter": 0.6,
                "marker": {"color": charts.colour_of(strain), "size": 4.5, "opacity": 0.7},
                "line": {"width": 1.2},
                "fillcolor": "rgba(0,0,0,0)",
            }
        )
    drawn = [trace for trace in traces if trace["y"]]
    layout = {
        "height": 340,
        "showlegend": False,
        "xaxis": charts.named_axis("", [str(trace["name"]) for trace in drawn], 16),
        "yaxis": {"zeroline": False, "exponentformat": "e"},
    }
    return Chart(with_unit(name), {"data": drawn, "layout": layout})


def _listing(results: Results, effects: Effects, strains: list[int]) -> Listing:
    control = results.strains.index(effects.control)
    each = min(max(MOST_LISTED // len(strains), 1), MOST_EACH)
    rows = [
        (
            results.strains[strain],
            with_unit(results.features[feature]),
            number(effects.means[strain, feature]),
            number(effects.means[control, feature]),
            number(effects.hedges_g[strain, feature], "+.1f"),
            " to ".join(number(end[strain, feature], "+.1f") for end in (effects.g_low, effects.g_high)),
            f"{effects.q[strain, feature]:.1g}" if effects.q[strain, feature] >= 1e-4 else "< 0.0001",
        )
        for strain in strains
        for feature in findings.differences(effects, strain)[:each]
    ]
    header = ("Strain", "Feature", "Mean", f"Mean of {effects.control}", "Effect size", "95% interval", "q")
    caption = "q is the p-value, adjusted for the number of comparisons. effects.csv has every comparison."
    return Listing("Each strain's largest differences", header, rows, caption, 2)
