"""The folder that gets a table of series for each worm."""

import hashlib
import os
import re
from collections import Counter
from pathlib import Path

from drivers.errors import InputError
from tracker.analysis.features.batching.job import Failure, series_draft
from tracker.analysis.features.batching.resuming import Journal
from tracker.recording.files import make_folder


class SeriesFolder:
    def __init__(self, path: Path, files: dict[str, Path], table: Path, journal: Journal) -> None:
        self.path, self._files, self._journal = path, files, journal
        self._uses = Counter(_stem(file).casefold() for file in files.values())
        if path.resolve() == table.parent.resolve():
            self._uses[table.stem.casefold()] += 1
        make_folder(path)

    def is_current(self, key: str) -> bool:
        return all(key in (self._journal.made_from(path) or {}).values() for path in self._paths(key))

    def take(self, key: str, drafts: Path) -> Failure | None:
        try:
            for number, path in enumerate(self._paths(key)):
                self._journal.check_replaceable(path, [self._files[key]])
                self._journal.publish(series_draft(drafts, key, number), path, {key: self._files[key]})
        except InputError as error:
            return Failure(str(error), is_bad_input=True)
        return None

    def _paths(self, key: str) -> list[Path]:
        """Named after the source. Files of one name in several folders get a mark to tell them apart."""
        file, worms = self._files[key], len(self._journal.measured[key])
        stem = _stem(file)
        if self._uses[stem.casefold()] > 1:
            mark = hashlib.sha256(os.fsencode(file.resolve())).hexdigest()[:6]
            stem = f"{stem}_{file.resolve().parent.name[:40]}_{mark}"
        names = [stem] if worms == 1 else [f"{stem}_worm{number + 1}" for number in range(worms)]
        return [self.path / f"{name}.csv" for name in names]


def _stem(file: Path) -> str:
    return re.sub(r"(\.h5|\.wcon|\.json|\.zip)+$", "", file.name, flags=re.I)
