"""From a folder of recordings to a report in a new folder inside it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import count, filterfalse
from pathlib import Path

import pandas as pd

from drivers.errors import InputError
from tracker.analysis.features.batch import measure_all
from tracker.analysis.features.batching.job import Row
from tracker.analysis.features.batching.repeats import exports_among
from tracker.analysis.features.worms import WCON_ENDINGS, is_wcon
from tracker.analysis.formats.wcon.reader import read_wcon
from tracker.analysis.phenotype.api import MEASURED, MEASURING_SHARE, phenotype
from tracker.analysis.phenotype.recordings import notes_on, reasons_left_out
from tracker.analysis.phenotype.report.writing import PAGE
from tracker.analysis.sources import RECORDING_ENDINGS, find_sources
from tracker.analysis.tables.writing import write_table
from tracker.bench.daybook import SIMULATED

REPORTS, LEFT_OUT = "reports", "files_left_out.csv"
PRACTICE = "These worms are simulated, so this report says nothing about real ones."


def report_on(
    folder: Path,
    unfinished: Path | None = None,
    on_progress: Callable[[str, float], object] = lambda step, share: None,
    on_left_out: Callable[[dict[Path, str]], object] = lambda reasons: None,
) -> Path:
    """Returns the page. Recordings that an earlier call measured, even a cancelled one, take no time.

    `unfinished` is the recording that is under way.
    """

    def measured(done: int, total: int) -> None:
        on_progress(f"Measuring the recordings: {done} of {total}", MEASURING_SHARE * done / max(total, 1))

    def analysed(step: str, share: float) -> None:
        on_progress(step, MEASURING_SHARE + (1 - MEASURING_SHARE) * share)

    paths, reasons = _chosen(folder, unfinished)
    with _new_folder(folder / REPORTS) as out:
        # Beside the reports, where the tables share their record of what has been measured.
        batch = measure_all(paths, out.with_suffix(".csv"), on_progress=measured)
        reasons |= reasons_left_out(batch)
        on_left_out(reasons)
        if batch.rows:
            batch.out.rename(out / MEASURED)
        if (worms := batch.rows - len(batch.without_worm)) < 2:
            raise InputError(f"A report needs at least two recordings of a worm, and {folder} has {worms}.")
        if reasons:
            write_table(pd.DataFrame(reasons.items(), columns=["file", "reason"], dtype=str), out / LEFT_OUT)
        practice = [PRACTICE] if folder.name.endswith(SIMULATED) else []
        phenotype(out / MEASURED, out, on_progress=analysed, notes=[*practice, *notes_on(batch, reasons)])
    return out / PAGE


def _chosen(folder: Path, unfinished: Path | None) -> tuple[list[Path], dict[Path, str]]:
    """Practice runs lie beside real days, and must not mix with them."""
    sources = find_sources(folder, RECORDING_ENDINGS + WCON_ENDINGS)
    files = [file for file in sources.kept if not unfinished or file.resolve() != unfinished.resolve()]
    reasons = dict.fromkeys(set(sources.kept) - set(files), "It is still being recorded.")
    if real := [file for file in files if not file.parent.name.endswith(SIMULATED)]:
        days = sorted({file.parent for file in set(files) - set(real)})
        reasons |= dict.fromkeys(days, "Its worms are simulated.")
    if not files:
        raise InputError(f"{folder} has no recording that is finished and kept. Choose another folder.")
    if not reasons:
        return [folder], {}
    named = [*(real or files), *sources.rejected]
    reasons |= {file: f"It is an export of {source.name}." for file, source in _exports(named).items()}
    return [file for file in named if file not in reasons], reasons


def _exports(files: list[Path]) -> dict[Path, Path]:
    """Measuring passes over the exports in a folder, but not those that are named one by one."""
    details: dict[Path, list[Row]] = {}
    for file in filter(is_wcon, files):
        with suppress(InputError):
            details[file] = [track.details for track in read_wcon(file)]
    return exports_among(details, filterfalse(is_wcon, files)) if details else {}


@contextmanager
def _new_folder(parent: Path) -> Iterator[Path]:
    """Named for the time, and removed again if it stays empty."""
    stamp = f"{datetime.now():%Y-%m-%d_%H%M%S}"
    for number in count(1):
        folder = parent / (stamp if number == 1 else f"{stamp}-{number}")
        try:
            parent.mkdir(exist_ok=True)
            with suppress(FileExistsError):
                folder.mkdir()
                break
        except OSError as error:
            raise InputError(
                f"Cannot make the folder {folder}: {error.strerror}. Copy the recordings to a folder in "
                "which you may write."
            ) from error
    try:
        yield folder
    finally:
        with suppress(OSError):
            folder.rmdir()
            parent.rmdir()
