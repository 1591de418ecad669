"""Finds the files that would count one worm twice."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from drivers.errors import InputError
from tracker.analysis.features.batching.job import Row
from tracker.analysis.features.worms import is_wcon
from tracker.analysis.formats.wcon.parts import files_of
from tracker.recording.reader import open_recording


def whole_sources(files: list[Path]) -> dict[Path, list[Path]]:
    """One file for each experiment, with all its parts: any part of a split WCON file brings the rest."""
    parts_by_file: dict[Path, list[Path]] = {}
    owners: dict[Path, Path] = {}
    for file in files:
        if file.resolve() not in owners:
            parts = files_of(file) if is_wcon(file) else [file]
            for part in parts:
                if (owner := owners.get(part.resolve())) and set(parts_by_file.get(owner, ())) <= set(parts):
                    parts_by_file.pop(owner, None)  # which had no link onward to this one
            parts_by_file[file] = parts
            owners |= dict.fromkeys(map(Path.resolve, parts), file)
    return parts_by_file


def exports_among(rows_by_file: dict[Path, list[Row]], rejected: Iterable[Path]) -> dict[Path, Path]:
    """The recording that each WCON file was made from. Their start is the same to the millisecond."""
    starts = {file: rows[0].get("start_time") for file, rows in rows_by_file.items() if len(rows) == 1}
    for file in rejected:
        with suppress(InputError), open_recording(file) as recording:
            starts[file] = recording.metadata.get("start_time")
    recordings = {start: file for file, start in starts.items() if start and not is_wcon(file)}
    return {
        file: recordings[start] for file, start in starts.items() if is_wcon(file) and start in recordings
    }
