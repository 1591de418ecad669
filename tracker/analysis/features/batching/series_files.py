"""Each worm's series as a table with a row for each frame, and the folder that holds these."""

import hashlib
import os
from collections import Counter
from dataclasses import fields
from pathlib import Path

import numpy as np
import pandas as pd

from tracker.analysis.features.batching.resuming import Journal
from tracker.analysis.features.kinematics.shape import ARM
from tracker.analysis.features.kinematics.states import State
from tracker.analysis.features.series import Series
from tracker.analysis.sources import stem_of
from tracker.analysis.tables.writing import write_table
from tracker.analysis.track import POINTS
from tracker.recording.files import make_folder

DECIMALS = 4


def series_table(series: Series) -> pd.DataFrame:
    columns = {field.name: getattr(series, field.name) for field in fields(series)}
    curvature, eigenworms = columns.pop("curvature_per_mm"), columns.pop("eigenworms_rad")
    columns["state"] = np.array([state.name.lower() for state in State])[series.state]
    columns |= {f"eigenworm_{mode}_rad": values for mode, values in enumerate(eigenworms.T, 1)}
    columns |= {f"curvature_{point}_per_mm": curvature[:, point] for point in range(ARM, POINTS - ARM)}
    return pd.DataFrame({"frame": np.arange(len(series.time_s))} | columns)


def write_draft(series: Series, drafts: Path, key: str, number: int) -> None:
    write_table(series_table(series).round(DECIMALS), _draft(drafts, key, number))


def _draft(drafts: Path, key: str, number: int) -> Path:
    return drafts / f"{key[:16]}-{number}.csv"


class SeriesFolder:
    def __init__(self, path: Path, files: dict[str, Path], table: Path, journal: Journal) -> None:
        self.path, self._files, self._journal = path, files, journal
        self._uses = Counter(stem_of(file.name).casefold() for file in files.values())
        if path.resolve() == table.parent.resolve():
            self._uses[table.stem.casefold()] += 1
        make_folder(path)

    def is_current(self, key: str) -> bool:
        return all(key in (self._journal.made_from(path) or {}).values() for path in self._paths(key))

    def take(self, key: str, drafts: Path) -> None:
        for number, path in enumerate(self._paths(key)):
            self._journal.check_replaceable(path, [self._files[key]])
            self._journal.publish(_draft(drafts, key, number), path, {key: self._files[key]})

    def _paths(self, key: str) -> list[Path]:
        """Named after the source. Files of one name in several folders get a mark to tell them apart."""
        file, worms = self._files[key], len(self._journal.measured[key])
        stem = stem_of(file.name)
        if self._uses[stem.casefold()] > 1:
            mark = hashlib.sha256(os.fsencode(file.resolve())).hexdigest()[:6]
            stem = f"{stem}_{file.resolve().parent.name[:40]}_{mark}"
        names = [stem] if worms == 1 else [f"{stem}_worm{number + 1}" for number in range(worms)]
        return [self.path / f"{name}.csv" for name in names]
