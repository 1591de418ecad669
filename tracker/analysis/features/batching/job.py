"""The measuring of one file, in whichever process or computer it runs."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from drivers.errors import InputError, WormtrackError
from tracker.analysis.features.series import series_of
from tracker.analysis.features.table import measure_track
from tracker.analysis.features.worms import Options, worms_in
from tracker.analysis.sources import is_other_hdf5
from tracker.analysis.tables.columns import QUALITY_PREFIX
from tracker.recording.errors import not_a_recording

type Row = dict[str, Any]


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
            quality_columns = {QUALITY_PREFIX + name: value for name, value in quality.items()}
            rows.append(track.details | quality_columns | measure_track(track, options.eigenworms))
            if drafts:
                from tracker.analysis.features.batching.series_files import write_draft  # and pandas

                write_draft(series_of(track, options.eigenworms), drafts, key, number)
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
