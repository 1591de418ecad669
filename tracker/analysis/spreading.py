"""Spreads work over this computer's cores, or over a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager

import joblib

from drivers.errors import InputError
from drivers.extras import install_advice

CONNECT_S = 10


@contextmanager
def spreading(jobs: int | None = None, scheduler: str | None = None) -> Iterator[None]:
    """Inside it, `joblib.Parallel()` uses this many cores (by default all), or the scheduler's workers."""
    if jobs is not None and jobs < 1:
        raise InputError(f"--jobs must be 1 or more, not {jobs}.")
    if scheduler is None:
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
