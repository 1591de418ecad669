import numpy as np
import pytest
from scipy import stats

from drivers.errors import InputError
from tests.tracker.analysis.phenotype.cohorts import table_apart
from tracker.analysis.phenotype.describing.effects import control_of, effects_of
from tracker.analysis.phenotype.preparing.cohort import cohort_of
from tracker.analysis.tables.table import table_of


def test_sizes_and_tests_are_the_textbook_ones():
    table = table_apart([12, 7], 9)
    table.values[0, 0] = np.nan
    control, mutant = table.values[:12], table.values[12:]
    effects = effects_of(cohort_of(table), 0)
    student, welch = (
        stats.ttest_ind(mutant, control, equal_var=equal, nan_policy="omit") for equal in (True, False)
    )
    d = student.statistic[1:] * np.sqrt(1 / 12 + 1 / 7)
    assert effects.hedges_g[1, 1:] == pytest.approx(d * (1 - 3 / 67))
    assert effects.p[1] == pytest.approx(np.maximum(student.pvalue, welch.pvalue))
    assert effects.q[1] == pytest.approx(stats.false_discovery_control(effects.p[1]))
    assert effects.means[0] == pytest.approx(np.nanmean(control, axis=0))
    assert (effects.g_low[1] < effects.hedges_g[1]).all()
    assert np.isnan(effects.q[0]).all()


def test_recording_an_animal_again_adds_no_evidence():
    table = table_apart([6, 6], 8)
    rows = np.r_[np.arange(12), np.arange(12), 0, 0]
    jitter = np.r_[np.full(12, 1.1), np.full(12, 0.9), 1.2, 0.8][:, None]
    again = table_of(table.values[rows] * jitter, table.labels[rows], rows)
    assert effects_of(cohort_of(again), 0).q[1] == pytest.approx(effects_of(cohort_of(table), 0).q[1])


def test_a_feature_with_no_spread():
    values = [[0, 1.0], [0, 1.2], [0, 1.4], [0, 1.5], [5, 1.1], [5, 1.3]]
    effects = effects_of(cohort_of(table_of(values, list("aabbcc"))), 0)
    assert (effects.hedges_g[1, 0], effects.p[1, 0]) == (0, 1)
    assert np.isnan(effects.hedges_g[2, 0])


def cohort_with(labels):
    return cohort_of(table_of(np.c_[range(len(labels))], labels))


@pytest.mark.parametrize(
    ("labels", "given", "expected"),
    [
        (["a", "a", "n2", "WT"], None, "n2"),
        (["a", "a", "+/+"], None, "+/+"),
        (["a", "a", "N2 Bristol", "CN21"], None, "N2 Bristol"),
        (["N2", "unc-2"], "UNC-2 ", "unc-2"),
    ],
)
def test_the_control(labels, given, expected):
    cohort = cohort_with(labels)
    number, notes = control_of(cohort, given)
    assert (cohort.strain_names[number], notes) == (expected, [])


def test_a_guessed_control_is_noted_and_a_wrong_one_refused():
    number, notes = control_of(cohort_with(list("abb")), None)
    assert number == 1
    assert "--control" in notes[0]
    with pytest.raises(InputError, match=r"no strain 'c'.*a, b"):
        control_of(cohort_with(list("abb")), "c")
