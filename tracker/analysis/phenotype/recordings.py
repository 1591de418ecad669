"""Recordings that are given in place of a table."""

from collections.abc import Sequence
from pathlib import Path

from drivers.errors import InputError
from tracker.analysis.phenotype.tasks import Step
from tracker.analysis.sources import RECORDING_ENDINGS

ENDINGS = (*RECORDING_ENDINGS, ".wcon", ".wcon.zip")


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
    """Writes their table of features, and returns a note on each file that is not in it."""
    from tracker.analysis.features.batch import measure_all

    batch = measure_all(
        paths,
        table,
        jobs=jobs,
        scheduler=scheduler,
        on_progress=lambda done, total: step.tell(done / max(total, 1)),
    )
    notes = [f"{file} was left out: {reason}." for file, reason in batch.left_out.items()]
    notes += [f"{file} could not be measured. {failure.message}" for file, failure in batch.failed.items()]
    if batch.rows <= len(batch.without_worm):
        raise InputError(" ".join(["There is no worm to measure in these files. Name others.", *notes[:5]]))
    return notes
