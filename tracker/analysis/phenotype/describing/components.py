"""Principal components, the three scalings compared on them, and each strain's prototype."""

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA
from sklearn.metrics import pairwise_distances_argmin

from tracker.analysis.phenotype.classifying.neighbours import Trials, error_curve
from tracker.analysis.phenotype.preparing.classes import means_of, tally
from tracker.analysis.phenotype.preparing.scaling import PUBLISHED_METHODS, FeatureScaler
from tracker.analysis.phenotype.results import Components, Floats, Ints, Prototypes, Scalings

SHOWN = 3
MOST_COMPONENTS = 1_000


def components_of(scaled: Floats) -> Components:
    pca = _fitted(scaled)
    loadings = pca.components_[:SHOWN]
    loadings = np.pad(loadings, ((0, SHOWN - len(loadings)), (0, 0)))
    return Components(pca.explained_variance_ratio_, (scaled - pca.mean_) @ loadings.T, loadings)


def compare_scalings(values: Floats, rows: Ints, strains: Ints, trials: Trials) -> Scalings:
    """The components come from all of `values`; `strains` and `trials` are for its `rows`."""
    errors = {}
    for method in PUBLISHED_METHODS:
        scaled = FeatureScaler(method).fit_transform(values)
        counts, by_trial = error_curve(_fitted(scaled).transform(scaled[rows]), strains, trials)
        errors[str(method)] = by_trial.mean(axis=1)
    return Scalings(counts, errors)


def prototypes_of(scaled: Floats, scores: Floats, strains: Ints) -> Prototypes:
    centres = means_of(scaled, strains)
    nearest = tally(strains, pairwise_distances_argmin(scaled, centres), (len(centres), len(centres)))
    return Prototypes(centres, means_of(scores, strains), cdist(centres, centres), nearest)


def _fitted(scaled: Floats) -> PCA:
    count = min(len(scaled) - 1, scaled.shape[1], MOST_COMPONENTS)
    return PCA(count, random_state=0).fit(scaled)
