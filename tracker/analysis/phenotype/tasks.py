"""Runs a step's tasks wherever `spreading` says, and reports progress."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from typing import Any

import joblib
from threadpoolctl import ThreadpoolController

type OnProgress = Callable[[str, float], None]  # the step, and the share of all work that is done


def quietly(step: str, share: float) -> None:
    pass


@dataclass(frozen=True)
class Step:
    text: str = ""
    start: float = 0
    end: float = 1
    on_progress: OnProgress = quietly

    def tell(self, share: float = 0) -> None:
        self.tell_of(self.text, share)

    def tell_of(self, text: str, share: float) -> None:
        """For the steps within this one."""
        self.on_progress(text, self.start + share * (self.end - self.start))

    def run[Outcome](self, tasks: Sequence[Callable[[], Outcome]]) -> list[Outcome]:
        """In order. Each task brings its own seed, so the outcomes do not depend on where it runs."""
        self.tell()
        outcomes = []
        calls = map(joblib.delayed(on_one_thread), tasks)
        with closing(joblib.Parallel(return_as="generator", max_nbytes=None)(calls)) as done:
            for outcome in done:
                outcomes.append(outcome)
                self.tell(len(outcomes) / len(tasks))
        return outcomes


def in_turn[Outcome](tasks: Sequence[Callable[[], Outcome]]) -> list[Outcome]:
    """For work that is already inside a task."""
    return [task() for task in tasks]


def on_one_thread[Outcome](task: Callable[[], Outcome]) -> Outcome:
    """Linear algebra rounds differently on different numbers of threads."""
    with _thread_pools().limit(limits=1):
        return task()


@cache
def _thread_pools() -> Any:
    return ThreadpoolController()
