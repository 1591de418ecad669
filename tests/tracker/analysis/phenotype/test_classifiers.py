from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.covariance import ledoit_wolf_shrinkage
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from tests.tracker.analysis.phenotype.cohorts import QUICK, strains_apart, table_apart
from tracker.analysis.phenotype.analysis import analyse
from tracker.analysis.phenotype.classifying.metric import _ledoit_wolf
from tracker.analysis.phenotype.classifying.published import PublishedClassifier
from tracker.analysis.phenotype.classifying.recommended import StrainClassifier
from tracker.analysis.phenotype.preparing.folds import draw_folds
from tracker.analysis.phenotype.preparing.scaling import FeatureScaler
from tracker.analysis.tables.table import table_of


def test_the_three_scalings_are_the_papers():
    values = strains_apart([30], 6)[0]
    z = StandardScaler().fit_transform(values)
    expected = {
        "min-max": MinMaxScaler((-1, 1)).fit_transform(values),
        "z-score": z,
        "sigmoid": (1 - np.exp(-z)) / (1 + np.exp(-z)),
    }
    for method, scaled in expected.items():
        assert FeatureScaler(method).fit_transform(values) == pytest.approx(scaled)


def test_missing_values_take_the_training_median_and_constants_are_zero():
    nan = np.nan
    scaler = FeatureScaler("min-max").fit(
        [[0, 0.1 + 0.2, nan], [1, 0.3, nan], [4, 0.3, nan], [nan, 0.3, nan]]
    )
    assert scaler.transform([[nan, 9, 9]]).tolist() == [[-0.5, 0, 0]]


def test_an_outlier_does_not_flatten_the_robust_scale():
    values = np.c_[[*range(20), 1e9]]
    assert np.ptp(FeatureScaler("robust").fit_transform(values)[:20]) > 1


@pytest.mark.parametrize("features", [8, 60])
def test_the_shrinkage_is_that_of_scikit_learn(features):
    values = strains_apart([25], features, untidy=False)[0]
    assert _ledoit_wolf(values) == pytest.approx(ledoit_wolf_shrinkage(values, assume_centered=True))


def test_the_recommended_classifier_beats_logistic_regression_and_knows_how_sure_it_is():
    values, strains = strains_apart([150] * 3, 120, 0.6)
    taught = np.arange(450) % 150 < 20
    ours, plain = (
        model.fit(values[taught], strains[taught])
        for model in (StrainClassifier(), make_pipeline(StandardScaler(), LogisticRegression()))
    )
    accuracy = ours.score(values[~taught], strains[~taught])
    assert accuracy > plain.score(values[~taught], strains[~taught]) + 0.05
    assert ours.predict_proba(values[~taught]).max(axis=1).mean() == pytest.approx(accuracy, abs=0.1)


@pytest.mark.parametrize("classifier", [StrainClassifier(), PublishedClassifier(QUICK)])
def test_they_are_estimators_that_take_names_and_missing_values(classifier):
    table = table_apart([10, 10], 20, 4)
    table.values[::3, ::4] = np.nan
    assert (clone(classifier).fit(table.values, table.labels).predict(table.values) == table.labels).all()


def test_only_a_real_difference_in_numbers_favours_a_strain():
    def chances(sizes, groups=None):
        return (
            StrainClassifier()
            .fit(np.zeros((sum(sizes), 3)), np.repeat([0, 1], sizes), groups)
            .predict_proba([[0] * 3])[0]
        )

    assert chances([5, 4]) == pytest.approx([0.5, 0.5])
    assert chances([90, 10]) == pytest.approx([0.9, 0.1], abs=0.02)
    assert chances([24, 12], np.arange(36) // 12) == pytest.approx([0.5, 0.5])  # one day was held out


def test_selection_flatters_noise_but_nested_validation_does_not():
    scores = []
    for seed in range(2):
        results = analyse(table_apart([20, 20], 150, 0, seed), effort=QUICK)
        tested = results.validation
        scores.append(
            (1 - results.selection.errors.min(), tested.published.accuracy, tested.recommended.accuracy)
        )
    flattering, published, recommended = np.mean(scores, axis=0)
    assert flattering > 0.65
    assert (published, recommended) == pytest.approx((0.5, 0.5), abs=0.12)


def repeated_animals():
    """Strains do not differ, but each of the 24 animals has three rows that are much alike."""
    values, strains = strains_apart([12, 12], 30, 0, untidy=False)
    animals = np.repeat(np.arange(24), 3)
    return values[animals], 0.1 * np.random.default_rng(0).normal(size=(72, 30)), strains[animals], animals


def test_rows_of_one_animal_stay_in_one_fold():
    values, noise, strains, animals = repeated_animals()
    assert analyse(table_of(values + noise, strains), effort=QUICK).validation.published.accuracy > 0.9
    results = analyse(table_of(values + noise, strains, animals), effort=QUICK)
    assert max(results.validation.published.accuracy, results.validation.recommended.accuracy) < 0.7
    assert results.selection.errors[-1] > 0.3
    assert np.ptp(results.validation.recommended.interval) > 0.3  # as for 24, not 72


def test_copied_rows_are_one_animal():
    values, _, strains, animals = repeated_animals()
    results = analyse(table_of(values, strains), effort=QUICK)
    assert (results.animal_of_row == animals).all()
    assert results.validation.published.accuracy < 0.7


def test_an_animal_that_spans_two_days_joins_them():
    table = table_apart([8, 8], 5)
    days, animals = np.array(list("abcd") * 4), table.groups.copy()
    animals[1] = animals[0]
    tested = analyse(
        replace(table, groups=days, animals=animals, group_column="day"), effort=QUICK
    ).validation
    assert (tested.folds, tested.kept_together) == (3, "day")
    assert np.ptp(tested.recommended.interval) > 0.5  # as for two strains on three days, not for 15 animals


def test_a_strains_days_go_to_different_folds_though_the_control_comes_first():
    days = np.repeat(np.arange(20), 2)
    strains = np.where(np.arange(40) % 2, 1 + days % 10, 0)
    folds = draw_folds(strains, days, 20, np.random.default_rng(0))
    assert (folds[:20] != folds[20:]).all()
