"""Folds for cross-validation: stratified by strain, with each group of rows kept whole."""

import numpy as np
from numpy.typing import NDArray

from tracker.analysis.phenotype.results import Ints

FOLDS = 10
TELLING = 0.1  # from groups that say nothing of the strain, at 0, to groups of one strain each, at 1


def draw_folds(strains: Ints, groups: Ints, trials: int, rng: np.random.Generator) -> Ints:
    """Rows × trials: each row's fold. With ten groups or fewer, each group is a fold.

    The groups are shuffled, sorted by their rarest strain and dealt out like cards. StratifiedGroupKFold
    does the like, but takes longer over one trial than a whole error curve takes over fifty.
    """
    group_of_row = np.unique(groups, return_inverse=True)[1]
    rarest_first = np.argsort(np.bincount(batch_strains(strains, group_of_row))[strains], kind="stable")
    rows = rarest_first[np.unique(group_of_row[rarest_first], return_index=True)[1]]
    keys = strains[rows, None] + rng.random((len(rows), trials))
    places: Ints = keys.argsort(axis=0).argsort(axis=0)
    return (places % FOLDS)[group_of_row]


def can_be_tested(strains: Ints, groups: Ints) -> NDArray[np.bool_]:
    """The rows whose strain is still there to learn from when their own group is held out."""
    return np.bincount(batch_strains(strains, groups))[strains] > 1


def gives_strains_away(groups: Ints, strains: Ints, animals: Ints) -> bool:
    """Whether two animals of one group are of one strain clearly more often than any two."""
    groups, strains, _ = np.unique(np.c_[groups, strains, animals], axis=0).T
    batches = np.unique(np.c_[groups, strains], axis=0, return_inverse=True)[1].ravel()
    companions, alike, anywhere = (np.bincount(key)[key] - 1 for key in (groups, batches, strains))
    if not (has_any := companions > 0).any():
        return False
    share, chance = (
        np.mean(alike[has_any] / companions[has_any]),
        anywhere[has_any].mean() / (len(groups) - 1),
    )
    return bool(share - chance > TELLING * (1 - chance))


def batch_strains(strains: Ints, groups: Ints) -> Ints:
    """The strain of each batch, which is one strain's rows in one group."""
    return np.asarray(np.unique(np.c_[strains, groups], axis=0)[:, 0])


def at_most(count: int, indices: Ints, rng: np.random.Generator) -> Ints:
    return indices if len(indices) <= count else np.sort(rng.choice(indices, count, replace=False))
