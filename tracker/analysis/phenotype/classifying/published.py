"""The paper's classifier: the nearest neighbour, on the best features up to the error's first dip."""

# ruff: noqa: N803  (scikit-learn expects the name X)

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from tracker.analysis.phenotype.classifying.neighbours import Trials, error_curve
from tracker.analysis.phenotype.classifying.ranking import rank_features
from tracker.analysis.phenotype.classifying.selection import first_dip
from tracker.analysis.phenotype.effort import USUAL, Effort
from tracker.analysis.phenotype.preparing.scaling import FeatureScaler, TakesMissing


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
            counts, errors = error_curve(scaled[:, ranking], strains, trials)
            self.kept_ = ranking[: counts[first_dip(errors.mean(axis=1), len(trials.tested))]]
        self.neighbours_ = KNeighborsClassifier(1, algorithm="brute").fit(scaled[:, self.kept_], strains)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        values = validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan", reset=False)
        nearest = self.neighbours_.predict(self.scaler_.transform(values)[:, self.kept_])
        return np.asarray(self.classes_[nearest])
