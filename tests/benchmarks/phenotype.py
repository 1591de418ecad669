"""The phenotype analysis: its speed, its accuracy on real strains, and its honesty on made-up ones.

Name parts to run only those, as in `python -m tests.benchmarks.phenotype tierpsy planted`.
"""

import os
import sys
import tempfile
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.cluster import KMeans
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

from tests.benchmarks.report import report
from tests.commands import wormtrack
from tests.motif_wcon import write_motif_wcon
from tests.shared import DATA
from tests.tracker.analysis.phenotype.cohorts import QUICK, blobs, in_full, rows_of, save, table_apart
from tests.tracker.analysis.phenotype.literal import literal_ranking
from tracker.analysis.phenotype.analysis import STEPS, analyse
from tracker.analysis.phenotype.api import phenotype
from tracker.analysis.phenotype.classifying.elimination import eliminate
from tracker.analysis.phenotype.classifying.published import PublishedClassifier
from tracker.analysis.phenotype.classifying.recommended import StrainClassifier
from tracker.analysis.phenotype.classifying.validation import held_out
from tracker.analysis.phenotype.describing.effects import effects_of
from tracker.analysis.phenotype.preparing.cohort import cohort_of
from tracker.analysis.phenotype.preparing.folds import draw_folds
from tracker.analysis.phenotype.preparing.scaling import FeatureScaler
from tracker.analysis.phenotype.resembling.reference import reference_of
from tracker.analysis.phenotype.resembling.resemblance import compare
from tracker.analysis.phenotype.tasks import Step
from tracker.analysis.tables.reading import read_table

REPEATS = 20


