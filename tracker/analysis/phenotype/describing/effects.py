"""Each strain's effect sizes against the control, with false-discovery control."""

import re

import numpy as np
import pandas as pd
from scipy import stats

from drivers.errors import InputError
from tracker.analysis.phenotype.describing.occasions import allowing_for_occasions
from tracker.analysis.phenotype.preparing.cohort import Cohort
from tracker.analysis.phenotype.preparing.folds import batch_strains
from tracker.analysis.phenotype.preparing.scaling import ROUNDING
from tracker.analysis.phenotype.results import Effects, Floats
from tracker.analysis.tables.words import listed

FALSE_DISCOVERY_RATE = 0.05
USUAL_CONTROLS = (r"n2", r"control|ctrl", r"wild[-_ ]?type|wt|\+/\+", r"(.*[^a-z0-9])?n2([^a-z0-9].*)?")


def control_of(cohort: Cohort, name: str | None) -> tuple[int | None, list[str]]:
    """The control's number, if there are strains, and a note if it was a guess."""
    names = cohort.strain_names
    if name is not None:
        alike = [number for number, known in enumerate(names) if known.casefold() == name.strip().casefold()]
        if name in names or len(alike) == 1:
            return names.index(name) if name in names else alike[0], []
        known = (
            f"Its strains are: {listed(names, 20)}." if names else "It has no labels: leave --control out."
        )
        raise InputError(f"The table has no strain '{name}' to be the control. {known}")
    if len(names) < 2:
        return None, []
    sizes = np.bincount(batch_strains(cohort.strains[cohort.is_labelled], cohort.animals[cohort.is_labelled]))
    largest_first = np.argsort(-sizes, kind="stable").tolist()
    for pattern in USUAL_CONTROLS:
        for number in largest_first:
            if re.fullmatch(pattern, names[number], re.IGNORECASE):
                return number, []
    return largest_first[0], [
        f"No strain is called N2, control or wild type, so the effect sizes are against "
        f"{names[largest_first[0]]}, as no other has more animals. Name the control with --control."
    ]


def effects_of(cohort: Cohort, control: int) -> Effects | None:
    """None if no strain can be compared with the control. An animal's rows count as one, by their mean."""
    rows = cohort.is_labelled
    size = np.nanmax(np.abs(cohort.values), axis=0)  # so that no square overflows
    frame = pd.DataFrame(cohort.values[rows] / size)
    occasions = np.zeros_like(cohort.animals) if cohort.occasions is None else cohort.occasions
    animals = frame.groupby([key[rows] for key in (cohort.strains, occasions, cohort.animals)]).mean()
    animals.index.names = "strain", "occasion", "animal"
    by_strain = animals.groupby(level="strain")
    means, variances = by_strain.mean().to_numpy(), by_strain.var().to_numpy()
    counts = np.where(np.isnan(variances), np.nan, by_strain.count())
    difference, freedom = means - means[control], counts + counts[control] - 2
    difference[control] = np.nan
    pooled = np.sqrt(((counts - 1) * variances + (counts[control] - 1) * variances[control]) / freedom)
    # With no spread in either, equal values are no effect and different ones have no size.
    is_flat = pooled <= ROUNDING
    difference[is_flat] = np.where(np.abs(difference[is_flat]) <= ROUNDING, 0, np.nan)
    pooled[is_flat], variances = 1, variances.clip(ROUNDING**2)
    own, controls = variances / counts, variances[control] / counts[control]
    welch_freedom = (own + controls) ** 2 / (own**2 / (counts - 1) + controls**2 / (counts[control] - 1))
    student_error = pooled * np.sqrt(1 / counts + 1 / counts[control])
    # Welch's test errs where a few animals happen to agree, and Student's where a small strain varies more.
    p = np.maximum(
        _p(difference / np.sqrt(own + controls), welch_freedom), _p(difference / student_error, freedom)
    )
    factor, occasions_freedom = allowing_for_occasions(animals, control, freedom)
    p = np.maximum(p, _p(difference / student_error / np.sqrt(factor), occasions_freedom))
    is_tested = ~np.isnan(p)
    if not is_tested.any():
        return None
    q = np.full_like(p, np.nan)
    q[is_tested] = stats.false_discovery_control(p[is_tested])
    g = difference / pooled * (1 - 3 / (4 * freedom - 1))
    g_variance = factor * (1 / counts + 1 / counts[control]) + g**2 / (2 * (freedom + 2))
    margin = stats.norm.ppf(0.975) * np.sqrt(g_variance)
    name = cohort.strain_names[control]
    return Effects(name, means * size, g, g - margin, g + margin, p, q, FALSE_DISCOVERY_RATE)


def _p(t: Floats, freedom: Floats) -> Floats:
    return np.asarray(2 * stats.t.sf(np.abs(t), freedom))
