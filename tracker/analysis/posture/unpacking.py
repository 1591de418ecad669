"""Unpacks crops faster than zlib or libdeflate do. It is still a quarter of the time of posture.

A crop's zlib stream (RFC 1951) holds only literals, so several can be read with each look-up in a table.
"""

import numpy as np
from numpy.typing import NDArray

from drivers.camera import Image
from tracker.analysis.compiling import compiled, inner
from tracker.finding.found import Bytes
from tracker.recording import images

Table = NDArray[np.uint32]

TABLE_BITS, LONGEST_CODE = 12, 15
LOOKUPS = 4  # from one read of 57 bits or more
END = 256  # the symbol that ends a block
OWN_CODES = 2  # the kind of block that brings its own
LENGTH_ORDER = (16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15)
MARGIN_BYTES = 1024  # after the data: more than a block's header, which is read unchecked


def unpack(data: bytes | memoryview, planes: Bytes) -> Image:
    """As images.unpack, which takes what this cannot: a tiny crop, for one, has no codes of its own."""
    padded = np.frombuffer(bytearray().join((data, bytes(MARGIN_BYTES))), np.uint8)
    if not _inflate(padded, planes.reshape(-1)):
        return images.unpack(data, planes)
    if len(planes) > 1:
        return images.summed_down(planes)
    _sum_down(planes[0])
    return np.asarray(planes[0])


@compiled
def _sum_down(rows: Bytes) -> None:
    for y in range(1, len(rows)):
        row, above = rows[y], rows[y - 1]
        for x in range(len(row)):
            row[x] += above[x]


@compiled
def _inflate(data: Bytes, out: Bytes) -> bool:
    """Whether the stream was all blocks of literals with their own codes, and filled the output."""
    lengths, symbols, counts = np.zeros(512, np.uint32), np.zeros(512, np.uint32), np.zeros(16, np.uint32)
    tables = np.zeros(2 << TABLE_BITS, np.uint32)
    table = tables[1 << TABLE_BITS :]
    at, last_bit, done, is_last = int(np.int64(16)), 8 * (len(data) - MARGIN_BYTES), 0, False
    while not is_last:
        header = _bits(data, at)
        if at > last_bit or header >> 1 & 3 != OWN_CODES:
            return False
        is_last = header & 1 == 1
        at = _read_codes(data, at, lengths, symbols, counts)
        _fill_tables(symbols, counts, tables)
        while at <= last_bit:
            bits, entry = _bits(data, at), 0
            if done + 3 * LOOKUPS + 1 < len(out):
                for _ in range(LOOKUPS):
                    entry = table[np.uint64(bits & (1 << TABLE_BITS) - 1)]
                    for byte in range(4):  # one more than is needed, which makes a single store
                        out[np.uint64(done) + np.uint64(byte)] = entry >> 8 >> 8 * byte
                    bits, at, done = bits >> (entry & 63), at + (entry & 63), done + (entry >> 6 & 3)
            if not entry:  # a long code, the end of the block, or nearly that of the output
                symbol, length = _next_symbol(_bits(data, at), symbols, counts)
                at += length
                if symbol == END:
                    break
                if symbol > END or done == len(out):
                    return False
                out[done], done = symbol, done + 1
    return done == len(out) and at <= last_bit


@inner
def _bits(data: Bytes, at: int) -> int:
    word, first = 0, np.uint64(at >> 3)
    for byte in range(8):
        word |= int(np.int64(data[first + np.uint64(byte)])) << 8 * byte
    return word >> (at & 7)


@inner
def _read_codes(data: Bytes, at: int, lengths: Table, symbols: Table, counts: Table) -> int:
    """A block's header gives the length of each symbol's code, and those are themselves coded."""
    header = _bits(data, at)
    literals, distances, given = (header >> 3 & 31) + 257, (header >> 8 & 31) + 1, (header >> 13 & 15) + 4
    at += 17
    for index in range(len(LENGTH_ORDER)):
        lengths[LENGTH_ORDER[index]] = _bits(data, at + 3 * index) & 7 if index < given else 0
    at += 3 * given
    _sort_codes(lengths[: len(LENGTH_ORDER)], symbols, counts)
    done = 0
    while done < literals + distances:
        symbol, length = _next_symbol(_bits(data, at), symbols, counts)
        at += length
        value, extra_bits, least = symbol & 15, 0, 1
        if symbol > 15:
            value = int(lengths[done - 1]) if symbol == 16 else 0
            extra_bits, least = (2, 3) if symbol == 16 else (3, 3) if symbol == 17 else (7, 11)
        for _ in range(least + (_bits(data, at) & (1 << extra_bits) - 1)):
            lengths[done], done = value, done + 1
        at += extra_bits
    _sort_codes(lengths[:literals], symbols, counts)
    return at


@inner
def _sort_codes(lengths: Table, symbols: Table, counts: Table) -> None:
    """The symbols in the order of their codes, and how many codes have each length."""
    done = 0
    for length in range(1, LONGEST_CODE + 1):
        first = done
        for symbol in range(len(lengths)):
            symbols[np.uint64(done)] = symbol
            done += lengths[symbol] == length
        counts[length] = done - first


@inner
def _next_symbol(bits: int, symbols: Table, counts: Table) -> tuple[int, int]:
    """And the length of its code. It is past END if no code fits."""
    code = passed = 0
    for length in range(1, LONGEST_CODE + 1):
        code = 2 * code + (bits >> length - 1 & 1)
        if code < counts[length]:
            return int(np.int64(symbols[passed + code])), length
        code, passed = code - counts[length], passed + counts[length]
    return END + 1, 1


@inner
def _fill_tables(symbols: Table, counts: Table, tables: Table) -> None:
    """For each run of bits: up to three literals, their number (2 bits) and their length (6 bits).

    The table for runs of n bits starts at 2ⁿ. An entry is one code and the entry for the bits after it.
    """
    shortest = 1
    while shortest < TABLE_BITS and not counts[shortest]:
        shortest += 1
    for width in range(1, TABLE_BITS + 1):
        if TABLE_BITS - shortest < width < TABLE_BITS:  # no code leaves so many
            continue
        start = 1 << width
        for bits in range(start):
            tables[np.uint64(start + bits)] = 0
        backwards = done = 0  # a code comes with its highest bit first
        for length in range(1, width + 1):
            rests = start >> length
            for _ in range(counts[length]):
                for bits in range(rests if symbols[done] < END else 0):
                    rest = int(np.int64(tables[np.uint64(rests + bits)]))
                    rest = rest if rest >> 6 & 3 < 3 else 0
                    entry = (rest >> 8 << 16) + (symbols[done] << 8) + (rest & 255) + 64 + length
                    tables[np.uint64(start + backwards + (bits << length))] = entry
                bit = 1 << length - 1
                while backwards & bit:
                    backwards, bit = backwards ^ bit, bit >> 1
                backwards, done = backwards | bit, done + 1
