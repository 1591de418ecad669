"""The progress bar of `wormtrack record`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

from tracker.capture.shot import Snapshot
from tracker.recording.description import describe_event
from tracker.recording.schema import Event


@contextmanager
def showing_progress() -> Iterator[tuple[Callable[[Snapshot], None] | None, Callable[[Event], None]]]:
    """Yields the callbacks for frames and events. The bar is drawn only on a terminal."""
    console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
    columns = BarColumn(), TimeRemainingColumn(), TextColumn("{task.description}", markup=False)
    with Progress(
        *columns, console=console, transient=True, refresh_per_second=5, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("starting", total=None)

        def on_frame(snapshot: Snapshot) -> None:
            status = f"{snapshot.saved_frames} saved, {snapshot.dropped_frames} dropped, "
            status += "worm in view" if snapshot.row.found else "NO WORM"
            done = snapshot.frame + 1 + snapshot.dropped_frames
            bar.update(task, description=status, completed=done, total=snapshot.planned_frames)

        def on_event(event: Event) -> None:
            with suppress(OSError, SystemExit):  # a closed pipe must not end a recording
                console.print(describe_event(event), style="red" if event.is_fault else None)

        yield on_frame if console.is_terminal else None, on_event
