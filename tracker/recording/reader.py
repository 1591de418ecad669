"""Reads a recording, finished or not. It takes no lock and writes nothing."""

import json
import operator
import threading
import weakref
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from io import BufferedReader
from itertools import groupby
from pathlib import Path
from typing import Any, Self

import h5py
import numpy as np
from numpy.typing import NDArray

from drivers.camera import Image
from tracker.recording import images, log
from tracker.recording.contents import read_log
from tracker.recording.errors import check_version, damaged, not_a_recording
from tracker.recording.files import open_to_read
from tracker.recording.notes import corrections_of
from tracker.recording.schema import (
    FLAG,
    FORMAT_NAME,
    FRAME_COLUMNS,
    Ending,
    Event,
    FrameRow,
    ImageEntry,
    Outcome,
)
from tracker.recording.sealing import is_sealed

type _Table = Mapping[str, Any]  # columns by name, as arrays or HDF5 datasets
_COLUMNS = {column.name: column for column in FRAME_COLUMNS}
_INDEX_ROWS, _READ_AHEAD_BYTES = 1024, 300_000  # what `crops` reads at once


@dataclass(frozen=True)
class Summary:
    path: Path
    frames: int
    found: int
    dropped: int
    camera_frames_lost: int
    complete: bool
    ending: Ending
    duration_s: float  # from the first frame to the last
    faults: tuple[Event, ...]
    touching_edge: int
    touching_other: int
    blurred: int
    maybe_other_animal: int
    unknown_position: int  # frames with no stage position, or with a worm that has no place on the plate


class _Unfinished:
    """A file that was never closed: its tables are rebuilt from the log."""

    def __init__(self, file: BufferedReader, path: Path) -> None:
        contents = read_log(file, path)
        self.metadata = contents.metadata
        self.outcome = contents.outcome._replace(ending=Ending.INTERRUPTED)
        self.frames: _Table = contents.frames
        self.crops: _Table = contents.crops
        self.full_frames: _Table = contents.full_frames
        self.events = contents.events
        self._file = file
        self._seeking = threading.Lock()

    def read(self, offset_bytes: int, size_bytes: int) -> bytes:
        with self._seeking:
            return log.read_at(self._file, offset_bytes, size_bytes)


class _Finished:
    """An HDF5 file, read only through HDF5, so that a repacked copy opens too."""

    def __init__(self, root: h5py.File, path: Path) -> None:
        attributes = root.attrs
        if "format_version" not in attributes or _text(attributes.get("format")) != FORMAT_NAME:
            raise not_a_recording(path)
        check_version(path, int(attributes["format_version"]))
        self.metadata: dict[str, Any] = json.loads(attributes["metadata"])
        ending = Ending(_text(attributes["ending"]))
        self.outcome = Outcome(ending, int(attributes["dropped"]), int(attributes["camera_frames_lost"]))
        self.frames: _Table = _Group(root["frames"])
        self.crops: _Table = _Group(root["crops"])
        self.full_frames: _Table = _Group(root["full_frames"])
        self._root = root
        self._log = root["log"]

    @property
    def events(self) -> tuple[Event, ...]:
        columns = (self._root["events"][name][:].tolist() for name in Event._fields)
        return tuple(
            Event(time_s, _text(kind), _text(message), bool(is_fault))
            for time_s, kind, message, is_fault in zip(*columns, strict=True)
        )

    def read(self, offset_bytes: int, size_bytes: int) -> memoryview:
        return memoryview(self._log[offset_bytes : offset_bytes + size_bytes])


class _Group(Mapping[str, Any]):
    """Opens each dataset when it is first needed, and once: opening costs far more than a read."""

    def __init__(self, group: h5py.Group) -> None:
        self._group = group
        self._datasets: dict[str, Any] = dict.fromkeys(group)

    def __getitem__(self, name: str) -> Any:
        if self._datasets[name] is None:
            self._datasets[name] = self._group[name]
        return self._datasets[name]

    def __contains__(self, name: object) -> bool:
        return name in self._datasets

    def __iter__(self) -> Iterator[str]:
        return iter(self._datasets)

    def __len__(self) -> int:
        return len(self._datasets)


