"""Nested cross-validation: filling in, scaling, selection and fitting all see the training rows alone."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from scipy.stats import binomtest
from sklearn.base import clone

from tracker.analysis.phenotype.classifying.published import PublishedClassifier
from tracker.analysis.phenotype.classifying.recommended import DESCRIPTION, StrainClassifier
from tracker.analysis.phenotype.effort import Effort
from tracker.analysis.phenotype.preparing.classes import confusion_of, tally
from tracker.analysis.phenotype.preparing.cohort import Cohort
from tracker.analysis.phenotype.preparing.folds import FOLDS, batch_strains, draw_folds
from tracker.analysis.phenotype.results import NO_STRAIN, Accuracy, Floats, Ints, Validation
from tracker.analysis.phenotype.tasks import Step
from tracker.analysis.tables.words import listed

ENOUGH_PREDICTIONS = 2_000  # past this many, another repeat changes little
FEW_ANIMALS = 5


def validate(cohort: Cohort, rows: Ints, effort: Effort, seed: int, steps: Sequence[Step]) -> Validation:
    """On these rows of the cohort. The paper's classifier, which is slow, takes only the first repeat."""
    values, strains, groups = cohort.values[rows], cohort.strains[rows], cohort.groups[rows]
    group_count = len(np.unique(groups))
    repeats = 1 if group_count <= FOLDS else min(max(ENOUGH_PREDICTIONS // len(rows), 1), effort.repeats)
    folds = draw_folds(strains, groups, repeats, np.random.default_rng(seed))
    published = held_out(PublishedClassifier(effort, seed), values, strains, groups, folds[:, :1], steps[0])
    recommended = held_out(StrainClassifier(seed), values, strains, groups, folds, steps[1])
    return Validation(
        published=_accuracy(cohort, rows, published),
        recommended=_accuracy(cohort, rows, recommended),
        classifier=DESCRIPTION,
        chance=float(np.bincount(strains).max() / len(rows)),
        folds=min(group_count, FOLDS),
        repeats=repeats,
        kept_together=cohort.kept_together,
    )


def notes_on_strains(cohort: Cohort, tested: Ints) -> list[str]:
    """`tested` are the rows whose strain is in more than one group."""
    names, group = cohort.strain_names, cohort.kept_together
    if not names:
        return ["The rows have no labels, so they were clustered but not classified."]
    notes = []
    if unlabelled := int((~cohort.is_labelled).sum()):
        notes.append(
            f"Rows with no label ({unlabelled:,}) were clustered, but no classifier learnt from them."
        )
    if len(names) == 1:
        return [*notes, f"{names[0]} is the only strain, so there is nothing to tell apart."]
    kept = set(cohort.strains[tested].tolist())
    if alone := [name for strain, name in enumerate(names) if strain not in kept]:
        reason = "from one animal" if group == "animal" else f"in one group of '{group}'"
        notes.append(
            f"A strain whose rows are all {reason} cannot be tested, and is left out of the feature "
            f"selection and the accuracies: {listed(alone)}."
        )
    if len(kept) < 2:
        return [*notes, "Fewer than two strains can be tested, so there are no accuracies."]
    animals = np.bincount(batch_strains(cohort.strains[tested], cohort.animals[tested]))
    if few := [names[strain] for strain in sorted(kept) if animals[strain] < FEW_ANIMALS]:
        notes.append(f"Figures for strains with fewer than {FEW_ANIMALS} animals are rough: {listed(few)}.")
    return notes


def held_out(classifier: Any, values: Floats, strains: Ints, groups: Ints, folds: Ints, step: Step) -> Ints:
    """Rows × repeats, like `folds`: the strain named by a classifier that was fitted on the other folds."""
    splits = [(repeat, column == fold) for repeat, column in enumerate(folds.T) for fold in np.unique(column)]
    tasks = [partial(_predict, classifier, values, strains, groups, is_tested) for _, is_tested in splits]
    predicted = np.empty_like(folds)
    for (repeat, is_tested), named in zip(splits, step.run(tasks), strict=True):
        predicted[is_tested, repeat] = named
    return predicted


def _predict(classifier: Any, values: Floats, strains: Ints, groups: Ints, is_tested: np.ndarray) -> Ints:
    fitted = clone(classifier).fit(values[~is_tested], strains[~is_tested], groups[~is_tested])
    return np.asarray(fitted.predict(values[is_tested]))


def _accuracy(cohort: Cohort, rows: Ints, predicted: Ints) -> Accuracy:
    truth, strain_count = cohort.strains[rows], len(cohort.strain_names)
    accuracy = float((predicted == truth[:, None]).mean())
    confusion = confusion_of(truth, predicted, strain_count)
    commonest = np.full(len(cohort.strains), NO_STRAIN)
    votes = tally(np.arange(len(rows))[:, None], predicted, (len(rows), strain_count))
    commonest[rows] = votes.argmax(axis=1)
    batches = len(batch_strains(truth, cohort.groups[rows]))  # the rows of one tend to be right together
    low, high = binomtest(round(accuracy * batches), batches).proportion_ci(method="wilson")
    interval = min(float(low), accuracy), max(float(high), accuracy)
    return Accuracy(accuracy, interval, float(np.nanmean(confusion.diagonal())), confusion, commonest)
