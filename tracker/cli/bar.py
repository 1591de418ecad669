"""The progress bar of the long commands. It is drawn only on a terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

type Show = Callable[[str, float, float | None], None]  # what is going on, how much is done, and of how much


@contextmanager
def progress_bar() -> Iterator[tuple[Show, Console]]:
    """Lines printed to the console go above the bar."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

    console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
    columns = BarColumn(), TimeRemainingColumn(), TextColumn("{task.description}", markup=False)
    with Progress(
        *columns, console=console, transient=True, refresh_per_second=5, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("starting", total=None)

        def show(text: str, done: float, total: float | None) -> None:
            bar.update(task, description=text, completed=done, total=total)

        yield show, console
