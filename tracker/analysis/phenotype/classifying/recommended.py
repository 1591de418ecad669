"""The recommended classifier, made for few rows, many correlated features and outliers."""

# ruff: noqa: N803  (scikit-learn expects the name X)

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_softmax, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from tracker.analysis.phenotype.classifying.metric import Metric
from tracker.analysis.phenotype.preparing.folds import at_most, batch_strains, draw_folds
from tracker.analysis.phenotype.preparing.scaling import FeatureScaler, TakesMissing
from tracker.analysis.phenotype.results import Floats, Ints

DESCRIPTION = "linear discriminant analysis with robust scaling, weighted features and shrinkage"
INNER_FOLDS = 5
MOST_TESTED = 200  # in each of them
SHARPNESSES = np.geomspace(0.01, 1, 25)


class StrainClassifier(TakesMissing, ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Takes unscaled features, with NaN for missing ones. It has nothing to tune.

    A discriminant on many features is too sure of itself, so its scores are flattened by the factor that
    predicts held-out groups best. Only then are they weighed against how common each strain is.
    """

    def __init__(self, random_state: int = 0) -> None:
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        values, labels = validate_data(self, X, y, dtype=np.float64, ensure_all_finite="allow-nan")
        check_classification_targets(labels)
        self.classes_, strains = np.unique(labels, return_inverse=True)
        self.scaler_ = FeatureScaler("robust").fit(values)
        scaled = self.scaler_.transform(values)
        self.metric_ = Metric(scaled, strains, is_weighted=True)
        groups = np.arange(len(values)) if groups is None else np.unique(groups, return_inverse=True)[1]
        batch_rows = len(values) / len(batch_strains(strains, groups))
        self.log_priors_ = np.log(_evened(self.metric_.sizes, batch_rows))
        self.sharpness_ = self._best_sharpness(scaled, strains, groups)
        return self

    def log_likelihoods(self, X: ArrayLike) -> Floats:
        """Rows × classes: the evidence alone, as if all strains were equally common."""
        check_is_fitted(self)
        values = validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan", reset=False)
        return self.sharpness_ * self.metric_.log_likelihoods(self.scaler_.transform(values))

    def predict_proba(self, X: ArrayLike) -> Floats:
        return np.asarray(softmax(self.log_likelihoods(X) + self.log_priors_, axis=1))

    def predict(self, X: ArrayLike) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def _best_sharpness(self, scaled: Floats, strains: Ints, groups: Ints) -> float:
        rng = np.random.default_rng(self.random_state)
        folds = draw_folds(strains, groups, 1, rng)[:, 0] % INNER_FOLDS
        fits = -1e-9 * SHARPNESSES  # with nothing to go on, the flattest
        for fold in np.unique(folds):
            known, taught = np.unique(strains[folds != fold], return_inverse=True)
            tested = at_most(MOST_TESTED, np.flatnonzero((folds == fold) & np.isin(strains, known)), rng)
            if len(known) < 2 or not len(tested):
                continue
            scores = Metric(scaled[folds != fold], taught, is_weighted=True).log_likelihoods(scaled[tested])
            logs = log_softmax(SHARPNESSES[:, None, None] * scores + self.log_priors_[known], axis=2)
            # A little doubt about each label keeps a few faultless rows from proving certainty.
            doubt = 1 / (len(strains) + 2)
            right = logs[:, np.arange(len(scores)), np.searchsorted(known, strains[tested])]
            fits = fits + ((1 - doubt) * right + doubt * logs.mean(axis=2)).sum(axis=1)
        return float(SHARPNESSES[fits.argmax()])


def _evened(sizes: Ints, batch_rows: float) -> Floats:
    """Strains count as equally common, except as far as their sizes differ by more than chance would give.

    Otherwise holding a group out would count against its own strain. Rows come `batch_rows` at a time.
    """
    mean = sizes.mean()
    by_chance = mean * batch_rows
    kept = 1 - by_chance / max(sizes.var(), by_chance)
    return np.asarray(mean + kept * (sizes - mean))
