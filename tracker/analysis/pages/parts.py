"""What a page is made of. Every string in these parts is shown as text, never as markup."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

# The first eight stay apart for colour-blind readers.
COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#6a3d9a", "#3b3b3b"),
    *("#a6a01c", "#8c564b", "#e7298a", "#17becf"),
)
GREY = "#b4bac2"


@dataclass(frozen=True)
class Chart:
    """A line break in the figure's text starts a new line.

    Only `hovertemplate` and `texttemplate` may hold markup, so pass users' text to them through `text` or
    `customdata`.
    """

    title: str
    figure: Any  # a plotly Figure, or its dict; `layout.height` is heeded
    caption: str = ""
    is_wide: bool = False  # otherwise two share a line
    name: str = ""  # the id of its element, for a page's script


@dataclass(frozen=True)
class Listing:
    """A table."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""
    text_columns: int = 1  # the rest are numbers, set to the right
    is_folded: bool = False


class Fact(NamedTuple):
    value: str
    name: str
    detail: str = ""


@dataclass(frozen=True)
class Facts:
    """A row of headline figures."""

    facts: Sequence[Fact]


@dataclass(frozen=True)
class Bullets:
    title: str
    points: Sequence[str]
    is_warning: bool = False


Part = str | Chart | Listing | Facts | Bullets  # a string is a paragraph


@dataclass(frozen=True)
class Section:
    title: str
    parts: Sequence[Part]