def cpu_s(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def plain_seconds(scaled, strains, rng):
    """Extrapolated from samples: the SVMs, k-means on the data, and k-means on the five reference sets."""
    features, fits = scaled.shape[1], []
    for _ in range(150):
        rows = np.isin(strains, rng.choice(8, 2, replace=False))
        size = rng.integers(2, features + 1)  # the step at this size has as many candidates
        values, labels = scaled[rows][:, rng.choice(features, size - 1, replace=False)], strains[rows]
        svm = LinearSVC(C=1 / len(labels) / 2)  # the same objective
        fits.append(size * (cpu_s(svm.fit, values, labels) + cpu_s(svm.predict, values)))
    uniform = rng.uniform(scaled.min(axis=0), scaled.max(axis=0), scaled.shape)
    data_s, uniform_s = (
        sum(cpu_s(KMeans(k, init="random", n_init=10, random_state=0).fit, values) for k in range(2, 11)) / 10
        for values in (scaled, uniform)
    )
    return 28 * (features - 1) * np.mean(fits), 10_000 * data_s, 50_000 * uniform_s


def speed(folder):
    table = table_apart([100] * 6 + [98, 99], 253, 0.7)
    analyse(table_apart([5, 5], 5), effort=QUICK)  # loads the compiled loops
    marks = []
    analyse(table, jobs=1, on_progress=lambda step, _: marks.append((step, time.process_time())))
    seconds = Counter()
    for (step, start), (_, end) in zip(marks, [*marks[1:], (None, time.process_time())], strict=True):
        seconds[step] += end - start
    ours_s = sum(seconds[STEPS[key][0]] for key in ("scalings", "selection", "clusters"))
    scaled = FeatureScaler().fit_transform(table.values)
    svm_s, data_s, references_s = plain_seconds(scaled, cohort_of(table).strains, np.random.default_rng(0))
    ratio = (svm_s + data_s + references_s) / ours_s
    print({step: round(spent, 1) for step, spent in seconds.items()})
    print(f"Plain: SVMs {svm_s:.0f} s, k-means {data_s:.0f} s, on the reference sets {references_s:.0f} s")
    report(
        "The paper's procedure, 797 × 253, one core", f"{ratio:.0f}× ({ours_s:.0f} s)", "≥ 20×", ratio >= 20
    )


def ranking(folder):
    same = 0
    for seed in range(40):
        table = table_apart([8 + seed % 5, 6 + seed // 2], 6 + seed % 15, seed % 4 / 2, seed)
        case = FeatureScaler().fit_transform(table.values), table.labels == "N2"
        same += eliminate(*case).tolist() == literal_ranking(*case)
    report("Same ranking as a literal Lagrangian SVM loop", f"{same} of 40", "all", same == 40)


def accuracies(cohort, folds):
    """For each classifier and repeat, all on the same folds."""
    values, strains = cohort.values, cohort.strains
    named = {
        name: held_out(classifier, values, strains, cohort.groups, folds, Step())
        for name, classifier in (("recommended", StrainClassifier()), ("paper's", PublishedClassifier()))
    }
    for name, last in (("logistic", LogisticRegression(max_iter=1000)), ("1-NN", KNeighborsClassifier(1))):
        plain = make_pipeline(SimpleImputer(keep_empty_features=True), StandardScaler(), last)
        splits = map(PredefinedSplit, folds.T)
        named[name] = np.transpose([cross_val_predict(plain, values, strains, cv=cv) for cv in splits])
    return {name: (predicted == strains[:, None]).mean(axis=0) for name, predicted in named.items()}


def report_accuracies(what, scores, target):
    def worded(repeats):
        margin = stats.t.ppf(0.975, len(repeats) - 1) * stats.sem(repeats) if len(repeats) > 1 else None
        return f"{repeats.mean():.1%}" + ("" if margin is None else f" ± {margin:.1%}")

    ours = scores["recommended"].mean()
    measured = ", ".join(f"{name} {worded(repeats)}" for name, repeats in scores.items())
    wanted = f"≥ {target:.0%} and ≥ logistic" if target else "≥ logistic"
    report(what, measured, wanted, ours >= max(target, scores["logistic"].mean()))


def repeated_folds(cohort):
    return draw_folds(cohort.strains, cohort.groups, REPEATS, np.random.default_rng(0))


def refusals(table, is_new):
    reference = reference_of(cohort_of(rows_of(table, ~is_new)))
    return [one.verdict is None for one in compare(rows_of(table, is_new), reference).resemblances]


def report_refusals(what, table):
    folds = repeated_folds(cohort_of(table))[:, 0]
    known = np.concatenate([refusals(table, folds == fold) for fold in np.unique(folds)])
    unknown = (
        f"{name} {np.mean(refusals(table, table.labels == name)):.0%}" for name in np.unique(table.labels)
    )
    measured = f"{known.sum()} of {len(known)} known animals; of a strain left out: {', '.join(unknown)}"
    is_likely = stats.binomtest(int(known.sum()), len(known), 0.05, "greater").pvalue > 0.05
    report(f'{what}, "none of these"', measured, "about 5% of known", is_likely)


def tierpsy(folder):
    table = read_table(DATA / "tierpsy-3strains" / "sample_data.csv", "worm_strain")
    cohort = cohort_of(table)
    report_refusals("tierpsy-3strains", table)
    report_accuracies("tierpsy-3strains, 10 folds × 20", accuracies(cohort, repeated_folds(cohort)), 0.86)


def motif(folder):
    wormtrack("features", *write_motif_wcon(folder), "--out", folder / "motif.csv")
    cohort = cohort_of(read_table(folder / "motif.csv"))
    what = f"motif-5strains, {len(cohort.features)} features"
    report_accuracies(f"{what}, leaving one worm out", accuracies(cohort, cohort.groups[:, None]), 0.88)
    report_accuracies(f"{what}, 10 folds × 20", accuracies(cohort, repeated_folds(cohort)), 0)
    report_refusals("motif-5strains", read_table(folder / "motif.csv"))


def shuffled(folder):
    scores = []
    for seed in range(REPEATS):
        table = table_apart([15] * 4, 253, seed=seed)
        results = analyse(
            replace(table, labels=np.random.default_rng(seed).permutation(table.labels)), effort=QUICK
        )
        tested, selection = results.validation, results.selection
        flattering = 1 - selection.errors[selection.kept - 1]
        scores.append((tested.recommended.accuracy, tested.published.accuracy, flattering))
    ours, papers, flattering = np.mean(scores, axis=0)
    measured = f"recommended {ours:.0%}, paper's {papers:.0%} (not nested: {flattering:.0%})"
    report("Shuffled labels", measured, "chance, 25%", max(abs(ours - 0.25), abs(papers - 0.25)) < 0.05)
    alike = (cohort_of(table_apart([15] * 4, 253, 0, seed)) for seed in range(200))
    share = np.mean([(effects_of(cohort, 0).q <= 0.05).any() for cohort in alike])
    report("Tables of equal strains with any discovery, of 200", f"{share:.1%}", "≤ 5%", share <= 0.05)


def planted(folder):
    def counts(k, size, features, seed):
        clusters = analyse(blobs(k, size, features, seed), jobs=1, effort=replace(QUICK, starts=500)).clusters
        return clusters.k_gap == k, clusters.k_jump == k

    for features in 253, 50, 10:
        gap, jump = np.sum([counts(k, size, features, k) for k in range(2, 9) for size in (10, 25)], axis=0)
        what = f"2 to 8 planted clusters, {features} features"
        report(what, f"gap {gap}, jump {jump} of 14", "all", gap == jump == 14)
        ones = sum(counts(1, size, features, seed)[0] for size in (60, 150) for seed in range(3))
        report(f"One blob of {features} features is 1 by the gap statistic", f"{ones} of 6", "all", ones == 6)
        stretched = (table_apart([size], features, seed=seed) for size in (24, 100) for seed in range(5))
        found = [analyse(table, jobs=1, effort=replace(QUICK, starts=500)).clusters for table in stretched]
        for method in "gap", "jump":
            ones, papers = (
                sum(getattr(one, f"k_{method}{ending}") == 1 for one in found)
                for ending in ("", "_published")
            )
            what = f"One blob of {features} correlated and skewed features is 1 by the {method}"
            report(what, f"{ones} of 10 (without the check against clouds, {papers})", "all", ones == 10)


def days(folder):
    outcomes = []
    for seed in range(REPEATS):
        table, days = table_apart([20, 20], 100, 0, seed, untidy=False), np.arange(40) // 5
        shifts = table_apart([8], 100, 0, 1000 + seed, untidy=False).values
        table = replace(table, values=table.values + shifts[days])
        for one in replace(table, days=days.astype(str)), table:
            results = analyse(one, effort=QUICK)
            outcomes.append((results.validation.recommended.accuracy, (results.effects.q <= 0.05).any()))
    (accuracy, share), (fooled_accuracy, fooled_share) = np.reshape(outcomes, (-1, 2, 2)).mean(axis=0)
    measured = (
        f"accuracy {accuracy:.0%}, any discovery in {share:.0%} "
        f"(with no column of days: {fooled_accuracy:.0%} and {fooled_share:.0%})"
    )
    what = "Two equal strains, each on four days of its own that differ by 1 SD"
    report(what, measured, "about 50%, and ≤ 5%", accuracy < 0.6 and share <= 0.05)


def unknowns(folder):
    for size, effect in (5, 1), (5, 2), (20, 1), (20, 2):
        refused = []
        for seed in range(10):
            table = table_apart([size + 40] * 6, 253, effect, seed)
            is_taught = (np.arange(len(table)) % (size + 40) < size) & (table.labels != "s5")
            new = rows_of(table, ~is_taught)
            found = compare(new, reference_of(cohort_of(rows_of(table, is_taught)))).resemblances
            is_refused = np.array([one.verdict is None for one in found])
            refused.append((is_refused[new.labels != "s5"].mean(), is_refused[new.labels == "s5"].mean()))
        known, unknown = np.mean(refused, axis=0)
        what = f'"None of these", {size} animals a strain, effects of {effect} SD'
        measured = f"{known:.1%} of known animals, {unknown:.0%} of a new strain's"
        report(what, measured, "about 5% of known", known < 0.075)


def command(folder):
    for rows in 24, 100:
        path = save(table_apart([rows // 4] * 4, 253), folder / f"{rows}.csv")
        before = os.times()
        wormtrack("phenotype", path, "--out", folder / f"out-{rows}")
        spent_s = sum(os.times()[2:4]) - sum(before[2:4])
        report(f"The command on {rows} × 253", f"{spent_s:.1f} s of CPU", "seconds", spent_s < 15)


def reading(folder):
    for rows in 800, 8000:
        path = save(table_apart([rows // 8] * 8, 253), folder / f"{rows}.csv")
        ours_s, pandas_s = (min(cpu_s(read, path) for _ in range(3)) for read in (read_table, pd.read_csv))
        print(f"Reading {rows:,} × 253 as CSV: {ours_s:.2f} s, {ours_s / pandas_s:.0f}× pandas.read_csv")


def cluster(folder):
    from distributed import LocalCluster

    table = table_apart([10] * 12, 60)
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as local:
        spread = analyse(table, scheduler=local.scheduler_address, effort=QUICK)
    alone = in_full(analyse(table, jobs=1, effort=QUICK))
    for what, results in ("A local Dask cluster", spread), ("--jobs 2", analyse(table, jobs=2, effort=QUICK)):
        is_same = in_full(results) == alone
        report(f"{what} against one core", "identical" if is_same else "different", "identical", is_same)


def large(folder):
    import resource

    path = save(table_apart([34] * 100 + [33] * 200, 253), folder / "large.csv")
    start = time.process_time()
    results = phenotype(path, folder / "large", jobs=1)
    peak_gb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    page_mb = (folder / "large" / "report.html").stat().st_size / 1e6
    measured = (
        f"{time.process_time() - start:.0f} s on one core, {peak_gb:.1f} GB, a report of {page_mb:.0f} MB"
    )
    print(*results.notes, f"Accuracy {results.validation.recommended.accuracy:.1%}", sep="\n")
    report("10,000 rows × 300 strains × 253", measured, "completes", results.clusters is not None)


def main():
    parts = (
        ranking,
        tierpsy,
        motif,
        shuffled,
        days,
        planted,
        unknowns,
        command,
        reading,
        cluster,
        speed,
        large,
    )
    for part in parts:
        if sys.argv[1:] and part.__name__ not in sys.argv[1:]:
            continue
        if part in (tierpsy, motif) and not DATA.is_dir():
            print(f"Skipped {part.__name__}: ../shared is absent")
            continue
        with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
            part(Path(folder))


if __name__ == "__main__":
    main()
