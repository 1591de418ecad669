"""Whether an animal is like a known strain at all, judged against known animals that were held out."""

import numpy as np
from scipy import stats

from tracker.analysis.phenotype.classifying.metric import TINY, Metric, pooled_variances
from tracker.analysis.phenotype.preparing.classes import means_of
from tracker.analysis.phenotype.preparing.folds import draw_folds
from tracker.analysis.phenotype.preparing.scaling import FeatureScaler
from tracker.analysis.phenotype.results import Floats, Ints

PLACES = np.array([1, 3, 10])  # among the features, from the one that differs most
KINDS = 2 + len(PLACES)  # of distance
BORROWED_ROWS = 5  # a strain's usual distance leans on that of all strains by this many rows
NEARLY_NORMAL = 2 / 3  # a distance to this power (Wilson & Hilferty 1931)


class Distances:
    """From a strain, for several ways of being unlike it.

    One is over all features. One is along the directions in which the known strains differ, for an animal
    that lies between them. The rest are in single features, which the many would drown. Those are not
    squashed by the sigmoid, and a feature counts for less if it has wild values among the known animals.
    """

    def __init__(self, values: Floats, strains: Ints) -> None:
        self._scaler = FeatureScaler("robust").fit(values)
        scaled, unbounded = self._scaler.transform(values), self._scaler.z_scores(values)
        self._metric = Metric(scaled, strains, is_weighted=False)
        self._means, self._unbounded_means = means_of(scaled, strains), means_of(unbounded, strains)
        residuals = unbounded - self._unbounded_means[strains]
        self._variances = pooled_variances(residuals, len(self._means), np.median)

    def of(self, values: Floats, strains: Ints) -> Floats:
        """Rows × kinds, each from the strain given for it. A missing value is taken to be usual for that."""
        is_missing, metric = np.isnan(values), self._metric
        scaled = np.where(is_missing, self._means[strains], self._scaler.transform(values))
        residuals = metric.whiten(scaled) - metric.centres[strains]
        inflation = 1 + 1 / metric.sizes[strains]  # the centre is uncertain too
        present = (~is_missing).mean(axis=1).clip(TINY)
        overall = (residuals**2).sum(axis=1) / (metric.noise + TINY) / present / inflation
        strengths, axes = metric.spread_of_centres
        between = ((residuals @ axes) ** 2).sum(axis=1) / (strengths.sum() / len(metric.centres) + TINY)
        differences = self._scaler.z_scores(values) - self._unbounded_means[strains]
        squares = np.sort(np.where(is_missing, 0, differences**2 / self._variances), axis=1)
        extremes = np.sqrt(squares[:, -PLACES.clip(max=values.shape[1])] / inflation[:, None] + TINY)
        return np.asarray(np.c_[np.sqrt(np.c_[overall, between] + TINY), np.arcsinh(extremes)])


class Typicality:
    def __init__(self, values: Floats, strains: Ints, animals: Ints, groups: Ints, seed: int) -> None:
        self._distances = Distances(values, strains)
        held_out = _held_out_distances(values, strains, groups, seed)
        rows = ~np.isnan(held_out[:, 0])
        held_out, own = held_out[rows], strains[rows]
        counts = np.bincount(own, minlength=strains.max() + 1)[:, None] + BORROWED_ROWS
        sums = np.tile(BORROWED_ROWS * held_out.mean(axis=0), (len(counts), 1))
        np.add.at(sums, own, held_out)
        self._usual = sums / counts
        # A new animal has no part in its strain's usual distance, so neither has a held-out one.
        ratios = held_out / ((sums[own] - held_out) / (counts[own] - 1))
        self._centre = (ratios**NEARLY_NORMAL).mean(axis=0)
        self._spread = (ratios**NEARLY_NORMAL).std(axis=0, ddof=1) + 1e-6
        oddness = self._oddness(ratios)
        _, animals, repeats = np.unique(animals[rows], return_inverse=True, return_counts=True)
        self._animal_count, self._rising = len(repeats), np.sort(oddness)
        self._as_odd = np.append(np.cumsum(1 / repeats[animals][np.argsort(-oddness)])[::-1], 0)

    def of(self, values: Floats, candidates: Ints) -> tuple[Floats, Floats]:
        """Distances and typicalities for each row's candidate strains.

        Typicality is a conformal p-value. Past the oddest known animal, it falls on as a t distribution.
        """
        distances = np.stack([self._distances.of(values, strains) for strains in candidates.T], axis=1)
        ratios = distances / self._usual[candidates]
        oddness, count = self._oddness(ratios), self._animal_count
        shares = (1 + self._as_odd[np.searchsorted(self._rising, oddness - 1e-9)]) / (count + 1)
        tails = KINDS * stats.t.sf(oddness / np.sqrt(1 + 1 / count), max(count - 1, 1))
        typicalities = np.where(oddness > self._rising[-1], np.minimum(shares, tails), shares)
        return ratios[..., 0], typicalities.clip(0, 1)

    def _oddness(self, ratios: Floats) -> Floats:
        return np.asarray(((ratios**NEARLY_NORMAL - self._centre) / self._spread).max(axis=-1))


def _held_out_distances(values: Floats, strains: Ints, groups: Ints, seed: int) -> Floats:
    """Rows × kinds, each from its own strain; NaN where the rest of the strain was held out with it."""
    folds = draw_folds(strains, groups, 1, np.random.default_rng(seed))[:, 0]
    distances = np.full((len(values), KINDS), np.nan)
    for fold in np.unique(folds):
        known, taught = np.unique(strains[folds != fold], return_inverse=True)
        tested = (folds == fold) & np.isin(strains, known)
        if tested.any():
            own = np.searchsorted(known, strains[tested])
            distances[tested] = Distances(values[folds != fold], taught).of(values[tested], own)
    return distances
