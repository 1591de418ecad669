"""The embed commands."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tracker.cli.bar import progress_bar
from tracker.cli.options import Jobs, option

if TYPE_CHECKING:
    from tracker.analysis.embedding.inputs.fates import Fates

app = typer.Typer(help="Learn vectors of pose and behaviour straight from the crops.", no_args_is_help=True)

Sources = Annotated[list[Path], typer.Argument(metavar="FILE_OR_FOLDER", help="Recordings or folders.")]


class Preset(StrEnum):
    SMALL = "small"
    PAPER = "paper"


@app.command()
def train(
    sources: Sources,
    out: Annotated[Path, option("MODEL", "The file to write. It must not exist.", "--out")],
    preset: Annotated[Preset | None, option("small|paper", "The networks' size. Default: small.")] = None,
    epochs: Annotated[int | None, option("N", "Passes over the data, for each of the two networks.")] = None,
    time_step: Annotated[float | None, option("SECONDS", "Between a sequence's steps. Usually 0.5.")] = None,
    seed: Annotated[int, option("N", "One seed gives one model. Default: 0.")] = 0,
    jobs: Jobs = None,
) -> None:
    """Train a model, without labels. The same command resumes it."""
    with _showing_progress("Stopped. Run the same command again to carry on.") as on_progress:
        from tracker.analysis import train_embedding

        name = preset.value if preset else None
        done = train_embedding(
            sources, out, name, epochs, time_step_s=time_step, seed=seed, jobs=jobs, on_progress=on_progress
        )
    validation = "none: there are too few animals, or they never move"
    if done.error_ratio is not None:
        validation = (
            f"the error at masked steps is {done.error_ratio:.0%} of that of repeating the last visible one "
            f"(animals held out: {len(done.held_out)})"
        )
    facts = {
        "Preset": done.preset,
        "Time step": f"{done.time_step_s:g} s",
        "Recordings": f"{done.recordings:,}",
        "Frames": f"{done.frames:,}",
        "Sequences": f"{done.sequences:,}",
        "Validation": validation,
    }
    _finish(facts, f"Wrote {out}.", done.fates)


@app.command()
def apply(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="From `wormtrack embed train`.")],
    sources: Sources,
    out: Annotated[Path, option("FOLDER", "Where to write. No file is overwritten.", "--out")],
    jobs: Jobs = None,
) -> None:
    """Write recordings' vectors, a table for `phenotype`, and a report."""
    with _showing_progress("Stopped. Nothing was written.") as on_progress:
        from tracker.analysis import apply_embedding

        done = apply_embedding(model, sources, out, jobs=jobs, on_progress=on_progress)
    counts = {"Recordings": done.recordings, "Poses": done.poses, "Behaviours": done.behaviours}
    written = f"Wrote report.html, embeddings.h5 and embeddings.csv in {out}."
    _finish({name: f"{count:,}" for name, count in counts.items()}, written, done.fates)


def _finish(facts: dict[str, str], written: str, fates: Fates) -> None:
    for line in fates.lines():
        print(line, file=sys.stderr)
    print(*(f"{name:12}{fact}" for name, fact in facts.items()), written, sep="\n")
    raise typer.Exit(2 if fates.failed else 0)


@contextmanager
def _showing_progress(if_stopped: str) -> Iterator[Callable[[str, int, int], None]]:
    """A bar on a terminal; in a log, a line at each tenth."""
    last = ("", 0)

    def on_progress(stage: str, done: int, total: int) -> None:
        nonlocal last
        text = f"{stage}: {done:,} of {total:,}"
        show(text, done, total)
        before, last = last, (stage, 10 * done // total)
        if last != before and not console.is_terminal:
            with suppress(OSError):  # a closed pipe must not end a training
                print(text, file=sys.stderr, flush=True)

    try:
        with progress_bar() as (show, console):
            yield on_progress
    except KeyboardInterrupt:
        print(if_stopped, file=sys.stderr)
        raise typer.Exit(1) from None
