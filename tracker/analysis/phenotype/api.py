"""From a table, or from recordings, to a folder with the report: all that `wormtrack phenotype` does."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from tracker.analysis.features.resuming import drafts_in
from tracker.analysis.phenotype.analysis import analyse
from tracker.analysis.phenotype.cohort import cohort_of
from tracker.analysis.phenotype.effort import USUAL, Effort
from tracker.analysis.phenotype.published import PublishedClassifier
from tracker.analysis.phenotype.recommended import StrainClassifier
from tracker.analysis.phenotype.recordings import are_recordings, measure
from tracker.analysis.phenotype.reference import FILE_NAME, load_reference, reference_of
from tracker.analysis.phenotype.report.writing import check_free, write_report
from tracker.analysis.phenotype.resemblance import compare
from tracker.analysis.phenotype.results import Results
from tracker.analysis.phenotype.scaling import FeatureScaler
from tracker.analysis.phenotype.tasks import OnProgress, Step, quietly
from tracker.analysis.sources import Paths
from tracker.analysis.tables.reading import read_table
from tracker.analysis.tables.table import table_of
from tracker.recording.files import make_folder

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
    out, is_measured_here = Path(out), are_recordings(paths)
    check_free(out, FILE_NAME, *([MEASURED] if is_measured_here else []))
    known = None if reference is None else load_reference(reference)
    measuring = Step("Measuring the recordings", 0, MEASURING_SHARE * is_measured_here, on_progress)
    analysing = Step("Reading the table", measuring.end, 1 - WRITING_SHARE, on_progress)
    with _folder(out), drafts_in(out) as drafts, ExitStack() as undo:
        if is_measured_here:
            notes = [*notes, *measure(paths, drafts / MEASURED, jobs, scheduler, measuring)]
        analysing.tell()
        source = drafts / MEASURED if is_measured_here else paths[0]
        table = read_table(source, label, group, use=use, ignore=ignore, sheet=sheet)
        results = analyse(table, control, known, seed, jobs, scheduler, analysing.tell_of, effort)
        results = replace(results, notes=(*results.notes, *notes))
        on_progress("Writing the report", analysing.end)
        if is_measured_here:
            check_free(out, MEASURED)
            shutil.move(source, out / MEASURED)
            undo.callback((out / MEASURED).unlink)
        if own := reference_of(cohort_of(table)):
            own.save(out / FILE_NAME)
            undo.callback((out / FILE_NAME).unlink)
        write_report(results, out)
        undo.pop_all()
    return results


@contextmanager
def _folder(path: Path) -> Iterator[None]:
    """Makes it if need be, and takes back what it made if the block fails."""
    made = [folder for folder in (path, *path.parents) if not folder.exists()]
    try:
        make_folder(path)
        yield
    except BaseException:
        for folder in made:
            with suppress(OSError):
                folder.rmdir()
        raise
