"""The G-code that the simulated GRBL understands, and the error numbers for the rest."""

import re
from typing import NamedTuple

WORD = re.compile(r"([A-Z])([+-]?(?:\d+\.?\d*|\.\d+))")


class GrblError(Exception):
    """Holds the number that the reply gives."""


class Jog(NamedTuple):
    frame: int  # the G number: 91 relative, 53 machine coordinates, 90 work coordinates
    words_mm: list[float | None]
    mm_per_min: float


def parse_jog(text: str) -> Jog:
    codes, values = _words(text)
    if not codes <= {20, 21, 53, 90, 91} or "T" in values:
        raise GrblError(16)
    if not values.get("F"):
        raise GrblError(22)
    unit_mm = 25.4 if 20 in codes else 1
    frame = 53 if 53 in codes else 91 if 91 in codes else 90
    return Jog(
        frame, [values[axis] * unit_mm if axis in values else None for axis in "XY"], values["F"] * unit_mm
    )


def parse_block(text: str) -> tuple[int, list[float | None]]:
    """The tool, which is 0 unless the block names one, and the work coordinates that G92 asks for."""
    codes, values = _words(text)
    if not codes <= {21, 92} or (values.keys() & {"X", "Y"} and 92 not in codes):
        raise GrblError(20)
    return int(values.get("T", 0)), [values.get(axis) for axis in "XY"]


def _words(text: str) -> tuple[set[float], dict[str, float]]:
    codes, values = set(), {}
    while text:
        if not (word := WORD.match(text)):
            raise GrblError(2 if "A" <= text[0] <= "Z" else 1)
        letter, value, text = word[1], float(word[2]), text[word.end() :]
        if letter not in "FGTXYZ":
            raise GrblError(20)
        if letter in "FT" and value < 0:
            raise GrblError(4)
        if letter == "G":
            codes.add(value)
        else:
            values[letter] = value
    return codes, values
