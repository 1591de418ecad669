"""The paper's choice of features: the best of the ranking, up to the first dip of the 1-NN error."""

import numpy as np

from tracker.analysis.phenotype.classifying.neighbours import Trials, error_curve, neighbours_strains
from tracker.analysis.phenotype.classifying.ranking import rank_features
from tracker.analysis.phenotype.effort import Effort
from tracker.analysis.phenotype.preparing.classes import confusion_of
from tracker.analysis.phenotype.results import Floats, Ints, MethodNote, Selection
from tracker.analysis.phenotype.tasks import Step


def selection_of(
    scaled: Floats, strains: Ints, groups: Ints, strain_count: int, effort: Effort, seed: int, step: Step
) -> Selection:
    """On all the rows at once, as in the paper."""

    def trials_for(rows: Ints | slice, most_tested: float) -> Trials:
        return Trials.draw(strains[rows], groups[rows], effort.trials, int(most_tested), seed)

    ranking = rank_features(scaled, strains, effort, seed, step.run)
    ranked = scaled[:, ranking.features]
    trials = trials_for(slice(None), effort.most_tested_rows)
    counts, errors = error_curve(ranked, strains, trials)
    kept = counts[first_dip(errors.mean(axis=1), len(trials.tested))]
    pair_errors = []
    for pair in ranking.pairs:
        step.tell(1)
        rows = np.flatnonzero(np.isin(strains, pair))
        pair_trials = trials_for(rows, effort.most_tested_rows)
        pair_errors.append(error_curve(ranked[rows], strains[rows], pair_trials)[1].mean(axis=1))
    trials = trials_for(slice(None), 10 * effort.most_tested_rows)
    found = neighbours_strains(ranked, strains, np.array([kept, counts[-1]]), trials)
    return Selection(
        ranking=ranking.features,
        pairs=ranking.pairs,
        pair_rankings=ranking.pair_rankings,
        feature_counts=counts,
        errors=errors.mean(axis=1),
        error_sds=errors.std(axis=1),
        pair_errors=np.mean(pair_errors, axis=0),
        kept=int(kept),
        confusion_all=confusion_of(strains[trials.tested], found[:, 1], strain_count),
        confusion_kept=confusion_of(strains[trials.tested], found[:, 0], strain_count),
    )


def first_dip(errors: Floats, rows: int) -> int:
    """The index of the first local minimum that is within one standard error of the lowest."""
    least = errors.min()
    is_low = errors <= least + np.sqrt(least * (1 - least) / rows)
    return int(np.argmax(is_low & (errors <= np.append(errors[1:], np.inf))))


def notes_on_selection(selection: Selection, strains: Ints, effort: Effort) -> list[MethodNote]:
    sizes = np.unique(strains, return_counts=True)[1]
    all_pairs = len(sizes) * (len(sizes) - 1) // 2
    bounds = []
    if len(selection.pairs) < all_pairs:
        bounds.append(
            f"Features were ranked for {len(selection.pairs):,} of the {all_pairs:,} pairs of strains: "
            "up to half are a strain and its nearest, and the rest were drawn at random."
        )
    if sizes.max() > effort.most_pair_rows:
        bounds.append(f"The ranking used a sample of at most {effort.most_pair_rows:,} rows of each strain.")
    if len(selection.ranking) > effort.most_pair_features:
        bounds.append(
            f"For each pair of strains, the {effort.most_pair_features:,} features whose means differ most "
            "went through elimination, and the rest were ranked by that difference."
        )
    if len(strains) > effort.most_tested_rows:
        bounds.append(
            f"The error curves test a sample of {effort.most_tested_rows:,} rows against all the others, and "
            f"their confusion tables at most {10 * effort.most_tested_rows:,}. The accuracies test every row."
        )
    return list(map(MethodNote, bounds))
