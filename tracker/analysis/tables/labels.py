"""Reads names as text, and joins the spellings of one name."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from tracker.analysis.tables.writing import unguarded

ALLELES = re.compile(r"(([a-z])/?\2? ?)|(([a-z])/?\4 ?)+")  # case is all that tells AA, Aa and aa apart
_SAME = str.maketrans("\u2010\u2011–—−", "-----", "\u200b\u200e\u200f\u00ad")


def text_of(cell: str) -> str:
    return unguarded(cell).strip()


def one_spelling(cells: Sequence[str]) -> tuple[list[str], list[str]]:
    """Each name in its commonest spelling, and a note for each that had several."""
    names = [unicodedata.normalize("NFC", text_of(cell)).replace("\xa0", " ") for cell in cells]
    spellings: dict[str, list[str]] = {}
    for name, _ in Counter(names).most_common():
        spellings.setdefault(_key(name), []).append(name)
    notes = [
        f"{' and '.join(map(repr, others))} counted as {first!r}, which differs only in case or spacing."
        for first, *others in spellings.values()
        if others
    ]
    chosen = {name: variants[0] for variants in spellings.values() for name in variants}
    return [chosen[name] for name in names], notes


def _key(name: str) -> str:
    """Spaces count only between digits: "line 1 2" is not "line 12"."""
    plain = re.sub(r"(?<!\d) | (?!\d)", "", " ".join(name.translate(_SAME).split()))
    return plain if ALLELES.fullmatch(plain.casefold()) else plain.casefold()
