"""Distances to the strains' centres, in units of how animals vary within a strain."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from tracker.analysis.phenotype.preparing.classes import means_of
from tracker.analysis.phenotype.results import Floats, Ints

BORROWED_ROWS = 4  # each feature's variance leans on the average feature's by this many rows
LEAST_SHRINKAGE = 0.05
TINY = 1e-12


class Metric:
    """Mahalanobis distance, with the pooled correlations shrunk towards none (Ledoit & Wolf 2004).

    If `is_weighted`, a feature counts in proportion to 1 + F, its analysis of variance between strains.
    `values` are scaled and complete; `strains` count from 0 without a gap.
    """

    def __init__(self, values: Floats, strains: Ints, is_weighted: bool) -> None:
        self.sizes = np.bincount(strains)
        means = means_of(values, strains)
        residuals = values - means[strains]
        freedom = max(len(values) - len(means), 1)
        variances = pooled_variances(residuals, len(means))
        shrinkage = max(_ledoit_wolf(residuals / np.sqrt(variances)), LEAST_SHRINKAGE, 1 / (freedom + 1))
        between = self.sizes @ (means - values.mean(axis=0)) ** 2 / max(len(means) - 1, 1)
        weights = 1 + is_weighted * between / variances
        self._scales = np.sqrt(weights / weights.mean() / variances / shrinkage)
        pull = (1 - shrinkage) / freedom
        strengths, self._axes = _spectrum(residuals * self._scales * np.sqrt(pull))
        self._damping = 1 / np.sqrt(1 + strengths) - 1
        self.centres = self.whiten(means)

        # The squared length of a new animal's residual, from leaving out each row in closed form.
        others = self.sizes[strains] - 1
        lengths = (self.whiten(residuals) ** 2).sum(axis=1) * (others + 1) / others.clip(1)
        self.noise = float((lengths / (1 - pull * lengths).clip(TINY)).sum() / max((others > 0).sum(), 1))

    def whiten(self, values: Floats) -> Floats:
        scaled = values * self._scales
        whitened: Floats = scaled + (scaled @ self._axes * self._damping) @ self._axes.T
        return whitened

    def log_likelihoods(self, values: Floats) -> Floats:
        """Rows × strains, up to a constant in each row.

        The centre of a small strain is noisy, so it seems farther than it is. That much is taken off.
        """
        offsets = (self.centres**2).sum(axis=1) - self.noise / self.sizes
        scores: Floats = self.whiten(values) @ self.centres.T - offsets / 2
        return scores

    @cached_property
    def spread_of_centres(self) -> tuple[Floats, Floats]:
        """How much the centres differ in each direction in which they do, and those directions."""
        return _spectrum(self.centres - self.centres.mean(axis=0))


def pooled_variances(
    residuals: Floats, strain_count: int, average: Callable[[Floats], float] = np.mean
) -> Floats:
    freedom, squares = max(len(residuals) - strain_count, 1), (residuals**2).sum(axis=0)
    return np.asarray(
        (squares + BORROWED_ROWS * average(squares) / freedom) / (freedom + BORROWED_ROWS) + TINY
    )


def _spectrum(matrix: Floats) -> tuple[Floats, Floats]:
    """The eigenvalues of MᵀM that are not zero, and its eigenvectors as columns, by the shorter side."""
    is_wide = len(matrix) < matrix.shape[1]
    strengths, axes = np.linalg.eigh(matrix @ matrix.T if is_wide else matrix.T @ matrix)
    kept = strengths > max(strengths[-1] * 1e-10, TINY)
    strengths, axes = strengths[kept], axes[:, kept]
    return strengths, matrix.T @ axes / np.sqrt(strengths) if is_wide else axes


def _ledoit_wolf(residuals: Floats) -> float:
    """As scikit-learn's, without forming features × features numbers for a wide table."""
    rows, features = residuals.shape
    lengths = (residuals**2).sum(axis=1)
    products = residuals @ residuals.T if rows < features else residuals.T @ residuals
    square = (products**2).sum() / rows**2
    structure, noise = square - lengths.mean() ** 2 / features, ((lengths**2).mean() - square) / rows
    return float(noise / structure) if structure > max(noise, TINY) else 1.0
