"""Options and arguments that several commands take."""

from pathlib import Path
from typing import Annotated, Any

import typer


def option(metavar: str, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, show_default=False, case_sensitive=False)


def flag(name: str, help: str) -> Any:
    return typer.Option(name, help=help)


RigFile = Annotated[Path, option("RIG.toml", "The rig file.", "--rig")]
RecordingFile = Annotated[Path, typer.Argument(metavar="FILE.h5", help="A recording.")]
NewFile = Annotated[Path, option("PATH", "The file to write. It must not exist.", "--out")]
Jobs = Annotated[int | None, option("N", "How many cores to use. Default: all.", "--jobs")]
Scheduler = Annotated[str | None, option("ADDRESS", "Run on this Dask cluster.", "--scheduler")]
