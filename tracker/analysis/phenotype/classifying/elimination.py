"""Backward elimination with the linear Lagrangian SVM (Mangasarian & Musicant 2001), for two classes.

With H = labels × [values, −1], that SVM minimises ½|w|² + ½ nu |max(0, 1 − Hw)|². Given its support rows S,
this is ridge regression with P = (I + nu H_SᵀH_S)⁻¹. So dropping a feature, or changing one row of S, is
a rank-one update of w and of G = HP, and no candidate needs a fit of its own.

H and G are stored as features × rows, with the offset first and the `size` features in use in front.
"""

import numpy as np

from tracker.analysis.compiling import compiled, inner
from tracker.analysis.phenotype.results import Floats, Ints

TIE = 1e-10  # objectives closer than this are equal, and a margin below it is an error


def eliminate(values: Floats, is_first_class: np.ndarray) -> Ints:
    """The features, best first.

    Each step drops the one whose removal leaves the fewest training errors. A tie goes to the lowest
    objective, and then to the last column. As its authors do, the SVM has nu = 1 / rows.
    """
    rows, features = values.shape
    h = np.ascontiguousarray(np.vstack([-np.ones(rows), values.T]) * np.where(is_first_class, 1.0, -1.0))
    # Rows of `fits` hold G, then the margins Hw, then 1 for each support row. The second is for trials.
    fits, weights = np.zeros((2, features + 3, rows)), np.zeros((2, features + 1))
    fits[0, :-2] = h
    ranking = np.arange(-1, features)
    _eliminate(h, fits, weights, ranking, np.empty((2, features + 1)), np.empty((2, max(h.shape))))
    return ranking[1:]


@compiled
def _eliminate(
    h: Floats, fits: Floats, weights: Floats, columns: Ints, bounds: Floats, spare: Floats
) -> None:
    fit, w, trial, trial_w = fits[0], weights[0], fits[1], weights[1]
    _settle(h, fit, w, len(h), spare)
    for size in range(len(h), 2, -1):
        _bound(h, fit, w, size, bounds, spare)
        best, best_errors, best_objective = 0, np.inf, np.inf
        while True:
            j = _take_most_promising(bounds, size, best_errors, best_objective)
            if j == 0:
                break
            for i in range(h.shape[1]):
                trial[-2, i], trial[-1, i] = fit[-2, i], fit[-1, i]
            _drop(h, fit, w, trial, trial_w, size, j, spare)
            _settle(h, trial, trial_w, size, spare)
            errors, objective = _score(trial, trial_w, size)
            is_tie = abs(objective - best_objective) <= TIE
            is_better = columns[j] > columns[best] if is_tie else objective < best_objective
            if errors < best_errors or (errors == best_errors and is_better):
                best, best_errors, best_objective = j, errors, objective
        _drop(h, fit, w, fit, w, size, best, spare)
        last = size - 1
        for i in range(h.shape[1]):
            h[best, i], fit[best, i] = h[last, i], fit[last, i]
        w[best], columns[best], columns[last] = w[last], columns[last], columns[best]
        _settle(h, fit, w, last, spare)


@inner
def _bound(h: Floats, fit: Floats, w: Floats, size: int, bounds: Floats, spare: Floats) -> None:
    """For each feature, the least errors and objective that its removal can leave.

    They come from the solution with S unchanged. The objective is 1-strongly convex, so the true weights
    lie no farther from that than its gradient is long; only the rows that would change sides add to it.
    """
    rows = h.shape[1]
    nu, lengths, margins, support = 1 / rows, spare[0], fit[-2], fit[-1]
    for i in range(rows):
        lengths[i] = 0.0
    for j in range(size):
        for i in range(rows):
            lengths[i] += h[j, i] * h[j, i]
    for i in range(rows):
        lengths[i] = np.sqrt(lengths[i])
    objective = _score(fit, w, size)[1]
    for j in range(1, size):
        step = w[j] / (1 - _support_product(h[j], fit[j], support))
        gradient, loss, errors = 0.0, 0.0, 0.0
        for i in range(rows):
            side = 2 * support[i] - 1
            crossing = (margins[i] - step * fit[j, i] - 1) * side
            crossing = (crossing + abs(crossing)) / 2
            gradient += nu * crossing * lengths[i]
            loss -= nu * side * crossing * crossing
        for i in range(rows):
            errors += margins[i] - step * fit[j, i] + gradient * lengths[i] < TIE
        bounds[0, j], bounds[1, j] = errors, objective + (step * w[j] + loss - gradient * gradient) / 2


@inner
def _take_most_promising(bounds: Floats, size: int, errors: float, objective: float) -> int:
    """The untried feature with the lowest bounds, or 0 if none can match these errors and objective."""
    found, objective = 0, objective + TIE
    for j in range(1, size):
        if bounds[0, j] < errors or (bounds[0, j] == errors and bounds[1, j] < objective):
            found, errors, objective = j, bounds[0, j], bounds[1, j]
    bounds[0, found] = np.nan
    return found


@inner
def _drop(
    h: Floats, fit: Floats, w: Floats, new: Floats, new_w: Floats, size: int, j: int, spare: Floats
) -> None:
    """Holds weight j at zero, with S unchanged. `new` may be `fit` itself."""
    rows, column, g = h.shape[1], spare[0], spare[1]
    for i in range(rows):
        g[i] = fit[j, i]
    for f in range(size):
        column[f] = (f == j) - _support_product(h[f], g, fit[-1])
    step = w[j] / column[j]
    for f in range(size):
        new_w[f] = w[f] - step * column[f]
        share = column[f] / column[j]
        for i in range(rows):
            new[f, i] = fit[f, i] - share * g[i]
    for i in range(rows):
        new[-2, i] -= step * g[i]


@inner
def _settle(h: Floats, fit: Floats, w: Floats, size: int, spare: Floats) -> None:
    """Moves rows into or out of S until it is optimal. Always taking the first cannot cycle (Murty 1974)."""
    rows, g, through, margins, support = h.shape[1], spare[0], spare[1], fit[-2], fit[-1]
    row = 0
    while row < rows:
        side = 2 * support[row] - 1
        if (margins[row] - 1) * side <= TIE:
            row += 1
            continue
        for i in range(rows):
            through[i] = 0.0
        for f in range(size):
            g[f] = share = fit[f, row]
            for i in range(rows):
                through[i] += h[f, i] * share
        gain = 1 / (through[row] - side * rows)
        step = gain * (1 - margins[row])
        for f in range(size):
            w[f] += step * g[f]
            share = gain * g[f]
            for i in range(rows):
                fit[f, i] -= share * through[i]
        for i in range(rows):
            margins[i] += step * through[i]
        support[row] = 1 - support[row]
        row = 0


@inner
def _support_product(a: Floats, b: Floats, support: Floats) -> float:
    total = 0.0
    for i in range(len(support)):
        total += a[i] * b[i] * support[i]
    return total / len(support)


@inner
def _score(fit: Floats, w: Floats, size: int) -> tuple[float, float]:
    """Training errors, and the objective."""
    rows, errors, objective = fit.shape[1], 0.0, 0.0
    for f in range(size):
        objective += w[f] * w[f]
    for i in range(rows):
        errors += fit[-2, i] < TIE
        objective += fit[-1, i] * (1 - fit[-2, i]) * (1 - fit[-2, i]) / rows
    return errors, objective / 2
