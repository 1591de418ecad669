"""The plain-language summary: what to conclude, and how far to trust it."""

from collections import Counter

import numpy as np

from tracker.analysis.pages.parts import Bullets, Fact, Facts, Part
from tracker.analysis.phenotype.classifying.validation import FEW_ANIMALS  # the notes name strains with fewer
from tracker.analysis.phenotype.report import findings
from tracker.analysis.phenotype.report.words import (
    amount,
    animal_counts,
    feature_label,
    feature_unit,
    joined,
    known_strains,
    percent,
    shortened,
)
from tracker.analysis.phenotype.results import NO_STRAIN, Clusters, Effects, MethodNote, Results, Validation
from tracker.analysis.tables.columns import DETAILS, QUALITY_PREFIX, STRAIN_COLUMNS, column_like

ENOUGH_ANIMALS = 10
FEWEST_TO_TELL = 8  # animals in all; six split perfectly by luck one time in ten
OFTEN = 0.1  # of a strain's recordings
MOST_SENTENCES = 10


def summary_parts(results: Results) -> list[Part]:
    points = _resemblance(results)
    if results.validation:
        points += _accuracy(results, results.validation)
    elif results.strains:
        points.append(
            "Whether strains can be told apart was not tested: it takes two, with several animals each."
        )
    else:
        points.append("The recordings have no labels, so no strains were compared with each other.")
    if results.clusters:
        points += _clusters(results, results.clusters)
    parts: list[Part] = [Bullets("What the data show", points)]
    if facts := _facts(results):
        parts.insert(0, Facts(facts))
    if effects := results.effects:
        parts.append(Bullets(f"Compared with the control, {effects.control}", _effects(results, effects)))
    return [*parts, Bullets("Keep in mind", _cautions(results), is_warning=True)]


def _facts(results: Results) -> list[Fact]:
    facts = []
    if (validation := results.validation) and _has_enough_animals(results, validation):
        for score, name in (
            (validation.recommended, "named rightly" + ", perhaps by the day" * results.may_be_the_day),
            (validation.published, "by the published method"),
        ):
            low, high = map(percent, score.interval)
            facts.append(Fact(percent(score.accuracy), name, f"95% interval: {low} to {high}"))
        facts.insert(1, Fact(percent(validation.chance), "by chance", "Always naming the commonest strain"))
    if (clusters := results.clusters) and len(results.row_names) >= FEWEST_TO_TELL:
        name = "cluster" if clusters.k_gap == 1 else "clusters"
        detail = "Found by likeness alone, without the strains' names"
        facts.append(Fact("?" if _is_unclear(clusters) else str(clusters.k_gap), name, detail))
    return facts


def _has_enough_animals(results: Results, validation: Validation) -> bool:
    is_tested = validation.recommended.predicted != NO_STRAIN
    return len(np.unique(results.animal_of_row[is_tested])) >= FEWEST_TO_TELL


def _resemblance(results: Results) -> list[str]:
    by_label: dict[str, list[str | None]] = {}
    for row in results.resemblances:
        by_label.setdefault(row.strain or "", []).append(row.verdict)
    sentences = []
    for label, verdicts in list(by_label.items())[:MOST_SENTENCES]:
        what = f"recording{'s' * (len(verdicts) > 1)} {f'of {label}' if label else 'with no label'}"
        tally = [
            f"{count} resemble{'s' * (count == 1)} {verdict or 'none of them'}"
            for verdict, count in Counter(verdicts).most_common()
        ]
        sentences.append(
            f"{len(verdicts):,} {what}, compared with {known_strains(results)}: {joined(tally)}."
        )
    if len(by_label) > MOST_SENTENCES:
        sentences.append(f"The other {len(by_label) - MOST_SENTENCES} labels are under Resemblance.")
    return sentences


def _accuracy(results: Results, validation: Validation) -> list[str]:
    score = validation.recommended
    low, high = map(percent, score.interval)
    unseen = "days" if validation.kept_together == "day" else "animals"
    evidence = (
        f"Tested on {unseen} that it had not seen, the classifier named the right strain for "
        f"{percent(score.accuracy)} of recordings (likely between {low} and {high}). "
        f"Guessing would give {percent(validation.chance)}."
    )
    if not _has_enough_animals(results, validation):
        return [f"There are too few animals to say whether the strains can be told apart. {evidence}"]
    if score.interval[0] <= validation.chance:
        return [f"These data do not show that the strains can be told apart. {evidence}"]
    own = np.diag(score.confusion)
    how = "can be told apart" if np.nanmin(own) >= 0.5 else "differ, but not all can be told apart"
    if results.may_be_the_day:
        how = "differ in these recordings, but the cause may be the day on which they were recorded"
    sentences = [f"The strains {how}. {evidence}"]
    others, shares = findings.mistaken_for(score.confusion)
    mistakes = [
        f"{results.strains[strain]} for {results.strains[others[strain]]} ({percent(shares[strain])})"
        for strain in np.argsort(-shares, kind="stable")[:3]
        if shares[strain] >= OFTEN
    ]
    if mistakes:
        sentences.append(f"It most often mistakes {joined(mistakes)}.")
    return sentences


