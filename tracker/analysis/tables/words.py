"""Lists in notes and errors."""

from collections.abc import Sequence


def listed(items: Sequence[str], most: int = 8) -> str:
    return ", ".join(items[:most]) + (f" and {len(items) - most:,} more" if len(items) > most else "")


def rows_named(numbers: Sequence[int]) -> str:
    return ("row " if len(numbers) == 1 else "rows ") + listed([str(number) for number in numbers])
