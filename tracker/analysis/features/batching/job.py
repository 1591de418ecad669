"""The measuring of one file, in whichever process or computer it runs."""

import mmap
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from drivers.errors import InputError, WormtrackError
from tracker.analysis.features.cleaning.heads import traction_of
from tracker.analysis.features.series import series_of
from tracker.analysis.features.table import measure_track
from tracker.analysis.features.worms import Options, is_wcon, worms_in
from tracker.analysis.formats.wcon.parts import DefectError, parts_of
from tracker.analysis.sources import is_other_hdf5
from tracker.analysis.tables.columns import QUALITY_PREFIX
from tracker.recording.errors import not_a_recording

Row = dict[str, Any]


class Failure(NamedTuple):
    message: str
    is_bad_input: bool


@dataclass(frozen=True)
class Result:
    key: str
    rows: list[Row] = field(default_factory=list)
    failure: Failure | None = None
    is_foreign: bool = False  # a sound HDF5 file of some other kind


def measure_file(key: str, path: Path, options: Options, drafts: Path | None) -> Result:
    """With a folder for drafts, each worm's series is written there too."""
    try:
        rows = []
        for number, (track, quality) in enumerate(worms_in(path, options)):
            if "traction" not in quality:
                quality["traction"] = traction_of(track)
            quality_columns = {QUALITY_PREFIX + name: value for name, value in quality.items()}
            rows.append(track.details | quality_columns | measure_track(track, options.eigenworms))
            if drafts:
                from tracker.analysis.features.batching.series_file import write_series

                write_series(series_of(track, options.eigenworms), series_draft(drafts, key, number))
        return Result(key, rows)
    except (WormtrackError, OSError) as error:
        is_foreign = str(error) == str(not_a_recording(path)) and is_other_hdf5(path)
        return Result(key, failure=Failure(str(error), isinstance(error, InputError)), is_foreign=is_foreign)
    except MemoryError:
        return Result(key, failure=Failure(f"{path} does not fit in memory. Try with --jobs 1.", False))
    except Exception as error:
        return Result(
            key, failure=Failure(f"{error!r}. This is a fault in wormtrack: please report it.", False)
        )


def series_draft(drafts: Path, key: str, number: int) -> Path:
    return drafts / f"{key[:16]}-{number}.csv"


def whole_sources(files: list[Path]) -> dict[Path, list[Path]]:
    """One file for each experiment, with all its parts: any part of a split WCON file brings the rest."""
    parts_by_file: dict[Path, list[Path]] = {}
    owners: dict[Path, Path] = {}
    for file in files:
        if file.resolve() not in owners:
            parts = _parts(file)
            for part in parts:
                if (owner := owners.get(part.resolve())) and set(parts_by_file.get(owner, ())) <= set(parts):
                    parts_by_file.pop(owner, None)  # which had no link onward to this one
            parts_by_file[file] = parts
            owners |= dict.fromkeys(map(Path.resolve, parts), file)
    return parts_by_file


def _parts(file: Path) -> list[Path]:
    if not is_wcon(file) or file.suffix.lower() == ".zip" or not file.is_file():
        return [file]
    try:
        with file.open("rb") as opened, mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ) as text:
            has_links = text.find(b'"files"') >= 0  # far quicker than parsing it
        return [file.with_name(name) for name, _ in parts_of(file)] if has_links else [file]
    except (DefectError, InputError, OSError, ValueError):
        return [file]  # measuring it will say what is wrong
