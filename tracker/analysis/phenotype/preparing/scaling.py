"""Fills in missing values and puts features on one scale."""

# ruff: noqa: N803  (scikit-learn expects the name X)

from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import validate_data

from tracker.analysis.phenotype.results import Floats

Method = Literal["min-max", "z-score", "sigmoid", "robust"]
PUBLISHED_METHODS: tuple[Method, ...] = ("min-max", "z-score", "sigmoid")

ROUNDING = 1e-12  # a spread below this share of the value is none
FARTHEST = 1e100  # so that a z-score is never infinite
OUTLYING_SHARE = 0.05  # at each end


class TakesMissing:
    """Tells scikit-learn that an estimator accepts NaN."""

    def __sklearn_tags__(self) -> object:
        tags = super().__sklearn_tags__()  # type: ignore[misc]
        tags.input_tags.allow_nan = True
        return tags


class FeatureScaler(TakesMissing, OneToOneFeatureMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A missing value becomes the median of the training rows, and a constant feature becomes 0.

    "min-max" maps to [−1, 1]. "sigmoid" is (1 − e^−z) / (1 + e^−z) of the z-score. "robust" is the same,
    with a mean and a standard deviation that outliers cannot inflate.
    """

    def __init__(self, method: Method = "sigmoid") -> None:
        self.method = method

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        values = validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan")
        self.medians_ = _medians(values)
        values = np.sort(np.where(np.isnan(values), self.medians_, values), axis=0)
        size = np.abs(values).max(axis=0).clip(np.finfo(float).tiny)
        centre, spread = self._centre_and_spread(values / size)  # so that no square overflows
        self.centres_, self.spreads_ = centre * size, np.where(spread > ROUNDING, spread * size, np.inf)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        z = self.z_scores(X)
        return np.tanh(z / 2) if self.method in ("sigmoid", "robust") else z

    def z_scores(self, X: ArrayLike) -> Floats:
        """Before the sigmoid."""
        values = validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan", reset=False)
        with np.errstate(over="ignore"):
            z: Floats = (np.where(np.isnan(values), self.medians_, values) - self.centres_) / self.spreads_
        return z.clip(-FARTHEST, FARTHEST)

    def _centre_and_spread(self, rising: Floats) -> tuple[Floats, Floats]:
        if self.method == "min-max":
            return (rising[-1] + rising[0]) / 2, (rising[-1] - rising[0]) / 2
        if self.method == "robust":
            ends = min(int(np.ceil(OUTLYING_SHARE * len(rising))), (len(rising) - 1) // 4)
            low, high = rising[ends], rising[-1 - ends]
            rising = np.where(high - low > ROUNDING, rising.clip(low, high), rising)
        return rising.mean(axis=0), rising.std(axis=0)


def _medians(values: Floats) -> Floats:
    """As np.nanmedian, but much quicker, and 0 for an empty column."""
    rising, present = np.sort(values, axis=0), (~np.isnan(values)).sum(axis=0)
    columns = np.arange(values.shape[1])
    medians: Floats = rising[(present - 1) // 2, columns] / 2 + rising[present // 2, columns] / 2
    return np.nan_to_num(medians)
