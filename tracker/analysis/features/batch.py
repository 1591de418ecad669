"""Measures many files into one table."""

import re
from collections.abc import Callable, Generator
from contextlib import ExitStack, closing
from pathlib import Path

import joblib
import pandas as pd

from drivers.errors import InputError
from tracker.analysis.features.batching.job import Failure, Result, Row, measure_file
from tracker.analysis.features.batching.outcome import Batch
from tracker.analysis.features.batching.repeats import exports_among, whole_sources
from tracker.analysis.features.batching.resuming import Journal, key_of
from tracker.analysis.features.batching.series_files import SeriesFolder
from tracker.analysis.features.cleaning.quality import QUALITY
from tracker.analysis.features.table import FEATURES
from tracker.analysis.features.worms import WCON_ENDINGS, Options
from tracker.analysis.sources import RECORDING_ENDINGS, Paths, find_sources
from tracker.analysis.spreading import spreading
from tracker.analysis.tables.columns import DETAILS, QUALITY_PREFIX
from tracker.analysis.tables.writing import write_table
from tracker.recording.drafts import drafts_in
from tracker.recording.notes import corrections_of

__all__ = ["Batch", "measure_all"]

BYTES_PER_WORKER = 150_000_000  # less than this is measured before a new process has started
COLUMNS = (*DETAILS, *(QUALITY_PREFIX + name for name in QUALITY), *FEATURES)


def measure_all(
    paths: Paths,
    out: str | Path,
    um_per_px: float | None = None,
    mask: str = "auto",
    *,
    eigenworms: str | Path | None = None,
    series: str | Path | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Batch:
    """Write a row for each worm. A bad file is listed in the result, and the rest are still measured.

    `on_progress` gets the files done and their total. If it raises, the next call carries on from there.
    """
    batch, options = Batch(Path(out)), Options.checked(um_per_px, mask, eigenworms)
    if batch.out.suffix.lower() != ".csv":
        raise InputError(f"The table is CSV, so its name must end in .csv, and {batch.out} does not.")
    paths = [Path(paths)] if isinstance(paths, str | Path) else list(map(Path, paths))
    sources = find_sources(paths, RECORDING_ENDINGS + WCON_ENDINGS)
    batch.left_out = {file: f"it was rejected ({reason})" for file, reason in sources.rejected.items()}
    named, journal = [*sources.kept, *sources.rejected], Journal(batch.out)
    journal.check_replaceable(batch.out, named)
    files = _by_key(sources.kept, options, batch)
    folder = SeriesFolder(Path(series), files, batch.out, journal) if series else None
    todo = {
        key: file
        for key, file in files.items()
        if key not in journal.measured or (folder and not folder.is_current(key))
    }
    batch.reused = [file for key, file in files.items() if key not in todo]
    with ExitStack() as stack:
        series_drafts = stack.enter_context(drafts_in(folder.path)) if folder else None
        on_progress(len(batch.reused), len(files))
        results = stack.enter_context(closing(_results(todo, options, series_drafts, jobs, scheduler)))
        for done, result in enumerate(results, len(batch.reused) + 1):
            file, failure = files[result.key], result.failure
            if not failure:
                journal.add(result.key, result.rows)
                failure = _take_series(folder, result.key, series_drafts)
            if result.is_foreign and file not in paths:
                batch.left_out[file] = "it is not a recording"
            elif failure:
                batch.failed[file] = failure
            on_progress(done, len(files))
    rows_by_file = {file: journal.measured[key] for key, file in files.items() if key in journal.measured}
    for file, recording in exports_among(rows_by_file, sources.rejected).items():
        if file in rows_by_file and file not in paths:
            batch.left_out[file] = f"it is an export of {recording}"
            del rows_by_file[file]
    batch.take_note(rows_by_file)
    if batch.rows:
        with drafts_in(batch.out.parent) as drafts:
            write_table(_table(rows_by_file), drafts / batch.out.name)
            journal.check_replaceable(batch.out, named)  # it may have been edited meanwhile
            _check_no_row_is_lost(journal, batch, set(rows_by_file))
            measured = {key: file for key, file in files.items() if file in rows_by_file}
            journal.publish(drafts / batch.out.name, batch.out, measured)
    return batch


def _take_series(folder: SeriesFolder | None, key: str, drafts: Path | None) -> Failure | None:
    try:
        if folder and drafts:
            folder.take(key, drafts)
    except InputError as error:
        return Failure(str(error), is_bad_input=True)
    return None


def _check_no_row_is_lost(journal: Journal, batch: Batch, measured: set[Path]) -> None:
    """The table may be all that is left of a file that has since been damaged."""
    with_rows = journal.made_from(batch.out) or {}
    for file, failure in batch.failed.items():
        if file not in measured and str(file.resolve()) in with_rows:
            raise InputError(
                f"{batch.out} holds results for {file}, which now fails, and they would be lost. "
                f"Mend that, or choose another name. {failure.message}"
            )


def _by_key(files: list[Path], options: Options, batch: Batch) -> dict[str, Path]:
    eigenworms = None if options.eigenworms is None else options.eigenworms.tolist()
    keyed = {}
    for file, parts in whole_sources(files).items():
        try:
            keyed[key_of(parts, options.um_per_px, options.mask, eigenworms, corrections_of(file))] = file
        except OSError as error:
            batch.failed[file] = Failure(f"Cannot open {file}: {error.strerror}.", is_bad_input=True)
        except InputError as error:
            batch.failed[file] = Failure(str(error), is_bad_input=True)
    return keyed


def _results(
    todo: dict[str, Path], options: Options, drafts: Path | None, jobs: int | None, scheduler: str | None
) -> Generator[Result]:
    if scheduler is None and (jobs is None or jobs > 0):
        worthwhile = sum(file.stat().st_size for file in todo.values()) // BYTES_PER_WORKER
        jobs = max(min(jobs or min(joblib.cpu_count(), worthwhile), len(todo)), 1)
    # Another process may have another working folder.
    calls = (
        joblib.delayed(measure_file)(key, file.absolute(), options, drafts and drafts.absolute())
        for key, file in todo.items()
    )
    with spreading(jobs, scheduler):
        yield from joblib.Parallel(return_as="generator_unordered", batch_size=1)(calls)


def _table(rows_by_file: dict[Path, list[Row]]) -> pd.DataFrame:
    rows = [
        row | {"file": str(file), "day": _day(row.get("start_time", ""))}
        for file, its_rows in rows_by_file.items()
        for row in its_rows
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def _day(start_time: str) -> str:
    """On the calendar of the place where it was recorded."""
    return start_time[:10] if re.match(r"\d{4}-\d\d-\d\d", start_time) else ""
