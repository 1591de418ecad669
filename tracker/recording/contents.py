"""What the log's records mean: frames, events and the rest to records, and records to tables."""

import json
import struct
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from tracker.recording.errors import not_a_recording
from tracker.recording.images import StoredImage
from tracker.recording.log import Batch, Kind, Tip, scan
from tracker.recording.schema import (
    FRAME_COLUMNS,
    FULL_FRAME_COLUMNS,
    IMAGE_COLUMNS,
    POSITIONS_WITHDRAWN,
    Column,
    Ending,
    Event,
    FrameRow,
    Outcome,
)

MAX_EVENT_TEXT_BYTES = 2000

_STRUCT_CODES = {"u1": "B", "<i4": "i", "<u4": "I", "<i8": "q", "<f8": "d"}


def _packer(columns: Iterable[Column]) -> struct.Struct:
    return struct.Struct("<" + "".join(_STRUCT_CODES[column.dtype] for column in columns))


# "?" takes NumPy's booleans, which "B" refuses.
_ROW = struct.Struct(_packer(FRAME_COLUMNS).format.replace("B", "?"))
_IMAGE = _packer(IMAGE_COLUMNS)
_FULL_FRAME = _packer(FULL_FRAME_COLUMNS)

TABLE_BYTES_PER_FRAME = _ROW.size + _IMAGE.size + _FULL_FRAME.size


def add_header(batch: Batch, metadata: dict[str, Any]) -> None:
    batch.add(Kind.HEADER, json.dumps({"metadata": metadata, "columns": FRAME_COLUMNS}).encode())


def add_frame(batch: Batch, frame: int, row: FrameRow, crop: StoredImage) -> None:
    entry = crop.entry(frame, batch.pixels_offset(_ROW.size + _IMAGE.size))
    batch.add(Kind.FRAME, _ROW.pack(*row) + _IMAGE.pack(*entry), crop.data, crop.data_crc32)


def add_full_frame(batch: Batch, frame: int, image: StoredImage) -> None:
    entry = image.entry(frame, batch.pixels_offset(_FULL_FRAME.size))
    batch.add(Kind.FULL_FRAME, _FULL_FRAME.pack(frame, *entry), image.data, image.data_crc32)


def add_event(batch: Batch, event: Event) -> None:
    fields = float(event.time_s), _storable(event.kind), _storable(event.message), bool(event.is_fault)
    batch.add(Kind.EVENT, json.dumps(fields).encode())


def add_end(batch: Batch, outcome: Outcome) -> None:
    fields = outcome.ending, int(outcome.dropped), int(outcome.camera_frames_lost)
    batch.add(Kind.END, json.dumps(fields).encode())


def _storable(text: str) -> str:
    utf8 = text.replace("\0", " ").encode(errors="backslashreplace")
    return utf8[:MAX_EVENT_TEXT_BYTES].decode(errors="ignore")


@dataclass(frozen=True)
class LogContents:
    metadata: dict[str, Any]
    frame_columns: list[Column]  # as the file's own header lists them
    frames: dict[str, NDArray[Any]]
    crops: dict[str, NDArray[Any]]
    full_frames: dict[str, NDArray[Any]]
    events: tuple[Event, ...]
    outcome: Outcome
    before_end: Tip  # past the last record but the closing one
    size_bytes: int


def read_log(file: BinaryIO, path: Path) -> LogContents:
    records = scan(file, path)
    last = next(records, None)
    if last is None:
        raise not_a_recording(path)
    header = json.loads(last.body)
    columns = [Column(*column) for column in header["columns"]]
    rows, crops, full_frames = bytearray(), bytearray(), bytearray()
    events = []
    before_end = last.tip
    for last in records:
        if last.kind == Kind.END:
            break
        before_end = last.tip
        if last.kind == Kind.FRAME:
            rows += last.body[: -_IMAGE.size]
            crops += last.body[-_IMAGE.size :]
        elif last.kind == Kind.FULL_FRAME:
            full_frames += last.body
        elif last.kind == Kind.EVENT:
            events.append(Event(*json.loads(last.body)))

    frames = _table(rows, columns)
    for event in events:
        if event.kind == POSITIONS_WITHDRAWN:
            is_void = frames["time_s"] >= event.time_s
            frames["x_um"][is_void] = frames["y_um"][is_void] = np.nan
    if last.kind == Kind.END:
        ending, dropped, lost = json.loads(last.body)
    else:
        ending = Ending.INTERRUPTED
        dropped, lost = frames["dropped_before"].sum(), frames["camera_lost_before"].sum()
    return LogContents(
        metadata=header["metadata"],
        frame_columns=columns,
        frames=frames,
        crops=_table(crops, IMAGE_COLUMNS),
        full_frames=_table(full_frames, FULL_FRAME_COLUMNS),
        events=tuple(events),
        outcome=Outcome(Ending(ending), int(dropped), int(lost)),
        before_end=before_end,
        size_bytes=last.tip.offset_bytes,
    )


def _table(packed: bytearray, columns: Iterable[Column]) -> dict[str, NDArray[Any]]:
    fields = [(column.name, column.dtype) for column in columns]
    rows = np.frombuffer(packed, fields)
    return {name: rows[name] for name, _ in fields}
