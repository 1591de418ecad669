"""Single images, and folders of them."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from natsort import natsorted, ns

from drivers.camera import Image
from drivers.cameras.footage.reel import Reel, check_size, to_grey, untimed
from drivers.cameras.footage.tiff import open_tiff
from drivers.errors import InputError

_KINDS = {
    **dict.fromkeys([".tif", ".tiff", ".btf", ".stk"], "TIFF"),
    **dict.fromkeys([".jpg", ".jpeg"], "JPEG"),
    **dict.fromkeys([".pgm", ".ppm"], "PNM"),
    ".png": "PNG",
    ".bmp": "BMP",
}
_JPEG_START, _JPEG_SCAN, _JPEG_END = b"\xff\xd8", b"\xff\xda", b"\xff\xd9"


def image_kind(path: Path) -> str | None:
    return _KINDS.get(path.suffix.lower())


def images_in(folder: Path) -> list[Path]:
    """In natural order, without hidden files or files of other kinds."""
    paths = [p for p in folder.iterdir() if image_kind(p) and not p.name.startswith(".") and not p.is_dir()]
    kinds = Counter(image_kind(path) for path in paths)
    if not kinds:
        raise InputError(f"{folder} holds no images ({', '.join(_KINDS)}). Give the folder that does.")
    if len(kinds) > 1:
        counts = " and ".join(f"{count} {kind}" for kind, count in kinds.most_common())
        raise InputError(f"{folder} holds {counts} images. Move out those that are not frames.")
    return natsorted(sorted(paths), key=lambda path: path.stem, alg=ns.IGNORECASE)


@contextmanager
def open_images(paths: list[Path]) -> Iterator[Reel]:
    yield Reel(untimed(map(_read, paths)), None, len(paths))


def _read(path: Path) -> Image:
    if not path.is_file():
        raise InputError(f"{path} is missing or not a plain file. Replace or remove it.")
    if image_kind(path) == "TIFF":
        with open_tiff(path) as reel:
            if reel.count != 1:
                raise InputError(f"{path} is a stack of {reel.count} frames. Give it alone, not its folder.")
            return next(reel.pictures)[0]
    unreadable = InputError(f"{path} is damaged, too large or not an image. Replace or remove it.")
    content = path.read_bytes()  # cv2.imread cannot open non-ASCII paths on Windows
    if _is_unfinished_jpeg(content):
        raise unreadable
    try:
        pixels = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_UNCHANGED)
    except cv2.error as error:
        raise unreadable from error
    if pixels is None:
        raise unreadable
    check_size(path, pixels.shape[1], pixels.shape[0])
    return to_grey(path, pixels[..., 2::-1] if pixels.ndim == 3 and pixels.shape[2] > 2 else pixels)


def _is_unfinished_jpeg(content: bytes) -> bool:
    """A copy that was broken off may end in zeros, which would decode as a picture."""
    is_blank_at_end = content.startswith(_JPEG_START) and content.endswith(b"\0")
    return is_blank_at_end and content.rfind(_JPEG_END) < content.rfind(_JPEG_SCAN)
