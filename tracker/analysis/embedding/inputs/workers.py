"""Does work on recordings in order, on several cores where that pays, and tells how far it has got."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

import joblib

from drivers.errors import WormtrackError
from tracker.analysis.spreading import spreading

FRAMES_PER_WORKER = 3000  # fewer are done before a new process has started
TASKS_PER_WORKER = 4  # at a time, so that results cannot pile up in memory

type OnProgress = Callable[[str, int, int], object]  # the step, how much of it is done, and its total


@dataclass(frozen=True)
class Workers:
    jobs: int | None
    on_progress: OnProgress

    def __post_init__(self) -> None:
        with spreading(self.jobs):
            pass  # it refuses a wrong number

    def results[Result](
        self, stage: str, tasks: Sequence[Callable[[], Result]], frames: Sequence[int]
    ) -> Iterator[Result | WormtrackError]:
        """Each task's result, or what was wrong with its file. `frames` is how many each task reads."""
        done = [0, *accumulate(frames)]
        jobs = self.jobs or max(min(joblib.cpu_count(), done[-1] // FRAMES_PER_WORKER), 1)
        for start in range(0, len(tasks), jobs * TASKS_PER_WORKER):
            if not start:
                self.on_progress(stage, 0, done[-1])
            batch = tasks[start : start + jobs * TASKS_PER_WORKER]
            with spreading(jobs):
                results = joblib.Parallel()(joblib.delayed(_caught)(task) for task in batch)
            self.on_progress(stage, done[start + len(batch)], done[-1])
            yield from results


def _caught[Result](task: Callable[[], Result]) -> Result | WormtrackError:
    try:
        return task()
    except WormtrackError as error:
        return error
    except Exception as error:  # one odd recording must not cost the others
        return WormtrackError(f"{error!r}. This is a fault in wormtrack: please report it.")
