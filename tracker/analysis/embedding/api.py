"""What scripts call. PyTorch takes seconds to load, so it waits until the call is known to be sound."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from drivers.errors import InputError
from drivers.extras import install_advice
from tracker.analysis.embedding.inputs.fates import Fates
from tracker.analysis.embedding.inputs.survey import surveys_of
from tracker.analysis.embedding.inputs.workers import OnProgress, Workers
from tracker.analysis.embedding.training.options import Options
from tracker.analysis.sources import Paths
from tracker.recording.drafts import all_or_none

if TYPE_CHECKING:
    from tracker.analysis.embedding.applying.apply import Applied
    from tracker.analysis.embedding.training.train import Training

OUTPUTS = "embeddings.h5", "embeddings.csv", "report.html"


def train_embedding(
    paths: Paths,
    out: str | Path,
    preset: str | None = None,
    epochs: int | None = None,
    *,
    time_step_s: float | None = None,
    seed: int = 0,
    jobs: int | None = None,
    on_progress: OnProgress = lambda stage, done, total: None,
) -> Training:
    """A bad file is listed in the result, and the rest are used. `on_progress` may raise, to stop."""
    options = Options(Path(out), preset, epochs, time_step_s, seed)
    workers, fates = Workers(jobs, on_progress), Fates()
    surveys = surveys_of(paths, fates)
    with _importing_extra():
        from tracker.analysis.embedding.training.train import train
    return train(surveys, options, workers, fates)


def apply_embedding(
    model: str | Path,
    paths: Paths,
    out: str | Path,
    *,
    jobs: int | None = None,
    on_progress: OnProgress = lambda stage, done, total: None,
) -> Applied:
    """A bad file is listed in the result, and the rest are still done. All outputs appear, or none."""
    with _importing_extra():
        from tracker.analysis.embedding.networks.model_file import read_model
    stored, workers, fates = read_model(Path(model)), Workers(jobs, on_progress), Fates()
    with all_or_none(Path(out), OUTPUTS) as drafts:
        surveys = surveys_of(paths, fates)
        with _importing_extra():
            from tracker.analysis.embedding.applying.apply import Applied, apply
        counts = apply(stored, surveys, [drafts / name for name in OUTPUTS], workers, fates)
    return Applied(Path(out), *counts, fates)


@contextmanager
def _importing_extra() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise InputError(
            f"Embeddings need PyTorch and safetensors ({error}). {install_advice('embed')}"
        ) from error
