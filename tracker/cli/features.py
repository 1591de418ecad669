"""The features command."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from drivers.errors import InputError
from tracker.cli.bar import progress_bar
from tracker.cli.options import Jobs, Scheduler, option
from tracker.words import counted

if TYPE_CHECKING:
    from tracker.analysis.features.batch import Batch

app = typer.Typer()


class Mask(StrEnum):
    AUTO = "auto"
    PUBLISHED = "published"


@app.command()
def features(
    sources: Annotated[
        list[Path], typer.Argument(metavar="FILE_OR_FOLDER", help="Recordings, WCON files or folders.")
    ],
    out: Annotated[Path, option("FILE.csv", "The table. Name it again to resume or update it.", "--out")],
    um_per_px: Annotated[float | None, option("UM", "The scale, where there is none or a wrong one.")] = None,
    mask: Annotated[Mask, option("auto|published", "How to outline the body. Default: auto.")] = Mask.AUTO,
    eigenworms: Annotated[Path | None, option("FILE", "Your own eigenworms, as CSV or .mat.")] = None,
    series: Annotated[Path | None, option("FOLDER", "Also write each worm's values frame by frame.")] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Measure 253 features of each worm, into one table."""
    from tracker.analysis.features.batch import measure_all

    try:
        with progress_bar() as (show, _):
            batch = measure_all(
                sources,
                out,
                um_per_px,
                mask.value,
                eigenworms=eigenworms,
                series=series,
                jobs=jobs,
                scheduler=scheduler,
                on_progress=lambda done, total: show(f"{done} of {total} files", done, total),
            )
    except KeyboardInterrupt:
        print("Stopped. Run the same command again to carry on where it left off.", file=sys.stderr)
        raise typer.Exit(1) from None
    _tell(batch)
    if batch.failed:
        raise typer.Exit(2 if all(failure.is_bad_input for failure in batch.failed.values()) else 1)
    if not batch.rows:
        raise InputError("There is no worm to measure. Name other files.")


def _tell(batch: Batch) -> None:
    for file, reason in batch.left_out.items():
        print(f"Left out {file}: {reason}.")
    for file in batch.without_worm:
        print(f"No worm was found in {file}, so its features are empty.")
    for sentence, files in batch.doubts.items():
        print(sentence.format(", ".join(map(str, files))))
    for file, failure in batch.failed.items():
        place = "" if file.name in failure.message else f"{file}: "
        print(f"Error: {place}{failure.message}", file=sys.stderr)
    if batch.reused:
        print(f"Kept the results for {counted(len(batch.reused), 'file')} from an earlier run.")
    wrote = f"{counted(batch.rows, 'row')} to {batch.out}" if batch.rows else "no table"
    failures = f" {counted(len(batch.failed), 'file')} failed." if batch.failed else ""
    print(f"Wrote {wrote}.{failures}")
