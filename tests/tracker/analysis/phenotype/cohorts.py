"""Made-up feature tables."""

import numpy as np


def strains_apart(sizes, features, effect=1.0, seed=0, changed=0.3, factors=8, untidy=True):
    """Values and strains. Features share factors; untidy ones are skewed, with outliers and mixed units.

    A strain differs in a share of its features and of its factors, by about `effect` standard deviations.
    """
    rng = np.random.default_rng(seed)
    strains = np.repeat(np.arange(len(sizes)), sizes)

    def varying(columns):
        shape = len(sizes), columns
        shifts = effect * rng.normal(size=shape) * (rng.random(shape) < changed)
        return shifts[strains] + rng.normal(size=(len(strains), columns))

    values = varying(features)
    if factors:
        loadings = rng.normal(size=(factors, features)) * (rng.random((factors, features)) < 0.3)
        values += varying(factors) @ loadings
        values /= np.sqrt(1 + (loadings**2).sum(axis=0))
    if untidy:
        values += 8 * rng.standard_t(2, values.shape) * (rng.random(values.shape) < 0.01)
        values[:, ::3] = np.exp(0.7 * values[:, ::3].clip(-8, 8))
        values *= 10 ** rng.uniform(-2, 3, features)
    return values, strains
