from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from tests.tracker.analysis.phenotype.cohorts import QUICK, table_apart
from tracker.analysis.phenotype.analysis import analyse
from tracker.analysis.phenotype.describing.effects import effects_of
from tracker.analysis.phenotype.preparing.cohort import cohort_of


def on_days(days, day_sd=0, effect=0, features=30):
    """Two strains of equal size. Each day shifts all its animals."""
    days = np.array(list(days), str)
    table = table_apart([len(days) // 2] * 2, features, effect, untidy=False)
    shifts = day_sd * np.random.default_rng(1).normal(size=(9, features))
    return replace(table, values=table.values + shifts[np.unique(days, return_inverse=True)[1]], days=days)


@pytest.mark.parametrize(
    ("days", "kept_together", "may_be_the_day"),
    [
        ("aabbaabb", "animal", False),
        ("aaaaaaaa", "animal", False),
        ("abcdefgh", "animal", False),
        ([""] * 8, "animal", False),
        ("aabbccdd", "day", False),
        ("aaaabbbb", "animal", True),
        ("aabbcccc", "animal", True),
    ],
)
def test_whole_days_are_held_out_where_they_give_the_strain_away(days, kept_together, may_be_the_day):
    cohort = cohort_of(on_days(days))
    assert (cohort.kept_together, cohort.may_be_the_day) == (kept_together, may_be_the_day)
    assert cohort.groups.max() + 1 == (4 if kept_together == "day" else 8)


def test_a_chosen_group_stands():
    table = on_days("aabbccdd")
    by_plate = cohort_of(replace(table, group_column="plate"))
    assert (by_plate.kept_together, by_plate.may_be_the_day) == ("plate", True)
    by_day = cohort_of(replace(table, groups=table.days, animals=table.groups, group_column="day"))
    assert (by_day.may_be_the_day, by_day.notes) == (False, ())


def test_equal_strains_on_days_of_their_own_are_not_told_apart():
    table = on_days(np.arange(40) // 5, day_sd=1.5)
    fooled, results = (analyse(one, effort=QUICK) for one in (replace(table, days=None), table))
    assert fooled.validation.recommended.accuracy > 0.9
    assert (fooled.effects.q <= 0.05).sum() > 3
    assert results.validation.recommended.interval[0] < results.validation.chance
    assert not (results.effects.q <= 0.05).any()


def test_days_that_the_strains_share_cost_no_evidence():
    table = on_days("abc" * 8, day_sd=1, effect=1)
    with_days, without = (effects_of(cohort_of(one), 0) for one in (table, replace(table, days=None)))
    assert with_days.p[1] == pytest.approx(without.p[1])
    assert with_days.g_low[1] == pytest.approx(without.g_low[1])


def test_strains_on_days_of_their_own_are_compared_by_their_days():
    table = on_days(np.arange(40) // 5, day_sd=2, features=1)
    t = stats.ttest_ind(*table.values.reshape(2, 4, 5).mean(axis=2)).statistic
    assert effects_of(cohort_of(table), 0).p[1, 0] == pytest.approx(2 * stats.t.sf(abs(t), 6 + 4))


def test_strains_that_never_share_a_day_cannot_be_tested_across_days():
    table = table_apart([5, 5], 6)
    results = analyse(
        replace(table, groups=table.labels, animals=table.groups, group_column="day"), effort=QUICK
    )
    assert results.validation is None
    assert "in one group of 'day'" in results.notes[0]
