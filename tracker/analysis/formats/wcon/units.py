"""WCON's units of length and time, such as `mm`, `microns`, `0.04*s` and `in/72`."""

import math
import re
from typing import NamedTuple


class Unit(NamedTuple):
    """A size in µm, seconds and pixels, and the power of each."""

    size: float
    length: int = 0
    time: int = 0
    pixels: int = 0


_METRE, _INCH, _FOOT = Unit(1e6, length=1), Unit(25_400, length=1), Unit(304_800, length=1)
_SECOND, _MINUTE, _HOUR, _DAY = (Unit(size_s, time=1) for size_s in (1, 60, 3600, 86_400))
_PIXEL, _PERCENT = Unit(1, pixels=1), Unit(0.01)

_SYMBOLS = {
    "m": _METRE, "in": _INCH, "ft": _FOOT, "s": _SECOND, "sec": _SECOND, "min": _MINUTE, "h": _HOUR,
    "hr": _HOUR, "d": _DAY, "px": _PIXEL, "%": _PERCENT,
}  # fmt: skip
_SINGULARS = {
    "metre": _METRE, "meter": _METRE, "micron": Unit(1, length=1), "second": _SECOND, "minute": _MINUTE,
    "hour": _HOUR, "day": _DAY, "pixel": _PIXEL, "percent": _PERCENT,
}  # fmt: skip
_WORDS = _SINGULARS | {f"{word}s": unit for word, unit in _SINGULARS.items()}
_WORDS |= {"inch": _INCH, "inches": _INCH, "foot": _FOOT, "feet": _FOOT}
_SYMBOL_PREFIXES = {
    "": 1, "c": 1e-2, "m": 1e-3, "u": 1e-6, "\N{MICRO SIGN}": 1e-6, "\N{GREEK SMALL LETTER MU}": 1e-6,
    "n": 1e-9, "k": 1e3, "K": 1e3, "M": 1e6, "G": 1e9,
}  # fmt: skip
_WORD_PREFIXES = {
    "": 1, "centi": 1e-2, "milli": 1e-3, "micro": 1e-6, "nano": 1e-9, "kilo": 1e3, "mega": 1e6, "giga": 1e9,
}  # fmt: skip

_NUMBER = re.compile(r"([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_POWER = re.compile(r"[-+]?[0-9]{1,2}")
MAX_CHARACTERS = 200


def parse_unit(text: str) -> Unit:
    """ValueError, saying why, unless it is a product of numbers, lengths and times."""
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"it is longer than {MAX_CHARACTERS} characters")
    terms = re.split(r"([*/])", text.strip() or "1")
    total = Unit(1)
    for operator, term in zip(["*", *terms[1::2]], terms[::2], strict=True):
        name, caret, exponent = (piece.strip() for piece in term.partition("^"))
        if caret and not _POWER.fullmatch(exponent):
            raise ValueError(f"{exponent!r} is not a small whole power")
        power = int(exponent or 1) * (1 if operator == "*" else -1)
        unit = _simple_unit(name)
        try:
            size = total.size * float(unit.size) ** power
        except OverflowError, ZeroDivisionError:
            size = math.inf
        total = Unit(size, *(ours + its * power for ours, its in zip(total[1:], unit[1:], strict=True)))
    if not 1e-30 < total.size < 1e30:
        raise ValueError("its size is zero or enormous")
    return total


def _simple_unit(name: str) -> Unit:
    """Case matters in a symbol (mm, Mm), but cannot change the meaning of a whole word."""
    if _NUMBER.fullmatch(name):
        return Unit(float(name))
    for spelling, prefixes, units in (
        (name, _SYMBOL_PREFIXES, _SYMBOLS),
        (name.lower(), _WORD_PREFIXES, _WORDS),
    ):
        for prefix, factor in prefixes.items():
            if spelling.startswith(prefix) and (unit := units.get(spelling.removeprefix(prefix))):
                return unit._replace(size=unit.size * factor)
    raise ValueError(f"{name!r} is not a length or a time that WCON knows")
