"""Ranks the features for pairs of strains, and merges those rankings into one."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from tracker.analysis.phenotype.classifying.elimination import eliminate
from tracker.analysis.phenotype.effort import Effort
from tracker.analysis.phenotype.preparing.classes import means_of
from tracker.analysis.phenotype.preparing.folds import at_most
from tracker.analysis.phenotype.results import Floats, Ints
from tracker.analysis.phenotype.tasks import in_turn

FEWEST_PAIRS = 28  # the paper's eight strains are always compared in full


class Ranking(NamedTuple):
    features: Ints  # best first
    pairs: Ints
    pair_rankings: Ints


def rank_features(
    scaled: Floats,
    strains: Ints,
    effort: Effort,
    seed: int,
    run: Callable[[Sequence[Callable[[], Ints]]], list[Ints]] = in_turn,
) -> Ranking:
    rng = np.random.default_rng(seed)
    pairs = _chosen_pairs(scaled, strains, effort, rng)
    values_of = {
        strain: scaled[at_most(effort.most_pair_rows, np.flatnonzero(strains == strain), rng)]
        for strain in np.unique(pairs)
    }
    tasks = [partial(_rank_pair, values_of[a], values_of[b], effort.most_pair_features) for a, b in pairs]
    rankings = np.array(run(tasks))
    return Ranking(merge(rankings), pairs, rankings)


def merge(rankings: Ints) -> Ints:
    """Pick k is the unused feature that is most often within the top k.

    A tie goes to the best mean place, and then to the first column.
    """
    features = rankings.shape[1]
    mean_places = rankings.argsort(axis=1).mean(axis=0)
    votes, merged = -mean_places / features, np.empty(features, np.intp)
    counts = np.zeros(features)
    for k in range(features):
        counts += np.bincount(rankings[:, k], minlength=features)
        merged[k] = (counts + votes).argmax()
        counts[merged[k]] = -np.inf
    return merged


def _chosen_pairs(scaled: Floats, strains: Ints, effort: Effort, rng: np.random.Generator) -> Ints:
    """All, if that is within bounds. If not, up to half join a strain to its nearest; the rest are random."""
    present, numbers = np.unique(strains, return_inverse=True)
    first, second = np.triu_indices(len(present), 1)
    rows = 2 * np.bincount(numbers).clip(max=effort.most_pair_rows).mean()
    work = rows * min(scaled.shape[1], effort.most_pair_features) ** 2
    count = min(max(int(effort.most_pair_work / work), FEWEST_PAIRS), effort.most_pairs)
    chosen = np.arange(len(first))
    if len(chosen) > count:
        centres = means_of(scaled, numbers)
        nearest = (cdist(centres, centres) + np.diag(np.full(len(centres), np.inf))).argmin(axis=1)
        close = at_most(count // 2, chosen[(nearest[first] == second) | (nearest[second] == first)], rng)
        chosen = np.union1d(close, at_most(count - len(close), np.setdiff1d(chosen, close), rng))
    return np.asarray(present[np.c_[first, second][chosen]])


def _rank_pair(first: Floats, second: Floats, most_features: int) -> Ints:
    """Past `most_features`, those whose means differ least come last, without elimination."""
    order = np.argsort(-np.abs(first.mean(axis=0) - second.mean(axis=0)), kind="stable")
    entered = np.sort(order[:most_features])
    values = np.vstack([first, second])[:, entered]
    return np.concatenate(
        [entered[eliminate(values, np.arange(len(values)) < len(first))], order[most_features:]]
    )
