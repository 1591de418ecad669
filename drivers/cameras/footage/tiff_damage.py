"""Notices damage in a TIFF, which tifffile fills up with black and at most logs."""

import logging
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

import numpy as np
from tifffile import TiffFile, TiffPage

from drivers.errors import InputError

_ENCODING = ("bitspersample", "samplesperpixel", "photometric", "compression", "predictor")
_logged: ContextVar[list[logging.LogRecord] | None] = ContextVar("logged", default=None)


def _is_about_another_file(record: logging.LogRecord) -> bool:
    if (logged := _logged.get()) is not None:
        logged.append(record)
    return logged is None


logging.getLogger("tifffile").addFilter(_is_about_another_file)


@contextmanager
def reading(path: Path, *, heed_log: bool = True) -> Iterator[None]:
    """Turns what tifffile raises on this thread, or logs as an error, into an InputError."""
    logged: list[logging.LogRecord] = []
    try:
        with _logged.set(logged):
            yield
        if heed_log and any(record.levelno >= logging.ERROR for record in logged):
            raise ValueError("part of a frame is missing")
    except InputError:
        raise
    except Exception as error:  # tifffile and its codecs raise nearly any type for a bad file
        raise InputError(
            f"{path} is damaged, cut short or not a TIFF ({error}). Copy it again from its source."
        ) from error


def check_header(page: TiffPage, first: TiffPage) -> None:
    """A tag that is lost gives way to its default, and so to other pixels."""
    if any(getattr(page, name) != getattr(first, name) for name in _ENCODING):
        raise ValueError("its frames are not all stored in the same way")


def check_extent(page: TiffPage) -> None:
    starts, sizes = page.dataoffsets, page.databytecounts
    is_listed = len(starts) == len(sizes) == np.prod(page.chunked) and all(starts) and all(sizes)
    if not is_listed or max(np.add(starts, sizes)) > page.parent.filehandle.size:
        raise ValueError("part of a frame is missing")


def has_broken_chain(tiff: TiffFile) -> bool:
    """The last page of a whole file points to no other."""
    tiff.filehandle.seek(tiff.pages.next_page_offset or 0)
    return any(struct.unpack(tiff.tiff.offsetformat, tiff.filehandle.read(tiff.tiff.offsetsize)))
