"""What `wormtrack record` shows while it runs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from tracker.capture.shot import Snapshot
from tracker.cli.bar import progress_bar
from tracker.recording.description import describe_event
from tracker.recording.schema import Event


@contextmanager
def showing_progress() -> Iterator[tuple[Callable[[Snapshot], None] | None, Callable[[Event], None]]]:
    """Yields the callbacks for frames and events."""
    with progress_bar() as (show, console):

        def on_frame(snapshot: Snapshot) -> None:
            status = f"{snapshot.saved_frames} saved, {snapshot.dropped_frames} dropped, "
            status += "worm in view" if snapshot.row.found else "NO WORM"
            done = snapshot.frame + 1 + snapshot.dropped_frames
            show(status, done, snapshot.planned_frames)

        def on_event(event: Event) -> None:
            with suppress(OSError, SystemExit):  # a closed pipe must not end a recording
                console.print(describe_event(event), style="red" if event.is_fault else None)

        yield on_frame if console.is_terminal else None, on_event
