"""Reads a number of days out of an age as people type it."""

import re

_NUMBER = r"(\d{1,3}(?:[.,]\d+)?)"
_SPELLINGS = (rf"\b(?:day|d)[\s_-]*{_NUMBER}\b", rf"\b{_NUMBER}[\s-]*(?:days?|d)\b", rf"^\s*{_NUMBER}\s*$")


def days_of(age: str) -> float | None:
    """3 for 'day 3 adult', 'D3', '3 days' or '3'; None for 'L4' or 'young adult'."""
    for spelling in _SPELLINGS:
        if match := re.search(spelling, age, re.IGNORECASE):
            return float(match[1].replace(",", "."))
    return None
