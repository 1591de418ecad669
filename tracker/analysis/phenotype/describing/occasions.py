"""How far a difference between strains may come from the days, or other groups, that they were recorded in.

Each occasion adds a random amount to all its animals. That cancels between strains that share their
occasions equally, and otherwise adds to the uncertainty of their difference.
"""

import numpy as np
import pandas as pd

from tracker.analysis.phenotype.results import Floats

BORROWED_FREEDOM = 4  # each feature's spread between occasions leans on the average feature's by this much


def allowing_for_occasions(animals: pd.DataFrame, control: int, freedom: Floats) -> tuple[Floats, Floats]:
    """Strains × features: the factor on Student's variance of a difference, and its degrees of freedom.

    `animals` has a row for each, indexed by strain and occasion. The factor is 1 where nothing is known.
    """
    by_strain, by_batch = animals.groupby(level="strain"), animals.groupby(level=["strain", "occasion"])
    if by_batch.ngroups in (by_strain.ngroups, len(animals)):
        return np.ones_like(freedom), freedom
    total, within = (_strain_sums((animals - by.transform("mean")) ** 2) for by in (by_strain, by_batch))
    within_freedom = by_strain.count().to_numpy() - _strain_sums(by_batch.count() > 0)
    between_freedom = by_batch.ngroups - by_strain.ngroups
    exposure = _exposure(by_batch.size(), control)[:, None]
    with np.errstate(divide="ignore", invalid="ignore"):
        between = (total - within).sum(axis=0) / between_freedom
        f = between / (within.sum(axis=0) / within_freedom.sum(axis=0))  # of occasions within strains
        # Student's variance already holds some of that between occasions.
        share_within = (within + within[control]) / (within_freedom + within_freedom[control])
        share_within /= (total + total[control]) / freedom
    f, f_freedom = np.where(np.isfinite(f), f, 1), between_freedom + BORROWED_FREEDOM
    f = np.maximum((between_freedom * f + BORROWED_FREEDOM * f.mean()) / f_freedom, 1)
    growth = 1 + exposure * (f - 1)
    part = np.minimum(exposure * f / growth, 1)  # of the variance, that rests on f
    satterthwaite = 1 / (part**2 / f_freedom + (1 - part) ** 2 / freedom)
    return (growth * np.fmin(share_within, 1)).clip(1), satterthwaite


def _exposure(sizes: pd.Series, control: int) -> Floats:
    """For each strain: 0 if it has the control's occasions in the same shares, and about 1 if it has its own.

    `sizes` are the animals of each strain on each occasion.
    """
    totals = _strain_sums(sizes)
    shares = sizes / sizes.groupby(level="strain").transform("sum")
    own, common = _strain_sums(shares**2), _strain_sums(shares.mul(shares[control], level="occasion"))
    usual_size = (totals * (1 - own)).sum() / (len(sizes) - len(totals))
    return np.asarray((own + own[control] - 2 * common) / usual_size / (1 / totals + 1 / totals[control]))


def _strain_sums(values: pd.DataFrame | pd.Series) -> Floats:
    return np.asarray(values.groupby(level="strain").sum(), np.float64)
