"""The export command."""

from typing import Annotated

import typer

import tracker
from tracker.cli.bar import progress_bar
from tracker.cli.options import NewFile, RecordingFile, flag, option

app = typer.Typer()


@app.command()
def export(
    file: RecordingFile,
    to: Annotated[str, option("FORMAT", "csv, wcon, tierpsy, tiff or mp4.", "--to")],
    out: NewFile,
    um_per_px: Annotated[float | None, option("UM", "The scale, where there is none or a wrong one.")] = None,
    speed: Annotated[float, option("N", "With mp4: play N times as fast as life. Default: 1.")] = 1,
    midline: Annotated[bool, flag("--midline", "With mp4: draw the midline and mark the head.")] = False,
) -> None:
    """Write a recording out in another format."""
    with progress_bar() as (show, _):
        exported = tracker.export(
            file,
            out,
            to=to,
            um_per_px=um_per_px,
            speed=speed,
            midline=midline,
            on_progress=lambda share: show("exporting", share, 1),
        )
    print(exported)
