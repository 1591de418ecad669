"""From a table, or from recordings, to a folder with the report: all that `wormtrack phenotype` does."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tracker.analysis.phenotype.analysis import analyse
from tracker.analysis.phenotype.classifying.published import PublishedClassifier
from tracker.analysis.phenotype.classifying.recommended import StrainClassifier
from tracker.analysis.phenotype.effort import USUAL, Effort
from tracker.analysis.phenotype.preparing.cohort import cohort_of
from tracker.analysis.phenotype.preparing.scaling import FeatureScaler
from tracker.analysis.phenotype.recordings import are_recordings, measure
from tracker.analysis.phenotype.report.writing import REPORT_FILES, write_report
from tracker.analysis.phenotype.resembling.reference import FILE_NAME, load_reference, reference_of
from tracker.analysis.phenotype.resembling.resemblance import compare
from tracker.analysis.phenotype.results import Results
from tracker.analysis.phenotype.tasks import OnProgress, Step, quietly
from tracker.analysis.sources import Paths
from tracker.analysis.tables.reading import read_table
from tracker.analysis.tables.table import table_of
from tracker.recording.drafts import all_or_none

__all__ = [
    "Effort", "FeatureScaler", "PublishedClassifier", "Results", "StrainClassifier", "analyse", "compare",
    "load_reference", "phenotype", "read_table", "table_of",
]  # fmt: skip

MEASURED = "features.csv"
MEASURING_SHARE = 0.7  # of the work, when recordings are given
WRITING_SHARE = 0.03


def phenotype(
    table_path: Paths,
    out: str | Path,
    label: str | None = "strain",
    group: str | None = None,
    control: str | None = None,
    reference: str | Path | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    on_progress: OnProgress = quietly,
    *,
    use: Sequence[str] = (),
    ignore: Sequence[str] = (),
    sheet: str | None = None,
    effort: Effort = USUAL,
    notes: Sequence[str] = (),
) -> Results:
    """`table_path` is one table; or recordings, WCON files and folders of them, which are measured first.

    `on_progress` gets the step and the share done. If it raises, or anything fails, no file is left.
    `notes` are sentences to add to the report's own.
    """
    paths = [Path(table_path)] if isinstance(table_path, str | Path) else list(map(Path, table_path))
    is_measured_here = are_recordings(paths)
    outputs = [*REPORT_FILES, FILE_NAME, *([MEASURED] if is_measured_here else [])]
    known = None if reference is None else load_reference(reference)
    measuring = Step("Measuring the recordings", 0, MEASURING_SHARE * is_measured_here, on_progress)
    analysing = Step("Reading the table", measuring.end, 1 - WRITING_SHARE, on_progress)
    with all_or_none(Path(out), outputs) as drafts:
        if is_measured_here:
            notes = [*notes, *measure(paths, drafts / MEASURED, jobs, scheduler, measuring)]
        analysing.tell()
        source = drafts / MEASURED if is_measured_here else paths[0]
        table = read_table(source, label, group, use=use, ignore=ignore, sheet=sheet)
        results = analyse(table, control, known, seed, jobs, scheduler, analysing.tell_of, effort)
        results = replace(results, notes=(*results.notes, *notes))
        on_progress("Writing the report", analysing.end)
        if own := reference_of(cohort_of(table)):
            own.save(drafts / FILE_NAME)
        write_report(results, drafts)
    return results
