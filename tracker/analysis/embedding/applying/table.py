"""A recording's row of embeddings.csv: the mean and standard deviation of each dimension."""

import numpy as np

from tracker.analysis.embedding.applying.vectors import Embedded
from tracker.analysis.tables.columns import QUALITY_PREFIX


def table_row(one: Embedded) -> dict[str, str | float]:
    pose, behaviour = (part.vectors[~part.is_stray] for part in (one.pose, one.behaviour))
    used = {"stray_share": float(one.survey.is_stray.mean()), "poses": len(pose), "sequences": len(behaviour)}
    row: dict[str, str | float] = {**one.survey.details}
    row |= {QUALITY_PREFIX + name: value for name, value in (one.survey.quality | used).items()}
    for name, vectors in (("pose", pose), ("behaviour", behaviour)):
        unknown = np.full(vectors.shape[1], np.nan)
        summaries = {
            "mean": vectors.mean(axis=0, dtype=float) if len(vectors) else unknown,
            "sd": vectors.std(axis=0, dtype=float, ddof=1) if len(vectors) > 1 else unknown,
        }
        for summary, values in summaries.items():
            row |= {f"{name}_{i:03}_{summary}": float(f"{value:.6g}") for i, value in enumerate(values)}
    return row
