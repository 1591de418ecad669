"""Applies a model to recordings: their vectors, a table with a row for each, and a report."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from tracker.analysis.embedding.embedded import Embedded, embedded
from tracker.analysis.embedding.model import best_device, explaining_gpu_faults, load_model
from tracker.analysis.embedding.reading import OnProgress, workers_for
from tracker.analysis.embedding.report import write_report
from tracker.analysis.embedding.sample import Sample
from tracker.analysis.embedding.survey import Fates, surveys_of
from tracker.analysis.embedding.vector_file import vector_file
from tracker.analysis.sources import Paths
from tracker.analysis.tables.columns import QUALITY_PREFIX
from tracker.analysis.tables.writing import write_table
from tracker.recording.drafts import all_or_none

VECTORS, TABLE, REPORT = OUTPUTS = "embeddings.h5", "embeddings.csv", "report.html"


@dataclass
class Applied:
    out: Path
    recordings: int = 0
    poses: int = 0
    behaviours: int = 0
    fates: Fates = field(default_factory=Fates)


def apply_embedding(
    model: str | Path,
    paths: Paths,
    out: str | Path,
    *,
    jobs: int | None = None,
    on_progress: OnProgress = lambda stage, done, total: None,
) -> Applied:
    """A bad file is listed in the result, and the rest are still done. All outputs appear, or none."""
    applied, networks = Applied(Path(out)), load_model(model)
    with explaining_gpu_faults(), all_or_none(applied.out, OUTPUTS) as drafts:
        networks.to(best_device())
        surveys = surveys_of(paths, applied.fates)
        sample = Sample(surveys, networks.facts.time_step_s)
        workers = workers_for(sum(int(survey.found.sum()) for survey in surveys), jobs)
        rows = []
        on_progress("Embedding recordings", 0, len(surveys))
        with vector_file(drafts / VECTORS, networks.facts) as vectors:
            for done, one in enumerate(
                embedded(networks, surveys, applied.fates, workers, sample.pictured), 1
            ):
                if one:
                    vectors.add(one)
                    sample.add(one)
                    rows.append(table_row(one))
                    applied.recordings += 1
                    applied.poses += len(one.pose)
                    applied.behaviours += len(one.behaviour)
                on_progress("Embedding recordings", done, len(surveys))
            if not rows:
                raise applied.fates.refusal()
        write_table(pd.DataFrame(rows), drafts / TABLE)
        totals = applied.recordings, applied.poses, applied.behaviours
        shown = sample.measured(applied.fates, workers, on_progress)
        write_report(drafts / REPORT, Path(model).name, networks.facts, shown, totals, applied.fates)
    return applied


def table_row(one: Embedded) -> dict[str, str | float]:
    """The mean and standard deviation of each dimension."""
    quality = one.survey.quality | {"poses": len(one.pose), "sequences": len(one.behaviour)}
    row: dict[str, str | float] = {**one.survey.details}
    row |= {QUALITY_PREFIX + name: value for name, value in quality.items()}
    for name, vectors in (("pose", one.pose), ("behaviour", one.behaviour)):
        unknown = np.full(vectors.shape[1], np.nan)
        summaries = {
            "mean": vectors.mean(axis=0, dtype=float) if len(vectors) else unknown,
            "sd": vectors.std(axis=0, dtype=float, ddof=1) if len(vectors) > 1 else unknown,
        }
        for summary, values in summaries.items():
            row |= {f"{name}_{i:03}_{summary}": float(f"{value:.6g}") for i, value in enumerate(values)}
    return row
