import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from drivers.errors import InputError
from tests.tracker.analysis.phenotype.cohorts import QUICK, rows_of, table_apart
from tracker.analysis.phenotype.analysis import analyse
from tracker.analysis.phenotype.preparing.cohort import cohort_of
from tracker.analysis.phenotype.resembling.reference import load_reference, reference_of
from tracker.analysis.phenotype.resembling.resemblance import compare
from tracker.analysis.tables.table import table_of

TABLE = table_apart([75] * 5, 80, 2.5)
IS_TAUGHT = (np.arange(375) % 75 < 15) & (TABLE.labels != "s4")
REFERENCE = reference_of(cohort_of(rows_of(TABLE, IS_TAUGHT)))
NEW = rows_of(TABLE, ~IS_TAUGHT)
IS_KNOWN = NEW.labels != "s4"


def verdicts(table, reference=REFERENCE):
    return np.array([one.verdict or "none" for one in compare(table, reference).resemblances])


def test_known_strains_are_accepted_and_a_new_one_is_refused():
    found = verdicts(NEW)
    assert (found == NEW.labels)[IS_KNOWN].mean() > 0.88
    assert 0 < (found[IS_KNOWN] == "none").mean() < 0.1
    assert (found[~IS_KNOWN] == "none").mean() > 0.9


def test_matches_are_ranked_and_typicality_is_calibrated():
    found = compare(rows_of(NEW, IS_KNOWN), REFERENCE).resemblances
    probabilities = np.array([[match.probability for match in one.matches] for one in found])
    assert (np.diff(probabilities) <= 0).all()
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert np.median([one.matches[0].typicality for one in found]) == pytest.approx(0.5, abs=0.15)
    assert np.median([one.matches[0].distance for one in found]) == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("count", [1, 3])
def test_a_strain_that_differs_in_few_features_is_refused(count):
    table = table_apart([30, 30], 253, untidy=False)
    taught = np.arange(60) % 30 < 20
    new = rows_of(table, ~taught)
    new.values[:, :count] += 12
    assert (verdicts(new, reference_of(cohort_of(rows_of(table, taught)))) == "none").all()


def test_wild_known_rows_do_not_lower_the_standard():
    values = REFERENCE.values.copy()
    values[::8, ::2] *= 300
    found, notes = compare(NEW, replace(REFERENCE, values=values))
    is_refused = np.array([one.verdict is None for one in found])
    assert is_refused[~IS_KNOWN].mean() > 0.9
    assert is_refused[IS_KNOWN].mean() < 0.1
    assert notes[0].endswith("2 of N2, 2 of s1, 2 of s2, 2 of s3.")


def test_one_strain_is_a_reference_too():
    found = verdicts(NEW, reference_of(cohort_of(rows_of(TABLE, np.arange(15)))))
    assert (found[NEW.labels == "N2"] == "N2").mean() > 0.85
    assert (found[NEW.labels != "N2"] == "none").mean() > 0.9


def test_columns_go_by_name():
    names = [name.upper().replace("_", " ") for name in NEW.features[::-1]]
    other = table_of(np.c_[NEW.values[:, ::-1], np.ones(len(NEW))], NEW.labels, None, [*names, "more"])
    assert compare(other, REFERENCE) == compare(NEW, REFERENCE)


def test_missing_columns_and_values():
    half = replace(NEW, values=NEW.values[:, :40].copy(), features=NEW.features[:40])
    half.values[::2, :3] = np.nan
    half.values[1, 15:] = np.nan
    half.values[2] = np.nan
    found, notes = compare(half, REFERENCE)
    assert np.mean([one.verdict == one.strain for one in found if one.strain != "s4"]) > 0.85
    assert "40 of their 80" in notes[0]
    assert notes[1].endswith("row 3.")
    assert found[1].matches == compare(rows_of(half, [1]), REFERENCE).resemblances[0].matches
    with pytest.raises(InputError, match="no values for the features"):
        analyse(table_of([[1]], features=["other"]), reference=REFERENCE)


def test_a_wild_value_gives_finite_figures():
    tiny = replace(REFERENCE, values=REFERENCE.values * 1e-200)
    (found,) = compare(table_of(NEW.values[:1] * 1e200), tiny).resemblances
    assert found.verdict is None
    assert np.isfinite([found.matches[0].distance, found.matches[0].typicality]).all()


def test_unlabelled_rows_are_compared_with_the_labelled():
    table = rows_of(TABLE, np.r_[0:12, 75:87, 300])
    table.labels[[3, 20, 24]] = ""
    table.values[0] = np.nan
    results = analyse(table, effort=QUICK)
    assert [(one.row, one.verdict) for one in results.resemblances] == [(2, "N2"), (19, "s1"), (23, None)]
    assert results.validation.recommended.predicted[[2, 19, 23]].tolist() == [-1] * 3


def test_a_saved_reference_is_the_same_and_is_not_overwritten(tmp_path):
    reference = replace(REFERENCE, values=REFERENCE.values.copy(), labels=("µ=<b>", *REFERENCE.labels[1:]))
    reference.values[0, 0] = np.nan
    reference.save(tmp_path / "reference.json")
    with pytest.raises(InputError, match="never overwritten"):
        REFERENCE.save(tmp_path / "reference.json")
    loaded = load_reference(tmp_path)
    np.testing.assert_equal(vars(replace(loaded, source="")), vars(reference))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda content: json.dumps(content)[:-9], "cut short"),
        (lambda content: "[]", "not a reference"),
        (lambda content: json.dumps(content | {"version": 2}), "version 2"),
        (lambda content: json.dumps(content | {"features": ["a"]}), "one value for each feature"),
        (lambda content: json.dumps(content | {"rows": []}), "damaged"),
    ],
)
def test_a_bad_reference_is_named(tmp_path, change, message):
    path = tmp_path / "known.json"
    REFERENCE.save(path)
    path.write_text(change(json.loads(path.read_text())))
    with pytest.raises(InputError, match=message):
        load_reference(path)


def test_a_reference_in_format_1_still_names_strains():
    reference = load_reference(Path(__file__).parent / "fixtures" / "v1-reference.json")  # never remake it
    new = table_of(np.array([[0, 0, 0], [9, 9, 0], [0, 0, 90.0]]))
    assert verdicts(new, reference).tolist() == ["N2", "+/+", "none"]
