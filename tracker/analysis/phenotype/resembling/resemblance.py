"""Ranks the known strains that each new row resembles, or finds that it is none of them."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from tracker.analysis.phenotype.classifying.recommended import StrainClassifier
from tracker.analysis.phenotype.resembling.reference import Reference, has_enough_animals
from tracker.analysis.phenotype.resembling.typicality import Typicality
from tracker.analysis.phenotype.resembling.wild_rows import without_wild_rows
from tracker.analysis.phenotype.results import Floats, Ints, Match, Resemblance
from tracker.analysis.phenotype.tasks import Step
from tracker.analysis.tables.columns import key_of
from tracker.analysis.tables.table import Table
from tracker.analysis.tables.words import listed

LEAST_TYPICALITY = 0.05  # so about one known animal in twenty is called "none of these"
MOST_MATCHES = 10
MOST_FILLED_IN = 0.1  # a row that lacks a larger share of the features gets a model of its own,
MOST_MODEL_VALUES = 3_000_000  # until the models have been fitted on this many values in all


class Comparison(NamedTuple):
    resemblances: tuple[Resemblance, ...]
    notes: tuple[str, ...]


def compare(
    table: Table, reference: Reference, seed: int = 0, rows: Ints | None = None, step: Step | None = None
) -> Comparison:
    """Of these rows of the table, or all, on the features that both have."""
    rows, step = np.arange(len(table)) if rows is None else rows, step or Step()
    reference, notes = without_wild_rows(reference)
    values = _in_order_of(reference, table)[rows]
    is_varied = np.fmax.reduce(reference.values) > np.fmin.reduce(reference.values)
    is_present = ~np.isnan(values) & is_varied
    is_shared = is_present.any(axis=0)
    found: dict[int, tuple[Match, ...]] = {}
    by_columns = _by_columns(is_present, max(MOST_MODEL_VALUES // reference.values.size, 5))
    for done, (columns, members) in enumerate(by_columns.items()):
        step.tell(done / len(by_columns))
        matches = _matches(values[members][:, columns], reference, list(columns), seed)
        found |= dict(zip(members, matches, strict=False))
    if found and (lacking := [reference.features[f] for f in np.flatnonzero(is_varied & ~is_shared)]):
        notes.append(
            f"The comparison with known strains uses {is_shared.sum():,} of their {is_varied.sum():,} "
            f"features, as the new rows lack {listed(lacking, 4)}."
        )
    if missed := [str(table.names[row]) for index, row in enumerate(rows) if index not in found]:
        notes.append(f"These rows have too few values in common with the known strains: {listed(missed)}.")
    resemblances = (_resemblance(table, int(rows[index]), found[index]) for index in sorted(found))
    return Comparison(tuple(resemblances), tuple(notes))


def _in_order_of(reference: Reference, table: Table) -> Floats:
    """Columns go by name, in any case or spacing if that is not ambiguous. Those that it lacks are NaN."""
    exact = {name: column for column, name in enumerate(table.features)}
    alike = defaultdict(list)
    for name in set(table.features) - set(reference.features):
        alike[key_of(name)].append(exact[name])
    values = np.full((len(table), len(reference.features)), np.nan)
    for place, name in enumerate(reference.features):
        columns = [exact[name]] if name in exact else alike[key_of(name)]
        if len(columns) == 1:
            values[:, place] = table.values[:, columns[0]]
    return values


def _by_columns(is_present: NDArray[np.bool_], most_models: int) -> dict[tuple[int, ...], list[int]]:
    """The rows to compare on each set of features. Those least like the others are first to get their own."""
    usual = 2 * is_present.sum(axis=0) >= len(is_present)
    usual_columns, unlikeness = tuple(np.flatnonzero(usual).tolist()), (is_present != usual).sum(axis=1)
    members: dict[tuple[int, ...], list[int]] = {}
    for row in np.argsort(-unlikeness, kind="stable").tolist():
        columns = tuple(np.flatnonzero(is_present[row]).tolist())
        has_room = columns in members or len(members) < most_models
        if unlikeness[row] <= MOST_FILLED_IN * usual.sum() or not has_room:
            columns = usual_columns
        if is_present[row, list(columns)].any():
            members.setdefault(columns, []).append(row)
    return members


def _matches(
    values: Floats, reference: Reference, columns: list[int], seed: int
) -> Iterator[tuple[Match, ...]]:
    """For each row; or for none, if too few known animals have these features."""
    known = reference.values[:, columns]
    counts = (~np.isnan(known)).sum(axis=1)
    rows = counts > 0
    names, strains = np.unique(np.array(reference.labels)[rows], return_inverse=True)
    animals, groups = reference.animals[rows], reference.groups[rows]
    if not has_enough_animals(strains, animals, groups):
        return
    scores = StrainClassifier(seed).fit(known[rows], strains, groups).log_likelihoods(values)
    best = np.argsort(-scores, axis=1, kind="stable")[:, :MOST_MATCHES]
    probabilities = np.take_along_axis(softmax(scores, axis=1), best, axis=1)
    distances, typicalities = Typicality(known[rows], strains, animals, groups, seed).of(values, best)
    for row in zip(
        *(part.tolist() for part in (names[best], probabilities, distances, typicalities)), strict=True
    ):
        yield tuple(map(Match, *row, strict=False))


def _resemblance(table: Table, row: int, matches: tuple[Match, ...]) -> Resemblance:
    label = None if table.labels is None else str(table.labels[row]) or None
    verdict = matches[0].strain if matches[0].typicality > LEAST_TYPICALITY else None
    return Resemblance(str(table.names[row]), row, label, matches, verdict)
