"""The rows and features of a table that can be analysed, with strains and animals as numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from natsort import natsorted
from numpy.typing import NDArray

from drivers.errors import InputError
from tracker.analysis.phenotype.preparing.classes import merged, numbered
from tracker.analysis.phenotype.preparing.folds import can_be_tested, gives_strains_away
from tracker.analysis.phenotype.preparing.scaling import FeatureScaler
from tracker.analysis.phenotype.results import NO_STRAIN, Floats, Ints
from tracker.analysis.tables.table import Table
from tracker.analysis.tables.words import listed

LIMITS = {"rows": 50_000, "features": 10_000, "values": 50_000_000, "strains": 1_000}


@dataclass(frozen=True)
class Cohort:
    rows: Ints  # in the table
    values: Floats  # NaN where missing
    features: tuple[str, ...]
    strain_names: tuple[str, ...]
    strains: Ints  # NO_STRAIN for a row with no label
    animals: Ints
    groups: Ints  # what stays in one fold: the animals, joined by the chosen column or by their days
    left_out: dict[str, str]
    notes: tuple[str, ...]
    kept_together: str = "animal"  # what a group is, in a word
    occasions: Ints | None = None  # equal for rows that may share a disturbance: the chosen groups, or days
    may_be_the_day: bool = False  # days go with strains, and the folds do not hold whole days out

    @property
    def is_labelled(self) -> NDArray[np.bool_]:
        return np.asarray(self.strains != NO_STRAIN)


def cohort_of(table: Table) -> Cohort:
    _check_size(table)
    is_empty = np.isnan(table.values).all(axis=1)
    if is_empty.all():
        raise InputError(f"{table.source or 'The table'} has no values. Give a table with measured features.")
    rows = np.flatnonzero(~is_empty)
    is_useful, left_out = _useful_features(table.values[rows], table.features)
    values = table.values[rows][:, is_useful]
    labels = [""] * len(rows) if table.labels is None else table.labels[rows].tolist()
    names = tuple(natsorted(sorted(set(labels) - {""})))
    numbers = {name: number for number, name in enumerate(names)}
    strains = np.array([numbers.get(label, NO_STRAIN) for label in labels], np.intp)
    ids = numbered((table.groups if table.animals is None else table.animals)[rows])
    animals = merged(ids, _copies(values, strains))
    notes = []
    if is_empty.any():
        notes.append(f"Rows with no values were left out: {listed(table.names[is_empty].tolist())}.")
    if animals.max() < ids.max():
        notes.append("Rows with the same strain and exactly the same values count as one animal.")
    features = tuple(name for name in table.features if name not in left_out)
    notes += _on_missing_values(np.isnan(values), strains, names)
    groups = merged(animals, numbered(table.groups[rows]))
    cohort = Cohort(rows, values, features, names, strains, animals, groups, left_out, tuple(notes))
    if table.group_column:
        cohort = replace(cohort, kept_together=table.group_column, occasions=groups)
    return cohort if table.days is None else _with_days(cohort, table.days[rows].tolist())


def _with_days(cohort: Cohort, names: list[str]) -> Cohort:
    """Where the day gives the strain away, whole days are held out, if every strain has another."""
    keys = np.array([name or f"row {row}" for row, name in enumerate(names)])  # an unknown day is its own
    days = merged(cohort.animals, numbered(keys))
    is_chosen, known = cohort.occasions is not None, cohort.is_labelled
    cohort = cohort if is_chosen else replace(cohort, occasions=days)
    strains, animals = cohort.strains[known], cohort.animals[known]
    if not gives_strains_away(days[known], strains, animals):
        return cohort
    uneven = "The strains were not spread evenly over the days"
    if (is_lone := can_be_tested(strains, animals) & ~can_be_tested(strains, days[known])).any():
        lone = listed([cohort.strain_names[strain] for strain in np.unique(strains[is_lone])])
        note = (
            f"{uneven}, and there is no second day with new animals for {lone}. So differences between days "
            "may pass for differences between strains. Record each on several days, beside the control."
        )
        cohort = replace(cohort, may_be_the_day=True)
    elif not is_chosen:
        note = f"{uneven}, so each day was tested on what the other days taught."
        cohort = replace(cohort, groups=days, kept_together="day")
    elif merged(cohort.groups, days).max() < cohort.groups.max():
        note = f"{uneven}, so the classifiers may have learnt the day. Check it by leaving --group out."
        cohort = replace(cohort, may_be_the_day=True)
    else:
        return cohort
    return replace(cohort, notes=(note, *cohort.notes))


def _check_size(table: Table) -> None:
    strains = 0 if table.labels is None else len(set(table.labels.tolist()) - {""})
    sizes = {"rows": len(table), "features": len(table.features), "values": table.values.size}
    for what, size in (sizes | {"strains": strains}).items():
        if size > LIMITS[what]:
            advice = "Check --label, or split" if what == "strains" else "Split"
            raise InputError(
                f"{table.source or 'The table'} has {size:,} {what}, and the most is {LIMITS[what]:,}. "
                f"{advice} the table."
            )


def _useful_features(values: Floats, features: Sequence[str]) -> tuple[NDArray[np.bool_], dict[str, str]]:
    present = (~np.isnan(values)).sum(axis=0)
    is_useful = np.isfinite(FeatureScaler().fit(values).spreads_) if len(values) > 1 else present > 0
    reasons = ("it has no values", "it has only one value", "it is the same in every row")
    return is_useful, {features[f]: reasons[min(present[f], 2)] for f in np.flatnonzero(~is_useful).tolist()}


def _copies(values: Floats, strains: Ints) -> Ints:
    """Equal for rows with the same values, where the features are too fine for that to be chance."""
    distinct = 1 + (np.diff(np.sort(values, axis=0) / 2, axis=0) > 0).sum(axis=0)
    is_telling = ~np.isnan(values) @ np.log(distinct) > 4 * np.log(len(values))
    keys = [(strains[row], values[row].tobytes()) if is_telling[row] else row for row in range(len(values))]
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


def _on_missing_values(is_missing: NDArray[np.bool_], strains: Ints, names: Sequence[str]) -> list[str]:
    if not is_missing.any():
        return []
    notes = [
        f"{is_missing.sum():,} of {is_missing.size:,} values are missing. Each was replaced by its feature's "
        "median, except in the effect sizes."
    ]
    lacking = [
        name
        for strain, name in enumerate(names)
        if (strains == strain).sum() > 2 and is_missing[strains == strain].all(axis=0).any()
    ]
    if lacking:
        notes.append(
            f"Some features are missing from every row of {listed(lacking)}. If that comes from how they "
            "were recorded, it may make them easier to tell apart than they are."
        )
    return notes
