"""The phenotype command."""

import typer

app = typer.Typer()
