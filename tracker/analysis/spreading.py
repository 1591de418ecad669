"""Spreads work over this computer's cores, or over a Dask cluster."""

import sys
import warnings
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager

import joblib

from drivers.errors import InputError, WormtrackError
from drivers.extras import install_advice

CONNECT_S = 10
MOST_JOBS_ON_WINDOWS = 61  # joblib keeps to it only the first time that it uses its workers


@contextmanager
def spreading(jobs: int | None = None, scheduler: str | None = None) -> Iterator[None]:
    """Inside it, `joblib.Parallel()` uses this many cores (by default all), or the scheduler's workers."""
    if jobs is not None and jobs < 1:
        raise InputError(f"--jobs must be 1 or more, not {jobs}.")
    with _backend(jobs, scheduler), warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"\d+ tasks", UserWarning)  # joblib's, on stopping early
        try:
            yield
        except BrokenExecutor as error:
            raise WormtrackError(
                "A worker process died, perhaps for want of memory. Run this again with fewer --jobs."
            ) from error


@contextmanager
def _backend(jobs: int | None, scheduler: str | None) -> Iterator[None]:
    if scheduler is None:
        if jobs and sys.platform == "win32":
            jobs = min(jobs, MOST_JOBS_ON_WINDOWS)
        with joblib.parallel_config(backend="loky", n_jobs=jobs or -1):
            yield
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(f"--scheduler needs Dask ({error}). {install_advice('cluster')}") from error
    try:
        client = Client(scheduler, timeout=CONNECT_S)
    except (OSError, ValueError) as error:
        raise InputError(
            f"There is no Dask scheduler at {scheduler} ({error}). Give its address as tcp://HOST:PORT."
        ) from error
    with client, joblib.parallel_config(backend="dask", n_jobs=jobs or -1):
        yield
