"""Recordings that are given in place of a table, and what a report says of their measuring."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from drivers.errors import InputError
from tracker.analysis.phenotype.tasks import Step
from tracker.analysis.sources import RECORDING_ENDINGS
from tracker.analysis.tables.words import listed

if TYPE_CHECKING:
    from tracker.analysis.features.batch import Batch

ENDINGS = (*RECORDING_ENDINGS, ".wcon", ".wcon.zip")
MOST_NAMED = 20
EXPORT_OF = "it is an export of "


def are_recordings(paths: Sequence[Path]) -> bool:
    """If not, they are one table."""
    others = [path for path in paths if not path.is_dir() and not path.name.lower().endswith(ENDINGS)]
    if not paths or (others and len(paths) > 1):
        raise InputError(
            "Give either one table, or recordings and folders of them. Join several tables first."
        )
    return not others


def measure(
    paths: Sequence[Path], table: Path, jobs: int | None, scheduler: str | None, step: Step
) -> list[str]:
    """Writes their table of features, and returns the notes on it."""
    from tracker.analysis.features.batch import measure_all

    batch = measure_all(
        paths,
        table,
        jobs=jobs,
        scheduler=scheduler,
        on_progress=lambda done, total: step.tell(done / max(total, 1)),
    )
    notes = notes_on(batch, reasons_left_out(batch))
    if batch.rows <= len(batch.without_worm):
        raise InputError(" ".join(["There is no worm to measure in these files. Name others.", *notes[:5]]))
    return notes


def reasons_left_out(batch: Batch) -> dict[Path, str]:
    return (
        {file: _without_folder(failure.message, file) for file, failure in batch.failed.items()}
        | dict.fromkeys(batch.without_worm, "No worm was found in it.")
        | {file: _sentence(reason) for file, reason in batch.left_out.items()}
    )


def _without_folder(message: str, file: Path) -> str:
    for path in (file.absolute(), file):
        message = message.replace(str(path), file.name)
    return message.replace(f"{file.name} ", "This file ", 1)


def _sentence(reason: str) -> str:
    """A report is passed on, and its reader has no use for this computer's folders."""
    if reason.startswith(EXPORT_OF):
        reason = EXPORT_OF + Path(reason.removeprefix(EXPORT_OF)).name
    return f"{reason[:1].upper()}{reason[1:]}."


def notes_on(batch: Batch, left_out: dict[Path, str]) -> list[str]:
    """One for each reason, with the files that it applies to."""
    by_reason: dict[str, list[Path]] = {}
    for file, reason in left_out.items():
        by_reason.setdefault(reason, []).append(file)
    notes = [f"Left out {_named(some)}: {reason}" for reason, some in by_reason.items()]
    return [sentence.format(_named(some)) for sentence, some in batch.doubts.items()] + notes


def _named(files: list[Path]) -> str:
    return listed([file.name for file in files], MOST_NAMED)
