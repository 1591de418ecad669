"""Writes a worm's series as a table with a row for each frame."""

from dataclasses import fields
from pathlib import Path

import numpy as np
import pandas as pd

from tracker.analysis.features.kinematics.shape import ARM
from tracker.analysis.features.kinematics.states import State
from tracker.analysis.features.series import Series
from tracker.analysis.tables.writing import write_table
from tracker.analysis.track import POINTS

DECIMALS = 4


def series_table(series: Series) -> pd.DataFrame:
    columns = {field.name: getattr(series, field.name) for field in fields(series)}
    curvature, eigenworms = columns.pop("curvature_per_mm"), columns.pop("eigenworms_rad")
    columns["state"] = np.array([state.name.lower() for state in State])[series.state]
    columns |= {f"eigenworm_{mode}_rad": values for mode, values in enumerate(eigenworms.T, 1)}
    columns |= {f"curvature_{point}_per_mm": curvature[:, point] for point in range(ARM, POINTS - ARM)}
    return pd.DataFrame({"frame": np.arange(len(series.time_s))} | columns)


def write_series(series: Series, path: Path) -> None:
    write_table(series_table(series).round(DECIMALS), path)
