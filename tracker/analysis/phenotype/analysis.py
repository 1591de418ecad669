"""The whole analysis of one table."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate

import numpy as np

from drivers.errors import InputError
from tracker.analysis.phenotype.classifying.neighbours import Trials
from tracker.analysis.phenotype.classifying.selection import notes_on_selection, selection_of
from tracker.analysis.phenotype.classifying.validation import notes_on_strains, validate
from tracker.analysis.phenotype.clustering.clusters import FEWEST_ROWS, clusters_of
from tracker.analysis.phenotype.clustering.notes import notes_on_clusters
from tracker.analysis.phenotype.describing.components import compare_scalings, components_of, prototypes_of
from tracker.analysis.phenotype.describing.effects import control_of, effects_of
from tracker.analysis.phenotype.effort import USUAL, Effort
from tracker.analysis.phenotype.preparing.cohort import Cohort, cohort_of
from tracker.analysis.phenotype.preparing.folds import can_be_tested
from tracker.analysis.phenotype.preparing.scaling import FeatureScaler
from tracker.analysis.phenotype.resembling.reference import FEWEST_ANIMALS, Reference, reference_of
from tracker.analysis.phenotype.resembling.resemblance import compare
from tracker.analysis.phenotype.results import Floats, Results
from tracker.analysis.phenotype.tasks import OnProgress, Step, on_one_thread, quietly
from tracker.analysis.spreading import spreading
from tracker.analysis.tables.table import Table
from tracker.analysis.tables.words import listed

ROWS_FOR_WORKERS = 150  # a smaller table is done before new processes have started
STEPS = {  # with their usual shares of the work
    "resemblance": ("Comparing with known strains", 0.02),
    "scalings": ("Comparing the scalings", 0.02),
    "selection": ("Ranking the features", 0.04),
    "published": ("Testing the paper's classifier", 0.18),
    "recommended": ("Testing the recommended classifier", 0.09),
    "clusters": ("Clustering", 0.65),
}


def analyse(
    table: Table,
    control: str | None = None,
    reference: Reference | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    on_progress: OnProgress = quietly,
    effort: Effort = USUAL,
) -> Results:
    """One seed gives one result, however the work is spread. If `on_progress` raises, the analysis stops."""
    if seed < 0:
        raise InputError(f"--seed must be 0 or more, not {seed}.")
    if jobs is None and scheduler is None and len(table) < ROWS_FOR_WORKERS:
        jobs = 1
    ends = accumulate(share for _, share in STEPS.values())
    steps = {
        key: Step(text, end - share, min(end, 1), on_progress)
        for (key, (text, share)), end in zip(STEPS.items(), ends, strict=True)
    }
    with spreading(jobs, scheduler):
        return on_one_thread(partial(_analyse, table, control, reference, seed, effort, steps))


def _analyse(
    table: Table,
    control_name: str | None,
    reference: Reference | None,
    seed: int,
    effort: Effort,
    steps: dict[str, Step],
) -> Results:
    cohort = cohort_of(table)
    control, control_notes = control_of(cohort, control_name)
    results = Results(
        source=table.source,
        label=table.label_column,
        seed=seed,
        row_names=tuple(table.names[cohort.rows].tolist()),
        strains=cohort.strain_names,
        strain_of_row=cohort.strains,
        animal_of_row=cohort.animals,
        features=cohort.features,
        values=cohort.values,
        left_out=table.left_out | cohort.left_out,
        notes=(*table.notes, *cohort.notes),
        may_be_the_day=cohort.may_be_the_day,
    )
    results = _with_resemblances(results, table, cohort, reference, steps["resemblance"])
    if len(cohort.rows) < 2 or not cohort.features:
        fault = "only one row with values" if len(cohort.rows) < 2 else "no feature that differs between rows"
        if reference is None:
            raise InputError(
                f"{table.source or 'The table'} has {fault}. Add other animals, or compare it with known "
                "strains by --reference."
            )
        return _noted(results, [f"The table has {fault}, so it was only compared with the known strains."])
    scaled = FeatureScaler("sigmoid").fit_transform(cohort.values)
    components = components_of(scaled)
    results = replace(results, components=components)
    if control is not None and len(cohort.strain_names) > 1:
        known = cohort.is_labelled
        prototypes = prototypes_of(scaled[known], components.scores[known], cohort.strains[known])
        results = replace(results, prototypes=prototypes, effects=effects_of(cohort, control))
        needs = f"Effect sizes need two animals each of {results.strains[control]} and of another strain."
        results = _noted(results, control_notes if results.effects else [needs])
    results = _with_classifiers(results, cohort, scaled, effort, steps)
    if len(scaled) >= FEWEST_ROWS:
        clusters = clusters_of(scaled, components.scores, cohort.strains, effort, seed, steps["clusters"])
        results = replace(results, clusters=clusters)
    return _noted(results, notes_on_clusters(results.clusters, len(scaled), effort))


def _with_resemblances(
    results: Results, table: Table, cohort: Cohort, reference: Reference | None, step: Step
) -> Results:
    rows, is_given = cohort.rows, reference is not None
    if reference is None:
        reference, rows = reference_of(cohort), rows[~cohort.is_labelled]
        if reference is None and cohort.strain_names:
            needs = (
                f"A reference of known strains needs {FEWEST_ANIMALS} animals in strains that have several."
            )
            return _noted(results, [needs])
    if reference is None or not len(rows):
        return results
    found, remarks = compare(table, reference, results.seed, rows, step)
    if is_given and not found:
        raise InputError(
            f"{table.source or 'The table'} has no values for the features of the known strains, such as "
            f"{listed(reference.features, 4)}. Measure both in the same way."
        )
    renumbered = tuple(replace(one, row=int(np.searchsorted(cohort.rows, one.row))) for one in found)
    return _noted(replace(results, resemblances=renumbered, compared_with=reference.source or None), remarks)


def _with_classifiers(
    results: Results, cohort: Cohort, scaled: Floats, effort: Effort, steps: dict[str, Step]
) -> Results:
    rows, seed = np.flatnonzero(cohort.is_labelled), results.seed
    rows = rows[can_be_tested(cohort.strains[rows], cohort.groups[rows])]
    results = _noted(results, notes_on_strains(cohort, rows))
    strains, groups = cohort.strains[rows], cohort.groups[rows]
    if len(np.unique(strains)) < 2:
        return results
    steps["scalings"].tell()
    trials = Trials.draw(strains, groups, effort.trials, effort.most_tested_rows, seed)
    scalings = compare_scalings(cohort.values, rows, strains, trials)
    selection = selection_of(
        scaled[rows], strains, groups, len(results.strains), effort, seed, steps["selection"]
    )
    testing = steps["published"], steps["recommended"]
    validation = validate(cohort, rows, effort, seed, testing)
    results = replace(results, scalings=scalings, selection=selection, validation=validation)
    return _noted(results, notes_on_selection(selection, strains, effort))


def _noted(results: Results, more: Sequence[str]) -> Results:
    return replace(results, notes=(*results.notes, *more))
