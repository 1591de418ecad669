"""Loads the JSON of a WCON file, of the parts that it links to, or of all the files in a zip."""

import json
import mmap
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from natsort import natsorted

from drivers.errors import InputError
from tracker.recording.files import open_to_read

MAX_BYTES = 1_000_000_000  # of JSON, unzipped, in all parts together
MAX_LISTS = 30_000_000  # and objects, in one part: an empty one takes thirty times its text in memory
MAX_PARTS = 10_000

type Part = dict[str, Any]


class DefectError(Exception):
    """What is wrong with a WCON file, as a clause that can follow its name."""


def parts_of(path: Path) -> Iterator[tuple[str, Part]]:
    """Each part with its file's name, one at a time."""
    return _zipped_parts(path) if is_zip(path) else _linked_parts(path)


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip"


def files_of(path: Path) -> list[Path]:
    """Those that reading it would read. A faulty file stands alone: reading it will say what is wrong."""
    if is_zip(path):
        return [path]
    try:
        with open_to_read(path) as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
            has_links = text.find(b'"files"') >= 0  # far quicker than parsing it
        return [path.with_name(name) for name, _ in _linked_parts(path)] if has_links else [path]
    except DefectError, InputError, OSError, ValueError:
        return [path]


def _linked_parts(path: Path) -> Iterator[tuple[str, Part]]:
    names, size_bytes = [path.name], 0
    for name in names:  # which grows as links are found
        with open_to_read(path.with_name(name)) as file:
            size_bytes += path.with_name(name).stat().st_size
            _check_size(size_bytes, len(names))
            part = _parse(file.read(), name)
        for link in sorted(set(_links(part, name)).difference(names)):
            if PureWindowsPath(link).name != link:  # this class knows both kinds of slash, and drives
                raise DefectError(f"it links to {link!r}, which is outside its own folder")
            if not _is_beside(path, link):
                raise DefectError(f"its part {link!r} is missing from its folder")
            names.append(link)
        yield name, part


def _is_beside(path: Path, name: str) -> bool:
    try:
        return path.with_name(name).is_file()
    except OSError, ValueError:
        return False


def _zipped_parts(path: Path) -> Iterator[tuple[str, Part]]:
    try:
        with open_to_read(path) as file, zipfile.ZipFile(file) as archive:
            members = natsorted(filter(_is_wcon, archive.infolist()), key=lambda member: member.filename)
            if not members:
                raise DefectError("the zip holds no .wcon file")
            _check_size(sum(member.file_size for member in members), len(members))
            names = [PurePosixPath(member.filename).name for member in members]
            for name, member in zip(names, members, strict=True):
                if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise DefectError("the zip is not packed in the usual way (deflate), so unzip it first")
                with archive.open(member) as packed:
                    part = _parse(packed.read(member.file_size), name)  # a false size fails the checksum
                links = _links(part, name)
                if missing := set(links) - set(names):
                    raise DefectError(f"its part {min(missing)!r} is missing from the zip")
                if len(members) > 1 and not links:
                    raise DefectError("the zip holds several separate experiments, so unzip it first")
                yield name, part
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, ValueError) as error:
        raise DefectError(f"the zip is damaged or locked ({error})") from error


def _is_wcon(member: zipfile.ZipInfo) -> bool:
    name = PurePosixPath(member.filename).name
    return name.lower().endswith((".wcon", ".json")) and not name.startswith(".")


def _check_size(size_bytes: int, parts: int) -> None:
    if size_bytes > MAX_BYTES:
        raise DefectError(f"it holds more than {MAX_BYTES / 1e9:g} GB of text, which is the limit")
    if parts > MAX_PARTS:
        raise DefectError(f"it has more than {MAX_PARTS:,} parts")


def _parse(data: bytes, name: str) -> Part:
    if data.count(b"[") + data.count(b"{") > MAX_LISTS:
        raise DefectError(f"{name} has more than {MAX_LISTS:,} lists and objects, which is the limit")
    try:
        part = json.loads(data)
    except UnicodeDecodeError as error:
        raise DefectError(f"{name} is not text in UTF-8 (byte {error.start})") from error
    except ValueError as error:
        raise DefectError(f"{name} is not JSON, or is cut short ({error})") from error
    except RecursionError:
        raise DefectError(f"{name} nests lists or objects hundreds deep") from None
    if not isinstance(part, dict) or not isinstance(part.get("units"), dict) or "data" not in part:
        raise DefectError(f'{name} is not an object with "units" and "data"')
    return part


def _links(part: Part, name: str) -> list[str]:
    """A link replaces the `current` piece of this file's name, which is often the whole of it."""
    files = part.get("files")
    if not isinstance(files, dict):
        return []
    links = [link for key in ("prev", "next") for link in listed(files.get(key)) if link]
    current = files.get("current", files.get("this"))
    if links and not all(isinstance(text, str) and text for text in (current, *links)):
        raise DefectError('"files" must give "current", "prev" and "next" as names')
    if not links or str(current) not in name:
        return links
    before, _, after = name.rpartition(str(current))
    return [before + link + after for link in links]


def listed(value: Any) -> list[Any]:
    """WCON lets one value stand for a list of one."""
    return value if isinstance(value, list) else [] if value is None else [value]
