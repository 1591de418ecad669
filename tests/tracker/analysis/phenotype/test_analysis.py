import json
from contextlib import suppress
from dataclasses import astuple, replace

import joblib
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import pdist

from drivers.errors import InputError
from tests.tracker.analysis.phenotype.cohorts import QUICK, in_full, table_apart
from tracker.analysis.phenotype import analysis
from tracker.analysis.phenotype.analysis import analyse
from tracker.analysis.phenotype.report.summary import summary_of
from tracker.analysis.tables.table import table_of

PARTS = ("components", "scalings", "prototypes", "selection", "validation", "clusters", "effects")


def test_every_part_for_three_clear_strains():
    table = table_apart([12, 10, 8], 20, 4, untidy=False)
    results = analyse(table, effort=QUICK)
    scaled = np.tanh((table.values - table.values.mean(0)) / table.values.std(0) / 2)
    strengths = np.linalg.eigvalsh(np.cov(scaled.T))[::-1]
    assert results.components.variance_share == pytest.approx(strengths / strengths.sum())
    assert results.components.scores.var(axis=0, ddof=1) == pytest.approx(strengths[:3])
    centres = [scaled[table.labels == name].mean(axis=0) for name in results.strains]
    assert results.prototypes.distances[np.triu_indices(3, 1)] == pytest.approx(pdist(centres))
    for counts in results.prototypes.nearest, results.clusters.partitions[2].by_strain:
        assert (counts == np.diag([12, 10, 8])).all()
    assert [errors[5] for errors in results.scalings.errors.values()] == [0, 0, 0]
    assert results.selection.kept < 6
    assert (results.selection.confusion_kept == np.eye(3)).all()
    assert (results.selection.pair_errors <= results.selection.errors).all()
    assert (results.validation.recommended.accuracy, results.validation.chance) == (1, 0.4)
    assert results.effects.control == "N2"


def test_the_seed_decides_and_the_workers_do_not(monkeypatch):
    table = table_apart([8] * 3, 10, 0.5)
    first = analyse(table, effort=QUICK)
    assert (analyse(table, seed=1, effort=QUICK).clusters.gap != first.clusters.gap).any()
    monkeypatch.setattr(analysis, "spreading", lambda *_: joblib.parallel_config("threading", n_jobs=3))
    assert in_full(analyse(table, effort=QUICK)) == in_full(first)


def test_the_bounds_are_kept_and_stated():
    bounds = {"clustered_rows": 30, "tested_rows": 20, "pair_rows": 4, "pair_features": 5, "pairs": 6}
    effort = replace(QUICK, **{f"most_{name}": most for name, most in bounds.items()})
    results = analyse(table_apart([8] * 6, 12, 3), effort=effort)
    assert len(np.unique(results.selection.pairs, axis=0)) == 6
    assert len(results.clusters.partitions[3].cluster_of_row) == 48
    for words in "6 of the 15 pairs", "at most 4 rows", "the 5 features", "sample of 20", "sample of 30":
        assert words in " ".join(results.notes)


@pytest.mark.parametrize(
    ("labels", "features", "parts", "note"),
    [
        (None, 5, "components clusters", "no labels"),
        ("aaaaaa", 5, "components clusters", "only strain"),
        ("ab", 5, "components prototypes", "at least 4 rows"),
        ("abcdef", 5, "components prototypes clusters", "Fewer than two strains"),
        ("aabb", 50, " ".join(PARTS), "fewer than 5 animals"),
        ("aaaaabbbbbc", 1, " ".join(PARTS), "accuracies: c."),
    ],
)
def test_small_tables_give_what_they_can(labels, features, parts, note):
    values = np.random.default_rng(0).normal(size=(len(labels or "nobody"), features))
    results = analyse(table_of(values, labels and list(labels)), effort=QUICK)
    assert [part for part in PARTS if getattr(results, part)] == parts.split()
    assert note in " ".join(results.notes)


def test_useless_columns_and_rows_change_nothing():
    table = table_apart([5, 5], 6)
    useless = np.c_[np.full(10, 3), np.full(10, np.nan), [1, *[np.nan] * 9]]
    values = np.vstack([np.c_[table.values, useless], np.full(9, np.nan)])
    results = analyse(table_of(values, [*table.labels, "other"]), effort=QUICK)
    assert list(results.left_out.values()) == [
        "it is the same in every row",
        "it has no values",
        "it has only one value",
    ]
    assert results.notes[0] == "Rows with no values were left out: row 11."
    assert in_full(replace(results, left_out={}, notes=results.notes[1:])) == in_full(
        analyse(table, effort=QUICK)
    )


@pytest.mark.parametrize(
    ("values", "labels", "message"),
    [
        ([[1, 2]], None, "only one row"),
        ([[1, 2], [1, 2]], None, "no feature that differs"),
        ([[np.nan], [np.nan]], None, "no values"),
        (np.c_[range(1001)], range(1001), "1,001 strains.*--label"),
        (np.zeros((50_001, 1)), None, "50,001 rows"),
    ],
)
def test_what_cannot_be_analysed_is_named(values, labels, message):
    with pytest.raises(InputError, match=message):
        analyse(table_of(values, labels))


@st.composite
def awkward_tables(draw):
    shape = draw(st.integers(2, 12)), draw(st.integers(1, 4))
    numbers = st.sampled_from([0, 1, 2, 2.5, -1e200, 1e-200, np.nan])
    labels, animals = st.sampled_from(["a", "b", "c", ""]), st.integers(0, 9)
    columns = [
        draw(arrays(kind, shape[0], elements=cells, fill=st.nothing()))
        for kind, cells in (("U1", labels), (int, animals), ("U1", labels))
    ]
    table = table_of(draw(arrays(float, shape, elements=numbers, fill=st.nothing())), *columns[:2])
    return replace(table, days=columns[2])


@settings(max_examples=6)
@given(awkward_tables())
def test_any_table_gives_finite_figures_or_a_message(table):
    with suppress(InputError):
        results = analyse(table, effort=QUICK)
        json.dumps(summary_of(results), allow_nan=False)
        assert all(
            np.isfinite(astuple(match)[1:]).all() for one in results.resemblances for match in one.matches
        )
        assert results.clusters is None or np.isfinite([results.clusters.gap, results.clusters.jump]).all()