def _is_unclear(clusters: Clusters) -> bool:
    """The gap statistic was still rising at the last k."""
    return bool(clusters.k_gap == clusters.ks[-1] > 1)


def _clusters(results: Results, clusters: Clusters) -> list[str]:
    opening = "Sorted by likeness alone, the recordings"
    if len(results.row_names) < FEWEST_TO_TELL:
        return ["There are too few recordings to say whether they form clusters."]
    if _is_unclear(clusters):
        return [f"{opening} give no clear number of clusters."]
    found = f"fall into {clusters.k_gap}" if clusters.k_gap > 1 else "show no separate"
    second = (
        f"finds {clusters.k_jump}, so this is uncertain" if clusters.k_jump != clusters.k_gap else "agrees"
    )
    sentence = f"{opening} {found} clusters. A second way of counting {second}."
    if clusters.k_gap == 1 and len(results.strains) > 1:
        sentence += (
            " Strains may differ all the same: clusters show only with large differences or many animals."
        )
    counts = clusters.partitions[clusters.k_gap - 1].by_strain
    if counts is not None and clusters.k_gap > 1:
        mostly_in = 2 * counts > counts.sum(axis=1, keepdims=True)
        together = [[results.strains[strain] for strain in np.flatnonzero(flags)] for flags in mostly_in.T]
        if shared := [joined(names, 4) for names in together if len(names) > 1][:3]:
            sentence += f" Strains that share a cluster: {'; '.join(shared)}."
    return [sentence]


def _effects(results: Results, effects: Effects) -> list[str]:
    control = results.strains.index(effects.control)
    found = {strain: findings.differences(effects, strain) for strain in findings.compared_strains(effects)}
    differing = sorted((strain for strain in found if len(found[strain])), key=lambda one: -len(found[one]))
    sentences = []
    for strain in differing[:MOST_SENTENCES]:
        name = results.features[feature := found[strain][0]]
        ours, theirs = (amount(effects.means[one, feature], feature_unit(name)) for one in (strain, control))
        sentences.append(
            f"{results.strains[strain]} differs in {len(found[strain])} of {len(results.features)} features. "
            f"The clearest is “{shortened(feature_label(name), 90)}”: {ours} against {theirs}."
        )
    if len(differing) > MOST_SENTENCES:
        sentences.append(f"{len(differing) - MOST_SENTENCES} more strains differ too: see Differences.")
    if alike := [results.strains[strain] for strain in found if not len(found[strain])]:
        sentences.append(f"No difference was found for {joined(alike)}. More data might reveal one.")
    return sentences


def _cautions(results: Results) -> list[str]:
    cautions = []
    if results.strains and not column_like([results.label], STRAIN_COLUMNS):
        cautions.append(f"In this report, a “strain” is a value of the column “{results.label}”.")
    counts = zip(results.strains, animal_counts(results).tolist(), strict=True)
    few = [f"{strain} ({count})" for strain, count in counts if FEW_ANIMALS <= count < ENOUGH_ANIMALS]
    if few and len(results.strains) > 1:
        cautions.append(f"With fewer than {ENOUGH_ANIMALS} animals, margins are wide for {joined(few)}.")
    if len(results.strains) > 1:
        day = "" if results.validation and results.validation.kept_together == "day" else "the day, "
        cautions.append(
            "Whatever differed between the strains' recordings counts as a difference between strains: "
            f"{day}the plates, the age of the worms, the microscope. Record strains side by side."
        )
    expected = (results.label, *DETAILS)
    if others := [
        name for name in results.left_out if name not in expected and not name.startswith(QUALITY_PREFIX)
    ]:
        names = joined([f"“{shortened(feature_label(name), 60)}”" for name in others], 4)
        cautions.append(f"Not used as features: {names}. The reasons are under Data.")
    plain, further = split_notes(results)
    has_more = not all(isinstance(note, MethodNote) for note in further)
    return [*cautions, *plain, *(["There are more notes under Data."] if has_more else [])]


def split_notes(results: Results) -> tuple[list[str], list[str]]:
    """Those for the summary, and the rest."""
    plain = [note for note in results.notes if not isinstance(note, MethodNote)][:MOST_SENTENCES]
    return plain, [note for note in results.notes if note not in plain]
