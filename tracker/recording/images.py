"""Turns images into checked bytes and back, without loss."""

import struct
import zlib
from typing import NamedTuple

import numpy as np

from drivers.camera import Image
from tracker.recording.schema import ImageEntry

_IDENTITY = struct.Struct("<qiiBB")


class StoredImage(NamedTuple):
    data: bytes | memoryview
    data_crc32: int
    height_px: int
    width_px: int
    bytes_per_px: int
    compressed: bool

    def entry(self, frame: int, offset_bytes: int) -> ImageEntry:
        form = self.height_px, self.width_px, self.bytes_per_px, self.compressed
        return ImageEntry(offset_bytes, len(self.data), *form, _checksum(self.data_crc32, frame, form))


def encode(image: Image | None, compress: bool) -> StoredImage:
    if image is None or not image.size:
        return StoredImage(b"", 0, 0, 0, 0, False)
    pixels = np.ascontiguousarray(image, f"<u{image.itemsize}")
    data: bytes | memoryview = pixels.data.cast("B")
    if compress:
        data = min(data, _compress(pixels), key=len)
    height_px, width_px = pixels.shape
    return StoredImage(data, zlib.crc32(data), height_px, width_px, image.itemsize, len(data) < image.nbytes)


def decode(data: bytes, entry: ImageEntry, frame: int) -> Image | None:
    """The image, or ValueError unless these are the very bytes stored for that frame."""
    form = entry.height_px, entry.width_px, entry.bytes_per_px, entry.compressed
    if _checksum(zlib.crc32(data), frame, form) != entry.crc32:
        raise ValueError(f"the image of frame {frame} fails its checksum")
    if not data:
        return None
    dtype, shape = f"<u{entry.bytes_per_px}", (entry.height_px, entry.width_px)
    if not entry.compressed:
        return np.frombuffer(data, dtype).reshape(shape).copy()
    from imagecodecs import deflate_decode  # twice as fast as zlib; opening a recording need not load it

    unpacked = deflate_decode(data, out=entry.bytes_per_px * entry.height_px * entry.width_px)
    planes = np.frombuffer(unpacked, np.uint8).reshape(entry.bytes_per_px, *shape)
    differences = planes[0] if len(planes) == 1 else planes[0] | planes[1].astype(dtype) << 8
    return _summed_down(differences.astype(dtype))


def _summed_down(rows: Image) -> Image:
    """As cumsum along axis 0, which is many times slower. The rows are written over."""
    spare, reach = np.empty_like(rows), 1
    while reach < len(rows):
        spare[:reach] = rows[:reach]
        np.add(rows[reach:], rows[:-reach], out=spare[reach:])
        rows, spare, reach = spare, rows, 2 * reach
    return rows


def _compress(pixels: Image) -> bytes:
    differences = pixels.copy()
    differences[1:] -= pixels[:-1]
    planes = differences.view(np.uint8).reshape(-1, pixels.itemsize).T
    # Camera noise has no repeats to find, so searching for them only costs time.
    packer = zlib.compressobj(1, memLevel=9, strategy=zlib.Z_HUFFMAN_ONLY)
    return packer.compress(planes.tobytes()) + packer.flush()


def _checksum(data_crc32: int, frame: int, form: tuple[int, int, int, int]) -> int:
    """Covers the frame and the form too, so that a damaged index cannot pass off other pixels."""
    return zlib.crc32(_IDENTITY.pack(frame, *form), data_crc32)
