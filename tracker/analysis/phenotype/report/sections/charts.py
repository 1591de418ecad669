"""The kinds of chart that the sections share."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tracker.analysis.pages.parts import COLOURS, GREY, Chart
from tracker.analysis.phenotype.report.words import percent, row_name, shortened, strain_names
from tracker.analysis.phenotype.results import Floats, Ints, Results

type Figure = dict[str, Any]

HOVER = "%{text}<extra></extra>"
MOST_NUMBERED = 12  # rows or columns of a matrix that shows its numbers
MOST_NAMED = 40
MOST_NARROW = 8  # strains in a matrix that shares its line
BLUES = [[0, "#f7fafd"], [0.5, "#7fb2d9"], [1, "#08457e"]]
LEGEND_ABOVE = {"orientation": "h", "y": 1, "yanchor": "bottom"}
INK = "#1f2630"


def titled(text: str, **settings: Any) -> dict[str, Any]:
    return ({"title": {"text": text}} if text else {}) | settings


def named_axis(title: str, names: Sequence[str], most_letters: int = 20) -> dict[str, Any]:
    """Of categories, or plotly would take the name 007 for a number."""
    axis = titled(title, type="category", showgrid=False)
    if len(names) <= MOST_NAMED:
        axis |= {"tickvals": list(names), "ticktext": [shortened(n, most_letters) for n in names]}
    return axis


def curves(
    x: Ints,
    lines: Mapping[str, Floats],
    x_axis: dict[str, Any],
    y_axis: dict[str, Any],
    marked: int | None = None,
) -> Figure:
    mode = "lines+markers" if len(x) <= 20 else "lines"
    layout = {
        "height": 340,
        "xaxis": x_axis | ({"dtick": 1} if x[-1] <= 12 else {}),
        "yaxis": y_axis,
        "showlegend": len(lines) > 1,
        "legend": LEGEND_ABOVE,
        "hovermode": "x unified",
    }
    if marked is not None:
        line = {"dash": "dot", "width": 1.5, "color": INK}
        layout["shapes"] = [
            {"type": "line", "x0": marked, "x1": marked, "yref": "paper", "y0": 0, "y1": 1, "line": line}
        ]
    traces = [
        {"type": "scatter", "mode": mode, "name": name, "x": x.tolist(), "y": np.round(y, 5).tolist()}
        for name, y in lines.items()
    ]
    return {"data": traces, "layout": layout}


def matrix(
    values: Any,
    rows: tuple[str, Sequence[str]],
    columns: tuple[str, Sequence[str]],
    style: str,
    **settings: Any,
) -> Figure:
    """`rows` and `columns` are each a title and the names, and `style` is a d3 number format."""
    is_numbered = max(values.shape) <= MOST_NUMBERED
    trace = {
        "type": "heatmap",
        "z": [[0 if value == 0 else value for value in row] for row in np.round(values, 3).tolist()],
        "x": list(columns[1]),
        "y": list(rows[1]),
        "colorscale": BLUES,
        "zmin": 0,  # or values that hardly differ would get opposite shades
        "zmax": float(np.nanmax(values, initial=0)),
        "showscale": not is_numbered,
        "colorbar": {"thickness": 12, "outlinewidth": 0, "tickformat": style},
        "hovertemplate": f"{rows[0]}: %{{y}}<br>{columns[0]}: %{{x}}<br>%{{z:{style}}}<extra></extra>",
        "hoverongaps": False,
    }
    if is_numbered:
        trace |= {"texttemplate": f"%{{z:{style}}}", "xgap": 2, "ygap": 2, "textfont": {"size": 12}}
    layout = {
        "height": min(max(150 + 30 * len(values), 240), 900),
        "xaxis": named_axis(*columns, 16),
        "yaxis": named_axis(*rows) | {"autorange": "reversed"},
    }
    return {"data": [trace | settings], "layout": layout}


def confusion_chart(title: str, confusion: Floats, strains: Sequence[str], caption: str) -> Chart:
    tested = np.flatnonzero(np.isfinite(confusion).any(axis=1))
    names = [strains[strain] for strain in tested.tolist()]
    shares = confusion[np.ix_(tested, tested)]
    figure = matrix(shares, ("True strain", names), ("Named as", names), ".0%", zmax=1)
    return Chart(title, figure, caption, is_wide=len(names) > MOST_NARROW)


def hover_texts(results: Results) -> list[str]:
    texts = [row_name(name) for name in results.row_names]
    if results.strains:
        strains = strain_names(results, results.strain_of_row)
        texts = [f"{text}\n{strain}" for text, strain in zip(texts, strains, strict=True)]
    if results.validation:
        named = results.validation.recommended.predicted
        for row in np.flatnonzero((named >= 0) & (named != results.strain_of_row)):
            texts[row] += f", mistaken for {results.strains[named[row]]}"
    return texts


def dots(scores: Floats, texts: Sequence[str], name: str, colour: str, size: float, **marker: Any) -> Figure:
    return {
        "type": "scatter",
        "mode": "markers",
        "name": shortened(name),
        "x": np.round(scores[:, 0], 3).tolist(),
        "y": np.round(scores[:, 1], 3).tolist(),
        "text": list(texts),
        "hovertemplate": HOVER,
        "marker": {"color": colour, "size": size, "opacity": 0.75, **marker},
    }


def coloured_dots(scores: Floats, texts: list[str], kinds: Ints, names: Mapping[int, str]) -> list[Figure]:
    """A trace for each kind. Those below 0 are grey."""
    size = 9 if len(scores) < 150 else 6 if len(scores) < 2000 else 3.5
    return [
        dots(scores[rows], [texts[row] for row in rows], name, colour_of(kind), size)
        | {"legendgroup": str(kind)}
        for kind, name in names.items()
        if len(rows := np.flatnonzero(kinds == kind))
    ]


def centres(scores: Floats, names: Sequence[str]) -> list[Figure]:
    diamond = {"symbol": "diamond", "line": {"color": INK, "width": 1.5}, "opacity": 1}
    return [
        dots(scores[[kind]], [f"Centre of {name}"], "", colour_of(kind), 15, **diamond)
        | {"showlegend": False, "legendgroup": str(kind)}
        for kind, name in enumerate(names)
    ]


def colour_of(kind: int) -> str:
    return GREY if kind < 0 else COLOURS[kind % len(COLOURS)]


def map_figure(traces: list[Figure], variance_share: Floats, height: int) -> Figure:
    shares = [*variance_share[:2], 0]
    x, y = (titled(f"Component {axis + 1} ({percent(shares[axis])} of the variance)") for axis in (0, 1))
    return {"data": traces, "layout": {"height": height, "xaxis": x, "yaxis": y}}
