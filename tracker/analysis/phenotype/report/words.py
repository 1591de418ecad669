"""How features, strains and numbers are put into words."""

import math
from collections.abc import Sequence

import numpy as np

from tracker.analysis.features.table import FEATURES
from tracker.analysis.phenotype.results import NO_STRAIN, Ints, Results

NO_LABEL, NONE_OF_THESE = "(no label)", "none of these"


def feature_label(name: str) -> str:
    return FEATURES[name].label if name in FEATURES else name


def feature_unit(name: str) -> str:
    return FEATURES[name].unit if name in FEATURES else ""


def with_unit(name: str) -> str:
    return f"{feature_label(name)} ({unit})" if (unit := feature_unit(name)) else feature_label(name)


def strain_names(results: Results, strains: Ints, missing: str = NO_LABEL) -> list[str]:
    return [missing if strain == NO_STRAIN else results.strains[strain] for strain in strains.tolist()]


def known_strains(results: Results) -> str:
    return (
        f"the known strains in {results.compared_with}" if results.compared_with else "the labelled strains"
    )


def row_counts(results: Results) -> Ints:
    return np.bincount(
        results.strain_of_row[results.strain_of_row != NO_STRAIN], minlength=len(results.strains)
    )


def animal_counts(results: Results) -> Ints:
    strains, _ = np.unique([results.strain_of_row, results.animal_of_row], axis=1)
    return np.bincount(strains[strains != NO_STRAIN], minlength=len(results.strains))


def percent(share: float) -> str:
    """Never rounds to all or none what is neither."""
    if math.isnan(share):
        return "–"
    if 0.01 <= share <= 0.99 or round(share, 12) in (0, 1):
        return f"{share:.0%}"
    return "< 0.1%" if share < 0.001 else "> 99.9%" if share > 0.999 else f"{share:.1%}"


def number(value: float, style: str = "") -> str:
    if math.isnan(value):
        return "–"
    text = format(value, style or (",.0f" if 100 <= abs(value) < 1e9 else ".3g"))
    return f"−{text[1:]}" if text.startswith("-") else text


def amount(value: float, unit: str) -> str:
    unit = unit.removeprefix("1")  # 3/min
    return f"{number(value)}{' ' * unit[:1].isalpha()}{unit}"


def joined(items: Sequence[str], most: int = 6) -> str:
    shown = [*items[:most], f"{len(items) - most:,} more"] if len(items) > most else list(items)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def shortened(text: str, most: int = 32) -> str:
    """In the middle, since names differ at either end."""
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-(most - most // 2 - 1) :]}"


def row_name(name: str, most: int = 80) -> str:
    """A path's end tells which worm it is."""
    return name if len(name) <= most else f"…{name[1 - most :]}"
