"""Choosing a pixel format, and turning its frames grey."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import cv2

from drivers.camera import Image

# Best first. OpenCV's two-letter Bayer names differ from GenICam's; its four-letter ones do not.
_CONVERSIONS = {
    "Mono": None,
    "BayerRG": cv2.COLOR_BayerRGGB2GRAY,
    "BayerBG": cv2.COLOR_BayerBGGR2GRAY,
    "BayerGR": cv2.COLOR_BayerGRBG2GRAY,
    "BayerGB": cv2.COLOR_BayerGBRG2GRAY,
    "RGB": cv2.COLOR_RGB2GRAY,
    "BGR": cv2.COLOR_BGR2GRAY,
    "RGBA": cv2.COLOR_RGBA2GRAY,
    "BGRA": cv2.COLOR_BGRA2GRAY,
}
_ONE_CHANNEL = re.compile(r"(Mono|Bayer(?:RG|BG|GR|GB))(8|10|12|14|16)(p|Packed)?")
_COLOUR = re.compile(r"((?:RGB|BGR)A?)8(PACKED)?")  # here "Packed" means interleaved


@dataclass(frozen=True)
class PixelFormat:
    name: str
    layout: str
    bit_depth: int
    bit_packed: bool = False

    @classmethod
    def parse(cls, name: str) -> PixelFormat | None:
        if match := _ONE_CHANNEL.fullmatch(name):
            return cls(name, match[1], int(match[2]), bool(match[3]))
        if match := _COLOUR.fullmatch(name.upper()):
            return cls(name, match[1], 8)
        return None

    def to_grey(self, pixels: Image) -> Image:
        conversion = _CONVERSIONS[self.layout]
        return pixels if conversion is None else cv2.cvtColor(pixels, conversion)


def usable_formats(names: Iterable[str]) -> list[PixelFormat]:
    """Shallowest first, and the best first within each depth."""
    layouts = list(_CONVERSIONS)
    formats = filter(None, map(PixelFormat.parse, names))
    return sorted(formats, key=lambda f: (f.bit_depth, layouts.index(f.layout), f.bit_packed))
