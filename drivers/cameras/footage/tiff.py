"""TIFF images and stacks, through tifffile."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from tifffile import COMPRESSION, PHOTOMETRIC, TiffFile, TiffPage

from drivers.camera import Image
from drivers.cameras.footage.reel import Reel, check_size, to_grey, untimed
from drivers.cameras.footage.tiff_damage import check_extent, check_header, has_broken_chain, reading
from drivers.errors import InputError

_UNITS_S = {
    **dict.fromkeys(["s", "sec", "second", "seconds"], 1.0),
    **dict.fromkeys(["ms", "msec"], 1e-3),
    **dict.fromkeys(["us", "µs", "usec", "\\u00b5s"], 1e-6),
    **dict.fromkeys(["min", "minute", "minutes"], 60.0),
    **dict.fromkeys(["h", "hr", "hour", "hours"], 3600.0),
}


@contextmanager
def open_tiff(path: Path) -> Iterator[Reel]:
    with path.open("rb") as file:
        with reading(path, heed_log=False):  # a stack that ends early still gives its good frames
            # One file only: OME metadata may name others.
            tiff = TiffFile(file, _multifile=False)
            count = _frame_count(path, tiff)
            rate_hz = _rate_hz(tiff)
        with tiff:
            yield Reel(untimed(_images(path, tiff, count)), rate_hz, count)


def _frame_count(path: Path, tiff: TiffFile) -> int:
    first = tiff.pages.first
    if f'"shape": {list(first.shape)}' in first.description:
        # Appended frame by frame. tifffile would make a series of each, in quadratic time.
        tiff.is_shaped = False  # type: ignore[attr-defined]
    series = tiff.series[0]
    sizes = zip(series.axes, series.shape, strict=True)
    stacked = [(axis, size) for axis, size in sizes if axis not in "YXS" and size > 1]
    if len(stacked) > 1 or "C" in dict(stacked) or (tiff.is_ome and len(tiff.series) > 1):
        raise InputError(
            f"{path} holds several channels, slices or positions (axes {series.axes}, shape {series.shape}). "
            "Save one of them as a stack of its own."
        )
    count = math.prod(size for _, size in stacked)
    if not series.is_truncated:
        count = max(count, sum(1 for _ in _pages(tiff)))
    stated = int((tiff.imagej_metadata or {}).get("images", 0))
    if has_broken_chain(tiff) or count < stated:
        raise ValueError("its last pages are missing")
    return count


def _rate_hz(tiff: TiffFile) -> float | None:
    if tiff.ome_metadata:
        pixels = ElementTree.fromstring(tiff.ome_metadata).find(".//{*}Pixels")
        stated = {} if pixels is None else pixels.attrib
        interval, unit = stated.get("TimeIncrement", 0), stated.get("TimeIncrementUnit", "s")
    else:
        # ImageJ's "fps" is left alone: it is the speed of playback, not of acquisition.
        stated = tiff.imagej_metadata or {}
        interval, unit = stated.get("finterval", 0), stated.get("tunit", "s")
    interval_s = float(interval) * _UNITS_S.get(unit.lower(), 0)
    return 1 / interval_s if interval_s > 0 else None


def _pages(tiff: TiffFile) -> Iterator[TiffPage]:
    """Without the thumbnails."""
    first = None
    for index in range(len(tiff.pages)):
        if not (page := tiff.pages.get(index).aspage()).is_reduced:
            first = page if first is None else first
            check_header(page, first)
            yield page


def _images(path: Path, tiff: TiffFile, count: int) -> Iterator[Image]:
    unpack = _images_after_one_header if tiff.series[0].is_truncated else _images_with_own_headers
    images = unpack(path, tiff, count)
    while True:
        with reading(path):  # for each frame, since another thread may ask for the next
            image = next(images, None)
        if image is None:
            return
        yield image


def _images_with_own_headers(path: Path, tiff: TiffFile, count: int) -> Iterator[Image]:
    for page in _pages(tiff):
        check_size(path, page.imagewidth, page.imagelength)
        check_extent(page)
        yield _grey(path, page, page.asarray(maxworkers=1))
        count -= 1
    if count > 0:
        raise ValueError(f"its last {count} frames are missing, or in another file")


def _images_after_one_header(path: Path, tiff: TiffFile, count: int) -> Iterator[Image]:
    """How ImageJ stores a stack above 4 GB, and MetaMorph any."""
    header = tiff.pages.first
    check_size(path, header.imagewidth, header.imagelength)
    dtype = np.dtype(header.dtype).newbyteorder(tiff.byteorder)
    for index in range(count):
        pixels = tiff.filehandle.read_array(dtype, header.size, header.dataoffsets[0] + index * header.nbytes)
        yield _grey(path, header, pixels.reshape(header.shape))


def _grey(path: Path, header: TiffPage, pixels: Image) -> Image:
    grey_or_rgb = header.photometric <= PHOTOMETRIC.PALETTE or header.compression == COMPRESSION.JPEG
    if not grey_or_rgb or header.axes not in ("YX", "YXS", "SYX"):
        raise InputError(f"{path} holds neither grey nor RGB frames. Convert it to grey.")
    if header.axes == "SYX":
        pixels = np.moveaxis(pixels, 0, -1)
    if pixels.dtype == bool:
        pixels = pixels * np.uint8(255)
    # ImageJ's palette only tints measured values.
    if header.photometric == PHOTOMETRIC.PALETTE and not header.parent.is_imagej:
        pixels = (np.asarray(header.colormap).T >> 8).astype(np.uint8)[pixels]
    grey = to_grey(path, pixels)
    return np.invert(grey) if header.photometric == PHOTOMETRIC.MINISWHITE else grey
