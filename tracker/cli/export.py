"""The export command."""

from enum import StrEnum
from typing import Annotated

import typer

import tracker
from tracker.cli.options import NewFile, RecordingFile, option

app = typer.Typer()


class ExportFormat(StrEnum):
    CSV = "csv"


@app.command()
def export(
    file: RecordingFile, to: Annotated[ExportFormat, option("csv", "The format.", "--to")], out: NewFile
) -> None:
    """Write a recording out in another format."""
    with tracker.open_recording(file) as recording:
        tracker.export_csv(recording, out)
        print(f"Wrote {len(recording)} rows to {out}.")
        if not recording.complete:
            print(f"The recording is not complete. Its ending: {recording.ending}.")
