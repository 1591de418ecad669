"""The number of clusters by the gap statistic. `within` holds the sum of squares for each k."""

from typing import NamedTuple

import numpy as np

from tracker.analysis.phenotype.clustering.clouds import Clouds, errors_to_be_sure
from tracker.analysis.phenotype.results import Floats

GAP_ERRORS = 3  # a


class Gap(NamedTuple):
    k: int
    k_published: int
    curve: Floats
    errors: Floats
    is_against_clouds: bool = False


def count_by_gap(within: Floats, within_references: Floats, clouds: Clouds) -> Gap:
    """The paper's count, or the fewest clusters that beat the clouds and that no more up to it beat."""
    curve, errors, k = gap_statistic(within, within_references)
    papers = Gap(k, k, curve, errors)
    if k == 1:  # also where several clusters are equally far apart, as the first split then gains little
        k = int(np.argmax(curve >= (curve - GAP_ERRORS * errors).max())) + 1
    if k == 1:
        return papers
    curve, errors, _ = gap_statistic(clouds.within[0], clouds.within[1:])
    surely = curve - errors_to_be_sure(k - 1) * errors
    curve[0] = surely[0] = 0  # the clouds have the rows' spread, but for rounding
    fewest = int(np.argmax((surely >= 0) & (curve >= surely[:k].max()))) + 1
    return papers._replace(k=k) if fewest == k else Gap(fewest, papers.k, curve, errors, True)


def gap_statistic(within: Floats, within_references: Floats) -> tuple[Floats, Floats, int]:
    """gap(k), s(k), and the first k with gap(k) ≥ gap(k + 1) − a s(k + 1) (Tibshirani et al. 2001)."""
    logs = np.log(within_references)
    gap, error = logs.mean(axis=0) - np.log(within), logs.std(axis=0) * np.sqrt(1 + 1 / len(logs))
    is_enough = np.append(gap[:-1] >= (gap - GAP_ERRORS * error)[1:], True)
    return gap, error, int(is_enough.argmax()) + 1
