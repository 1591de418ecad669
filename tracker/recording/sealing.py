"""Makes a log into an HDF5 file where it lies, without rewriting a byte of it."""

import io
import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from drivers.errors import DiskError
from tracker.recording.contents import LogContents, read_log
from tracker.recording.disk import Disk
from tracker.recording.log import LOG_START
from tracker.recording.schema import (
    EVENT_COLUMNS,
    FORMAT_NAME,
    FORMAT_VERSION,
    FULL_FRAME_COLUMNS,
    IMAGE_COLUMNS,
    LOG_COLUMN,
    Column,
)

HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"


def is_sealed(file: io.BufferedReader) -> bool:
    file.seek(0)
    return file.read(len(HDF5_SIGNATURE)) == HDF5_SIGNATURE


def seal(file: io.FileIO, path: Path, log_bytes: int, disk: Disk) -> None:
    with open(file.fileno(), "rb", closefd=False) as reader:
        contents = read_log(reader, path)
    if contents.size_bytes != log_bytes:
        raise DiskError(f"{path} does not read back as it was written. Check the disk, or use another.")
    around = _Surroundings(log_bytes)
    _write_hdf5(around, contents)
    disk.write(file, LOG_START + log_bytes, around.tail.getvalue())
    disk.write(file, len(HDF5_SIGNATURE), bytes(around.head[len(HDF5_SIGNATURE) :]))
    disk.sync(file)
    # Last and alone: a file with the signature is whole.
    disk.write(file, 0, HDF5_SIGNATURE)
    disk.sync(file)


class _Surroundings:
    """A file for HDF5 to write, of which only the parts before and after the log exist, in memory.

    HDF5 can crash on a full disk, so it never gets the real one.
    """

    def __init__(self, log_bytes: int) -> None:
        self.head = bytearray(LOG_START)
        self.tail = io.BytesIO()
        self._tail_start = LOG_START + log_bytes
        self._position = 0
        self._size = 0

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (self._size if whence == os.SEEK_END else 0)
        return self._position

    def tell(self) -> int:
        return self._position

    def read(self, size: int) -> bytes:
        if self._position < LOG_START:
            return bytes(self.head[self._position : self._position + size])
        self.tail.seek(self._position - self._tail_start)
        return self.tail.read(size)

    def write(self, data: memoryview) -> None:
        end = self._position + len(data)
        if end <= LOG_START:
            self.head[self._position : end] = data
        else:
            self.tail.seek(self._position - self._tail_start)  # refuses a place inside the log
            self.tail.write(data)
        self._size = max(self._size, end)

    def truncate(self, size: int) -> None:
        self._size = size
        missing = size - self._tail_start - self.tail.seek(0, os.SEEK_END)
        self.tail.write(bytes(max(missing, 0)))

    def flush(self) -> None:
        pass


def _write_hdf5(target: _Surroundings, contents: LogContents) -> None:
    # The 1.8 format is the oldest with checksums on its own structures. Aligning whatever is as large
    # as the log puts the first such thing, the log's dataset, at LOG_START.
    alignment = {"alignment_threshold": contents.size_bytes, "alignment_interval": LOG_START}
    with h5py.File(target, "w", libver=("v108", "v108"), **alignment) as root:
        early = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
        early.set_alloc_time(h5py.h5d.ALLOC_TIME_EARLY)
        log = root.create_dataset("log", (contents.size_bytes,), "u1", dcpl=early, fill_time="never")
        if log.id.get_offset() != LOG_START:
            raise RuntimeError(f"HDF5 put the log at {log.id.get_offset()}, not at {LOG_START}.")
        _describe(log, LOG_COLUMN)

        root.attrs["format"] = _text(FORMAT_NAME)
        root.attrs["format_version"] = FORMAT_VERSION
        root.attrs["metadata"] = _text(json.dumps(contents.metadata))
        root.attrs["ending"] = _text(contents.outcome.ending)
        root.attrs["dropped"] = contents.outcome.dropped
        root.attrs["camera_frames_lost"] = contents.outcome.camera_frames_lost

        _write_table(root, "frames", contents.frame_columns, contents.frames)
        _write_table(root, "crops", IMAGE_COLUMNS, contents.crops)
        _write_table(root, "full_frames", FULL_FRAME_COLUMNS, contents.full_frames)
        events = {
            column.name: _event_column(column, [getattr(event, column.name) for event in contents.events])
            for column in EVENT_COLUMNS
        }
        _write_table(root, "events", EVENT_COLUMNS, events)


def _write_table(root: h5py.File, name: str, columns: Iterable[Column], table: Mapping[str, Any]) -> None:
    group = root.create_group(name)
    for column in columns:
        _describe(group.create_dataset(column.name, data=table[column.name]), column)


def _describe(dataset: h5py.Dataset, column: Column) -> None:
    dataset.attrs["units"] = column.units
    dataset.attrs["description"] = column.description


def _event_column(column: Column, values: list[Any]) -> NDArray[Any]:
    return _text(values) if column.dtype == "S" else np.array(values, column.dtype)


def _text(text: str | list[str]) -> NDArray[Any]:
    """Fixed-length text, for all that our reader needs: HDF5 can hang on damaged variable-length text."""
    utf8 = np.array(text.encode() if isinstance(text, str) else [line.encode() for line in text], "S")
    return utf8.view(h5py.string_dtype(length=utf8.itemsize))  # type: ignore[no-any-return]
