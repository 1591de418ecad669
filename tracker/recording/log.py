"""The append-only log inside every recording: a chain of checksummed records.

A record is a checksum, a prefix, a small body, and perhaps pixels. Offsets count from the log's start.
"""

import os
import struct
import zlib
from collections import deque
from collections.abc import Iterator
from enum import IntEnum
from pathlib import Path
from typing import BinaryIO, NamedTuple

from tracker.recording.errors import check_version, not_a_recording
from tracker.recording.schema import FORMAT_VERSION

LOG_START = 4096  # a whole disk block, so that rewriting what lies before the log cannot tear it
MAGIC = b"wormtrack log\r\n\0"
PREAMBLE = struct.Struct("<16sI8s")  # magic, format version, random salt
MAX_BODY_BYTES = 1 << 24

_CHECKSUM = struct.Struct("<I")
_PREFIX = struct.Struct("<BIQIQ")  # kind, size of body, size of pixels, their CRC-32, log synced up to
RECORD_BYTES = _CHECKSUM.size + _PREFIX.size

# Not an HDF5 signature, so that no HDF5 tool opens the file for writing and cuts it short.
UNFINISHED_HEAD = (
    b"This is an unfinished wormtrack recording: it was interrupted, or is still being written.\n"
    b"Every wormtrack command reads it as it is. Try: wormtrack info FILE\n"
    b"To get a plain HDF5 copy: wormtrack repair FILE --out NEW.h5\n"
).ljust(LOG_START, b"\0")


class Kind(IntEnum):
    HEADER = 1
    FRAME = 2
    FULL_FRAME = 3
    EVENT = 4
    END = 5


class Tip(NamedTuple):
    """The end of a log. Each checksum continues the last, so a stale or misplaced record cannot pass."""

    offset_bytes: int
    checksum: int


class Record(NamedTuple):
    kind: int
    body: bytes
    pixels_bytes: int
    pixels_crc32: int
    synced_bytes: int
    tip: Tip  # just past this record


def new_preamble() -> bytes:
    return PREAMBLE.pack(MAGIC, FORMAT_VERSION, os.urandom(8))


def first_tip(preamble: bytes) -> Tip:
    return Tip(len(preamble), zlib.crc32(preamble))


class Batch:
    """Records to be appended in one write."""

    def __init__(self, tip: Tip, synced_bytes: int = 0) -> None:
        self.tip = tip
        self._synced_bytes = synced_bytes
        self._parts: list[bytes | memoryview] = []

    def pixels_offset(self, body_bytes: int) -> int:
        """Where the pixels of the next record will lie."""
        return self.tip.offset_bytes + RECORD_BYTES + body_bytes

    def add(self, kind: Kind, body: bytes, pixels: bytes | memoryview = b"", pixels_crc32: int = 0) -> None:
        if len(body) > MAX_BODY_BYTES:
            raise ValueError(f"A {kind.name.lower()} of {len(body)} bytes is too long for a recording.")
        checked = _PREFIX.pack(kind, len(body), len(pixels), pixels_crc32, self._synced_bytes) + body
        checksum = zlib.crc32(checked, self.tip.checksum)
        self._parts += _CHECKSUM.pack(checksum), checked, pixels
        self.tip = Tip(self.pixels_offset(len(body)) + len(pixels), checksum)

    def to_bytes(self) -> bytes:
        return b"".join(self._parts)


def read_at(file: BinaryIO, offset_bytes: int, size_bytes: int) -> bytes:
    file.seek(LOG_START + offset_bytes)
    return file.read(size_bytes)


def scan(file: BinaryIO, path: Path) -> Iterator[Record]:
    """The records, as far as they are whole.

    Only pixels that no later record knows to be synced are read, so a scan takes little time.
    """
    unsure: deque[Record] = deque()
    for record in _chain(file, path):
        while unsure and unsure[0].tip.offset_bytes <= record.synced_bytes:
            yield unsure.popleft()
        unsure.append(record)
    for record in unsure:
        pixels = read_at(file, record.tip.offset_bytes - record.pixels_bytes, record.pixels_bytes)
        if len(pixels) != record.pixels_bytes or zlib.crc32(pixels) != record.pixels_crc32:
            return
        yield record


def _chain(file: BinaryIO, path: Path) -> Iterator[Record]:
    preamble = read_at(file, 0, PREAMBLE.size)
    if len(preamble) < PREAMBLE.size or not preamble.startswith(MAGIC):
        raise not_a_recording(path)
    check_version(path, PREAMBLE.unpack(preamble)[1])
    # Fixed now, so that a scan ends even if the file grows faster than it is read.
    log_bytes = file.seek(0, os.SEEK_END) - LOG_START
    tip = first_tip(preamble)
    while len(start := read_at(file, tip.offset_bytes, RECORD_BYTES)) == RECORD_BYTES:
        prefix = start[_CHECKSUM.size :]
        kind, body_bytes, pixels_bytes, pixels_crc32, synced_bytes = _PREFIX.unpack(prefix)
        end = tip.offset_bytes + RECORD_BYTES + body_bytes + pixels_bytes
        if body_bytes > MAX_BODY_BYTES or end > log_bytes:
            return
        body = file.read(body_bytes)
        tip = Tip(end, zlib.crc32(prefix + body, tip.checksum))
        if tip.checksum != _CHECKSUM.unpack_from(start)[0]:
            return
        yield Record(kind, body, pixels_bytes, pixels_crc32, synced_bytes, tip)
        if kind == Kind.END:
            return
