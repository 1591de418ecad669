"""Whether an animal is like a known strain at all, judged against known animals that were held out."""

import numpy as np
from scipy import stats

from tracker.analysis.phenotype.folds import draw_folds
from tracker.analysis.phenotype.metric import TINY, Metric, means_of
from tracker.analysis.phenotype.results import Floats, Ints
from tracker.analysis.phenotype.scaling import FeatureScaler

BORROWED_ROWS = 5  # a strain's usual distance leans on that of all strains by this many rows
NEARLY_NORMAL = 2 / 3  # a distance to this power (Wilson & Hilferty 1931)


class Distances:
    """Two from each strain: one over all features, which sees a new kind of difference, and one along the
    directions in which the known strains differ, which sees an animal that lies between them.
    """

    def __init__(self, values: Floats, strains: Ints) -> None:
        self._scaler = FeatureScaler("robust").fit(values)
        scaled = self._scaler.transform(values)
        self._means = means_of(scaled, strains)
        self._plain, self._weighted = (Metric(scaled, strains, is_weighted) for is_weighted in (False, True))

    def of(self, values: Floats, assumed: Ints) -> Floats:
        """Rows × strains × 2. A missing value is taken to be usual for the row's assumed strain."""
        is_missing = np.isnan(values)
        scaled = np.where(is_missing, self._means[assumed], self._scaler.transform(values))
        present = (~is_missing).mean(axis=1, keepdims=True).clip(TINY)
        overall = self._plain.distances(scaled) / np.sqrt(present)
        return np.stack([overall, self._weighted.distances_among_strains(scaled)], axis=2)


class Typicality:
    def __init__(self, values: Floats, strains: Ints, animals: Ints, groups: Ints, seed: int) -> None:
        self._distances = Distances(values, strains)
        held_out = _held_out_distances(values, strains, groups, seed)
        rows = ~np.isnan(held_out[:, 0])
        held_out, own = held_out[rows] + TINY, strains[rows]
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
        """Distances and typicalities for each row's candidate strains, of which the likeliest is first.

        Typicality is a conformal p-value. Past the oddest known animal, it falls on as a t distribution.
        """
        distances = self._distances.of(values, candidates[:, 0]) + TINY
        ratios = (distances / self._usual)[np.arange(len(values))[:, None], candidates]
        oddness, count = self._oddness(ratios), self._animal_count
        shares = (1 + self._as_odd[np.searchsorted(self._rising, oddness - 1e-9)]) / (count + 1)
        tails = 2 * stats.t.sf(oddness / np.sqrt(1 + 1 / count), max(count - 1, 1))
        return ratios[..., 0], np.where(oddness > self._rising[-1], np.minimum(shares, tails), shares).clip(
            0, 1
        )

    def _oddness(self, ratios: Floats) -> Floats:
        z = (ratios**NEARLY_NORMAL - self._centre) / self._spread
        return np.asarray(z.max(axis=-1) if len(self._usual) > 1 else z[..., 0])


def _held_out_distances(values: Floats, strains: Ints, groups: Ints, seed: int) -> Floats:
    """Rows × 2, each from its own strain; NaN where the rest of the strain was held out with it."""
    folds = draw_folds(strains, groups, 1, np.random.default_rng(seed))[:, 0]
    distances = np.full((len(values), 2), np.nan)
    for fold in np.unique(folds):
        known, taught = np.unique(strains[folds != fold], return_inverse=True)
        tested = (folds == fold) & np.isin(strains, known)
        if tested.any():
            own = np.searchsorted(known, strains[tested])
            to_all = Distances(values[folds != fold], taught).of(values[tested], own)
            distances[tested] = to_all[np.arange(len(own)), own]
    return distances
