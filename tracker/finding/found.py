"""What the finder reports about one frame."""

from dataclasses import dataclass
from typing import NamedTuple


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int


@dataclass(frozen=True, slots=True)
class Found:
    box: Box  # the crop, inside the frame
    centroid_px: tuple[float, float]  # x, y; the middle of the top-left pixel is 0, 0
    area_px: float
    touches_edge: bool
    touches_other: bool = False  # another animal
