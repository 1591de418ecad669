import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

from tests.tracker.analysis.phenotype.cohorts import strains_apart
from tests.tracker.analysis.phenotype.literal import literal_ranking
from tracker.analysis.phenotype.classifying.elimination import eliminate
from tracker.analysis.phenotype.classifying.neighbours import Trials, counts_up_to, neighbours_strains
from tracker.analysis.phenotype.classifying.ranking import merge, rank_features
from tracker.analysis.phenotype.classifying.selection import first_dip
from tracker.analysis.phenotype.effort import Effort
from tracker.analysis.phenotype.preparing.folds import draw_folds
from tracker.analysis.phenotype.preparing.scaling import FeatureScaler


@pytest.mark.parametrize(
    ("sizes", "features", "effect", "method"),
    [
        ([12, 15], 8, 0, "sigmoid"),  # training errors decide
        ([12, 15], 8, 2, "z-score"),  # support rows change
        ([4, 3], 11, 3, "z-score"),  # always separable, so the objective decides
        ([20, 2], 6, 1, "min-max"),
        ([1, 1], 5, 1, "sigmoid"),
    ],
)
def test_elimination_ranks_as_a_literal_lagrangian_svm_loop(sizes, features, effect, method):
    values, strains = strains_apart(sizes, features, effect, changed=0.6)
    values[:, 1], values[:, 4] = 7, values[:, 2]
    case = FeatureScaler(method).fit_transform(values), strains == 0
    assert eliminate(*case).tolist() == literal_ranking(*case)


def test_the_ranking_does_not_follow_the_order_of_columns():
    values, strains = strains_apart([8, 8], 60, untidy=False)
    order = np.random.default_rng(0).permutation(60)
    assert (order[eliminate(values[:, order], strains == 0)] == eliminate(values, strains == 0)).all()


def test_rankings_merge_by_frequency_then_mean_place():
    rankings = np.array([[3, 1, 0, 2], [3, 2, 1, 0], [0, 2, 1, 3]])
    assert merge(rankings).tolist() == [3, 2, 1, 0]
    assert merge(np.array([[0, 1, 2], [1, 2, 0]])).tolist() == [1, 0, 2]


@pytest.mark.parametrize("most_features", [600, 10])
def test_planted_features_come_first(most_features):
    values, strains = strains_apart([20] * 3, 40, 0, factors=0, untidy=False)
    values[:, 17] += 4 * strains
    values[:, 31] += 5 * (strains == 1)
    ranking = rank_features(
        np.tanh((values - values.mean(0)) / 4), strains, Effort(most_pair_features=most_features), 0
    )
    assert set(ranking.features[:2]) == {17, 31}
    assert (np.sort(ranking.pair_rankings) == np.arange(40)).all()
    assert ranking.pairs.tolist() == [[0, 1], [0, 2], [1, 2]]


def test_the_first_significant_dip():
    errors = np.array([0.5, 0.3, 0.35, 0.12, 0.11, 0.13, 0.10, 0.14])
    assert first_dip(errors, 100) == 4
    assert first_dip(errors, 10_000) == 6
    assert first_dip(np.array([0.2, 0, 0, 0]), 50) == 1


def test_neighbours_are_those_of_scikit_learn():
    values, strains = strains_apart([30, 20, 10], 9, untidy=False)
    trials, counts = Trials.draw(strains, np.arange(60) // 2, 2, 1000, 0), np.array([1, 4, 9])
    found = neighbours_strains(values, strains, counts, trials)
    for trial, place in (0, 0), (0, 1), (1, 2):
        split = PredefinedSplit(trials.folds[:, trial])
        expected = cross_val_predict(KNeighborsClassifier(1), values[:, : counts[place]], strains, cv=split)
        assert (found[:, place, trial] == expected).all()


def test_a_wide_table_has_fewer_counts_but_ends_with_all():
    assert counts_up_to(253).tolist() == list(range(1, 254))
    assert counts_up_to(5000)[[0, 1, 2, -1]].tolist() == [1, 2, 3, 5000]


@settings(max_examples=25)
@given(st.lists(st.integers(2, 40), min_size=1, max_size=5), st.integers(1, 3))
def test_folds_are_stratified_and_keep_groups_whole(sizes, repeats):
    strains = np.repeat(np.arange(len(sizes)), sizes)
    groups = np.tile(np.arange(len(strains)), repeats)
    for folds in draw_folds(strains[groups], groups, 2, np.random.default_rng(0)).T:
        assert (folds == folds[groups]).all()
        for strain in range(len(sizes)):
            assert np.ptp(np.bincount(folds[: len(strains)][strains == strain], minlength=10)) <= 1