class Recording:
    """The frames that a file held when it was opened. Open it again to see those added since."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._source: _Finished | _Unfinished
        with ExitStack() as opened, _reporting_damage(path):
            file = opened.enter_context(open_to_read(path))
            if is_sealed(file):
                # Through a Python file, HDF5 takes no lock and has no trouble with any path.
                self._source = _Finished(opened.enter_context(h5py.File(file, "r")), path)
            else:
                self._source = _Unfinished(file, path)
            self._length = len(self._source.frames["time_s"])
            self.metadata = self._source.metadata
            self.recorded_details: dict[str, str] = self.metadata.get("experiment", {})
            if corrections := corrections_of(path):
                self.metadata["experiment"] = self.recorded_details | corrections
            # HDF5 must let go of a Python file before the interpreter exits, even if nobody calls close().
            self._close = weakref.finalize(self, opened.pop_all().close)
        self.ending = self._source.outcome.ending
        self.is_footage = not self.metadata.get("rig", {}).get("camera")
        self.complete = self.ending in (Ending.FINISHED, Ending.STOPPED)

    def __len__(self) -> int:
        return self._length

    def crop(self, index: int) -> Image | None:
        """The worm's crop, or None where no worm was found."""
        frame = self._frame(index)
        return self._image(self._source.crops, frame, frame)

    def crops(self, indices: Iterable[int]) -> Iterator[Image | None]:
        """`crop` of each of these frames in turn, which is quicker when they lie close together."""
        for block, group in groupby(map(self._frame, indices), lambda frame: frame // _INDEX_ROWS):
            rows = slice(block * _INDEX_ROWS, (block + 1) * _INDEX_ROWS)
            with self._reading():
                index = np.column_stack([self._source.crops[name][rows] for name in ImageEntry._fields])
            held, start_bytes = memoryview(b""), 0
            for frame in group:
                entry = ImageEntry(*index[frame - rows.start].tolist())
                size_bytes = _bounded_size(entry)
                with self._reading():
                    if not 0 <= entry.offset_bytes - start_bytes <= len(held) - size_bytes:
                        start_bytes = entry.offset_bytes
                        held = memoryview(self._source.read(start_bytes, size_bytes + _READ_AHEAD_BYTES))
                    data = held[entry.offset_bytes - start_bytes :][:size_bytes]
                    image = images.decode(data, entry, frame)
                yield image

    @cached_property
    def full_frame_indices(self) -> tuple[int, ...]:
        with self._reading():
            return tuple(self._source.full_frames["frame"][:].tolist())

    def full_frame(self, index: int) -> Image | None:
        """The whole camera frame, or None where only the crop was kept."""
        frame = self._frame(index)
        if frame not in self.full_frame_indices:
            return None
        return self._image(self._source.full_frames, self.full_frame_indices.index(frame), frame)

    def row(self, index: int) -> FrameRow:
        frame = self._frame(index)
        return FrameRow(*(self._values(name, frame, frame + 1).item() for name in FrameRow._fields))

    def column(self, name: str) -> NDArray[Any]:
        """One field of FrameRow for every frame. Flags are boolean, so they can select rows."""
        if name not in _COLUMNS and name not in self._source.frames:
            raise KeyError(f"There is no column {name!r}. Choose from: {', '.join(_COLUMNS)}.")
        return self._values(name, 0, len(self))

    @cached_property
    def events(self) -> tuple[Event, ...]:
        with self._reading():
            return self._source.events

    def summary(self) -> Summary:
        time_s = self.column("time_s")
        is_unplaced = np.isnan(self.column("stage_x_um")) | (
            self.column("found") & np.isnan(self.column("x_um"))
        )
        return Summary(
            path=self.path,
            frames=len(self),
            found=self._count("found"),
            dropped=self._source.outcome.dropped,
            camera_frames_lost=self._source.outcome.camera_frames_lost,
            complete=self.complete,
            ending=self.ending,
            duration_s=float(time_s[-1] - time_s[0]) if len(self) else 0.0,
            faults=tuple(event for event in self.events if event.is_fault),
            touching_edge=self._count("touches_edge"),
            touching_other=self._count("touches_other"),
            blurred=self._count("blurred"),
            maybe_other_animal=self._count("maybe_other_animal"),
            unknown_position=int(is_unplaced.sum()),
        )

    def close(self) -> None:
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _frame(self, index: int) -> int:
        if not -len(self) <= index < len(self):
            raise IndexError(f"There is no frame {index}: {self.path} has {len(self)} frames.")
        return operator.index(index) % len(self)

    def _count(self, flag: str) -> int:
        return int(self.column(flag).sum())

    def _values(self, name: str, start: int, stop: int) -> NDArray[Any]:
        with self._reading():
            if name in self._source.frames:
                values = np.array(self._source.frames[name][start:stop]).reshape(stop - start)
            else:  # a column added after this file was made
                values = np.full(stop - start, FrameRow._field_defaults[name], _COLUMNS[name].dtype)
        return values.astype(bool) if name in _COLUMNS and _COLUMNS[name].units == FLAG else values

    def _image(self, table: _Table, index: int, frame: int) -> Image | None:
        with self._reading():
            entry = ImageEntry(*(int(table[name][index]) for name in ImageEntry._fields))
            return images.decode(self._source.read(entry.offset_bytes, _bounded_size(entry)), entry, frame)

    def _reading(self) -> AbstractContextManager[None]:
        if not self._close.alive:
            raise ValueError(f"{self.path} has been closed. Read it inside the `with` block.")
        return _reporting_damage(self.path)


def open_recording(path: str | Path) -> Recording:
    return Recording(Path(path))


def _bounded_size(entry: ImageEntry) -> int:
    """A damaged size must not make us read the whole log into memory."""
    return min(entry.size_bytes, entry.height_px * entry.width_px * entry.bytes_per_px)


@contextmanager
def _reporting_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, LookupError, ValueError, TypeError, RuntimeError, OverflowError) as error:
        # h5py reports damage as any of these.
        raise damaged(path, str(error)) from error


def _text(value: object) -> str:
    return value.decode() if isinstance(value, bytes) else str(value)
