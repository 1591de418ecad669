"""The paper's classifier: the nearest neighbour, on the best features up to the error's first dip."""

# ruff: noqa: N803  (scikit-learn expects the name X)

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from tracker.analysis.phenotype.effort import USUAL, Effort
from tracker.analysis.phenotype.neighbours import (
    Trials,
    confusion_of,
    counts_up_to,
    error_rates,
    neighbours_strains,
)
from tracker.analysis.phenotype.ranking import rank_features
from tracker.analysis.phenotype.results import Floats, Ints, Selection
from tracker.analysis.phenotype.scaling import FeatureScaler, TakesMissing
from tracker.analysis.phenotype.tasks import Step


class PublishedClassifier(TakesMissing, ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Takes unscaled features, with NaN for missing ones. `kept_` holds the selected columns, best first."""

    def __init__(self, effort: Effort | None = None, random_state: int = 0) -> None:
        self.effort = effort
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        values, labels = validate_data(self, X, y, dtype=np.float64, ensure_all_finite="allow-nan")
        check_classification_targets(labels)
        self.classes_, strains = np.unique(labels, return_inverse=True)
        self.scaler_ = FeatureScaler("sigmoid").fit(values)
        scaled, effort, seed = self.scaler_.transform(values), self.effort or USUAL, self.random_state
        groups = np.arange(len(values)) if groups is None else np.asarray(groups)
        trials = Trials.draw(strains, groups, effort.trials, effort.most_tested_rows, seed)
        self.kept_ = np.arange(values.shape[1])
        if len(self.classes_) > 1 and len(trials.tested):
            ranking = rank_features(scaled, strains, effort, seed).features
            counts, errors = _error_curve(scaled[:, ranking], strains, trials)
            self.kept_ = ranking[: counts[first_dip(errors.mean(axis=1), len(trials.tested))]]
        self.neighbours_ = KNeighborsClassifier(1, algorithm="brute").fit(scaled[:, self.kept_], strains)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        values = validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan", reset=False)
        nearest = self.neighbours_.predict(self.scaler_.transform(values)[:, self.kept_])
        return np.asarray(self.classes_[nearest])


def first_dip(errors: Floats, rows: int) -> int:
    """The index of the first local minimum that is within one standard error of the lowest."""
    least = errors.min()
    is_low = errors <= least + np.sqrt(least * (1 - least) / rows)
    return int(np.argmax(is_low & (errors <= np.append(errors[1:], np.inf))))


def selection_of(
    scaled: Floats, strains: Ints, groups: Ints, strain_count: int, effort: Effort, seed: int, step: Step
) -> Selection:
    """On all the rows at once, as in the paper."""

    def trials_for(rows: Ints | slice, most_tested: float) -> Trials:
        return Trials.draw(strains[rows], groups[rows], effort.trials, int(most_tested), seed)

    ranking = rank_features(scaled, strains, effort, seed, step.run)
    ranked = scaled[:, ranking.features]
    trials = trials_for(slice(None), effort.most_tested_rows)
    counts, errors = _error_curve(ranked, strains, trials)
    kept = counts[first_dip(errors.mean(axis=1), len(trials.tested))]
    pair_errors = []
    for pair in ranking.pairs:
        step.tell(1)
        rows = np.flatnonzero(np.isin(strains, pair))
        pair_trials = trials_for(rows, effort.most_tested_rows)
        pair_errors.append(_error_curve(ranked[rows], strains[rows], pair_trials)[1].mean(axis=1))
    trials = trials_for(slice(None), 10 * effort.most_tested_rows)
    found = neighbours_strains(ranked, strains, np.array([kept, counts[-1]]), trials)
    return Selection(
        ranking=ranking.features,
        pairs=ranking.pairs,
        pair_rankings=ranking.pair_rankings,
        feature_counts=counts,
        errors=errors.mean(axis=1),
        error_sds=errors.std(axis=1),
        pair_errors=np.mean(pair_errors, axis=0),
        kept=int(kept),
        confusion_all=confusion_of(strains[trials.tested], found[:, 1], strain_count),
        confusion_kept=confusion_of(strains[trials.tested], found[:, 0], strain_count),
    )


def _error_curve(ranked: Floats, strains: Ints, trials: Trials) -> tuple[Ints, Floats]:
    counts = counts_up_to(ranked.shape[1])
    return counts, error_rates(neighbours_strains(ranked, strains, counts, trials), strains[trials.tested])
