"""Draws the frames of a video for talks: the worm held in the middle, over a caption."""

import math

import cv2
import numpy as np

from drivers.camera import Image
from tracker.analysis.formats.frames import as_bytes, background_of, levels_of
from tracker.analysis.track import Points

SIDE_PX, CAPTION_PX = 720, 64
LONGEST_BAR_PX = 180
FADE_SHARE = 0.035  # of the field; the crop's own margin is wider
SURROUND_FOLLOWS = 0.03  # in each frame; slowly, or it would flicker
_WHITE, _GREEN, _RED = (255, 255, 255), (34, 224, 122), (255, 70, 60)
_FONT = 28, 500  # size and weight
_FRACTION_BITS = 4


class Painter:
    """`field_px` is how many of the camera's pixels the picture spans."""

    def __init__(self, field_px: float, samples: list[Image], um_per_px: float | None, speed: float) -> None:
        self._zoom = SIDE_PX / field_px
        self._fade_px = FADE_SHARE * field_px
        self._levels = levels_of(samples)
        self._surround = background_of(as_bytes(samples[0], self._levels)) if samples else 0
        self._font = cv2.FontFace("sans")
        self._caption = np.zeros((CAPTION_PX, SIDE_PX, 3), np.uint8)
        self._write(self._caption, "real time" if speed == 1 else f"{speed:g}× speed", 0.38, 0.5, 42)
        per_px = (um_per_px or 1) / self._zoom
        decade = 10.0 ** math.floor(math.log10(LONGEST_BAR_PX * per_px))
        length = max(step * decade for step in (1, 2, 5) if step * decade <= LONGEST_BAR_PX * per_px)
        text = f"{length / 1000:g} mm" if length >= 1000 else f"{length:g} µm"
        left_px = SIDE_PX - 20 - round(length / per_px)
        self._caption[29:36, left_px:-20] = _WHITE
        self._write(self._caption, text if um_per_px else f"{length:g} px", (left_px - 12) / SIDE_PX, 1, 42)

    def worm(self, crop: Image, centroid_px: complex) -> Image:
        """The crop fades into a surround of its own grey, so that its changing size hardly shows."""
        grey = as_bytes(crop, self._levels)
        self._surround += (background_of(grey) - self._surround) * SURROUND_FOLLOWS
        down, across = (np.minimum(np.arange(side), np.arange(side)[::-1]) for side in grey.shape)
        weights = np.outer(
            *(np.minimum(inward / self._fade_px, 1).astype(np.float32) for inward in (down, across))
        )
        faded = np.rint(self._surround + (grey - np.float32(self._surround)) * weights).astype(np.uint8)
        if self._zoom < 0.7:  # or fine detail would shimmer
            faded = np.asarray(cv2.GaussianBlur(faded, (0, 0), 0.4 / self._zoom))
        shift_px = self._on_picture(np.zeros(1, complex), centroid_px)[0]
        placing = np.array([[self._zoom, 0, shift_px.real], [0, self._zoom, shift_px.imag]])
        picture = cv2.warpAffine(faded, placing, (SIDE_PX, SIDE_PX), borderValue=(round(self._surround),))
        return np.asarray(cv2.cvtColor(picture, cv2.COLOR_GRAY2RGB))

    def no_worm(self) -> Image:
        picture = np.full((SIDE_PX, SIDE_PX, 3), round(self._surround), np.uint8)
        self._write(
            picture, "No worm in view", 0.5, 0.5, SIDE_PX // 2, (0, 0, 0) if self._surround > 128 else _WHITE
        )
        return picture

    def draw_midline(self, picture: Image, midline_px: Points, centroid_px: complex, has_head: bool) -> None:
        points = self._on_picture(midline_px, centroid_px) * 2**_FRACTION_BITS
        fixed = np.rint(np.column_stack([points.real, points.imag])).astype(np.int32)
        cv2.polylines(picture, [fixed], False, _GREEN, 2, cv2.LINE_AA, _FRACTION_BITS)
        if has_head:
            cv2.circle(picture, fixed[0].tolist(), 7 << _FRACTION_BITS, _RED, -1, cv2.LINE_AA, _FRACTION_BITS)

    def with_caption(self, picture: Image, time_s: float) -> Image:
        minutes, tenths = divmod(max(round(time_s * 10), 0), 600)
        whole = f"{minutes}" if minutes < 60 else f"{minutes // 60}:{minutes % 60:02}"
        caption = self._caption.copy()
        self._write(caption, f"{whole}:{tenths / 10:04.1f}", 20 / SIDE_PX, 0, 42)
        return np.vstack([picture, caption])

    def _on_picture(self, points_px: Points, centroid_px: complex) -> Points:
        return (points_px - centroid_px) * self._zoom + (1 + 1j) * (SIDE_PX - 1) / 2

    def _write(
        self,
        image: Image,
        text: str,
        across: float,
        anchor: float,
        y_px: int,
        colour: tuple[int, ...] = _WHITE,
    ) -> None:
        """The point `anchor` of the way along the text goes `across` of the way over the picture."""
        _, _, width_px, _ = cv2.getTextSize((0, 0), text, (0, 0), self._font, *_FONT)
        cv2.putText(
            image, text, (round(across * SIDE_PX - anchor * width_px), y_px), colour, self._font, *_FONT
        )
