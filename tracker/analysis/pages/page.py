"""Writes a page that holds all it needs, and asks nothing of the network."""

import html
import io
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
from plotly.io import to_json
from plotly.offline import get_plotlyjs

from tracker.analysis.pages.parts import COLOURS, Chart, Section
from tracker.recording.files import new_file

WITH_MARKUP = ("hovertemplate", "texttemplate")


def write_page(
    path: Path, title: str, subtitle: str, sections: Sequence[Section], script: str = "", data: Any = None
) -> None:
    """Never overwrites. Sections with no parts are left out.

    `script` is our own JavaScript, run once the charts are drawn. It finds `data`, which is any JSON and may
    hold users' text, in a constant of that name.
    """
    shown = [section for section in sections if section.parts]
    charts = [part for section in shown for part in section.parts if isinstance(part, Chart)]
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    text = templates.get_template("page.html").render(
        title=title,
        subtitle=subtitle,
        sections=shown,
        figures=[_drawable(chart.figure) for chart in charts],
        colours=COLOURS,
        plotly=get_plotlyjs(),
        script=script,
        data=data,
        kind=lambda part: type(part).__name__,
    )
    with new_file(path) as file, io.BufferedWriter(file) as buffered:
        buffered.write(text.encode("utf-8", "backslashreplace"))


def _drawable(figure: Any) -> Any:
    content = json.loads(to_json(figure, validate=False))
    content.setdefault("layout", {}).pop("template", None)  # the page has its own
    return _inert(content)


def _inert(value: Any) -> Any:
    """Plotly reads tags and links in any text that it draws."""
    if isinstance(value, str):
        return html.escape(value, quote=False).replace("\n", "<br>")
    if isinstance(value, list):
        return [_inert(item) for item in value]
    if isinstance(value, dict):
        return {key: item if key in WITH_MARKUP else _inert(item) for key, item in value.items()}
    return value
