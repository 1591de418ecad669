"""Turns images into checked bytes and back, without loss."""

import struct
from typing import NamedTuple

import numpy as np
from isal import isal_zlib as zlib  # zlib's format, at two to three times its speed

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


def decode(data: bytes | memoryview, entry: ImageEntry, frame: int) -> Image | None:
    """The image, or ValueError unless these are the very bytes stored for that frame."""
    form = entry.height_px, entry.width_px, entry.bytes_per_px, entry.compressed
    if _checksum(zlib.crc32(data), frame, form) != entry.crc32:
        raise ValueError(f"the image of frame {frame} fails its checksum")
    if not data:
        return None
    shape = entry.height_px, entry.width_px
    if not entry.compressed:
        return np.frombuffer(data, f"<u{entry.bytes_per_px}").reshape(shape).copy()
    planes = zlib.decompress(data, bufsize=entry.bytes_per_px * entry.height_px * entry.width_px)
    low, *high = np.frombuffer(planes, np.uint8).reshape(entry.bytes_per_px, *shape)
    return _summed_down(low | high[0].astype("<u2") << 8 if high else low.copy())


def _compress(pixels: Image) -> bytes:
    differences = pixels.copy()
    differences[1:] -= pixels[:-1]
    planes = differences.view(np.uint8).reshape(-1, pixels.itemsize).T
    # Camera noise has no repeats to find, so the smallest window does best. Each plane gets its own codes.
    packer = zlib.compressobj(1, wbits=9)
    blocks = [packer.compress(plane.tobytes()) + packer.flush(zlib.Z_SYNC_FLUSH) for plane in planes]
    return b"".join([*blocks, packer.flush()])


def _summed_down(rows: Image) -> Image:
    """As cumsum, which is far slower. It writes over the rows."""
    spare, reach = np.empty_like(rows), 1
    while reach < len(rows):
        spare[:reach] = rows[:reach]
        np.add(rows[reach:], rows[:-reach], out=spare[reach:])
        rows, spare, reach = spare, rows, 2 * reach
    return rows


def _checksum(data_crc32: int, frame: int, form: tuple[int, int, int, int]) -> int:
    """Covers the frame and the form too, so that a damaged index cannot pass off other pixels."""
    return zlib.crc32(_IDENTITY.pack(frame, *form), data_crc32)
