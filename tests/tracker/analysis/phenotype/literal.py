"""The paper's elimination, taken word for word: one Lagrangian SVM for each candidate."""

import numpy as np


def lagrangian_svm(values, is_first_class):
    """Its training errors and its objective, by the iteration of Mangasarian & Musicant."""
    rows = len(values)
    nu = 1 / rows
    h = np.where(is_first_class, 1.0, -1.0)[:, None] * np.c_[values, -np.ones(rows)]
    q = np.eye(rows) / nu + h @ h.T
    inverse = np.linalg.inv(q)
    u, previous = inverse.sum(axis=1), np.inf
    while np.abs(u - previous).max() > 1e-14:
        u, previous = inverse @ (1 + np.maximum(0, q @ u - 1 - 1.9 / nu * u)), u
    return np.sum(h @ (h.T @ u) < 1e-10), u.sum() - u @ q @ u / 2


def literal_ranking(values, is_first_class):
    left, dropped = list(range(values.shape[1])), []
    while len(left) > 1:
        fits = {j: lagrangian_svm(values[:, [f for f in left if f != j]], is_first_class) for j in left}
        errors, objective = min(fits.values())
        worst = max(j for j, fit in fits.items() if fit[0] == errors and fit[1] <= objective + 1e-10)
        left.remove(worst)
        dropped.append(worst)
    return left + dropped[::-1]
