"""The midline of one crop, where the body shows it plainly."""

from typing import NamedTuple

import numpy as np

from drivers.camera import Image
from tracker.analysis.posture import ribbon
from tracker.analysis.posture.curves import length_of, resampled, smoothed, smoother_for
from tracker.analysis.posture.look import Look
from tracker.analysis.posture.mask import Shape, published_mask, shape_of
from tracker.analysis.posture.pixels import spine_of
from tracker.analysis.track import Points, Reals


class Trace(NamedTuple):
    midline_px: Points
    width_px: Reals
    brightness: Reals


class Sight(NamedTuple):
    """One crop, and the body in it."""

    crop: ribbon.Picture
    picture: ribbon.Picture  # in which the outline is looked for
    look: Look
    shape: Shape

    def trace(self) -> Trace | None:
        """From end to end of the mask, which is right only if the body touches nothing."""
        shape, width_px = self.shape, self.look.width_px
        spine = spine_of(shape.mask, width_px / shape.step_px)
        if len(spine) < 4:
            return None
        line = resampled(spine * shape.step_px + shape.origin_px)
        smoother = smoother_for(length_of(line))
        line = smoothed(line, smoother)
        agar = self._agar(self.picture, line)
        line, widths = ribbon.centred(
            self.picture,
            agar,
            self._sign,
            shape.mask,
            float(shape.step_px),
            line,
            width_px,
            self.look.palest_share,
            smoother,
        )
        if self.picture is not self.crop:
            agar = self._agar(self.crop, line)
        return Trace(line, widths, ribbon.brightness_along(self.crop, agar, line, widths))

    def reaches_edge(self, line: Points) -> bool:
        rows, columns = self.crop.shape
        return any(
            min(tip.real, tip.imag, columns - 1 - tip.real, rows - 1 - tip.imag) < 1
            for tip in line[:: len(line) - 1].tolist()
        )

    def widths_along(self, line: Points) -> Reals:
        agar, shape = self._agar(self.picture, line), self.shape
        width_px = self.look.width_px
        return ribbon.sections(
            self.picture, agar, self._sign, shape.mask, float(shape.step_px), line, width_px
        )[1]

    def brightness_along(self, line: Points, widths: Reals) -> Reals:
        return ribbon.brightness_along(self.crop, self._agar(self.crop, line), line, widths)

    @property
    def _sign(self) -> float:
        return 1.0 if self.look.bright else -1.0

    def _agar(self, picture: ribbon.Picture, line: Points) -> Reals:
        shape, look = self.shape, self.look
        return ribbon.agar_beside(
            picture, shape.contrast, float(look.contrast), float(shape.step_px), line, look.width_px
        )


def picture_of(crop: Image, method: str) -> Image:
    """What is outlined: the crop itself, or its published mask."""
    return crop if method == "auto" else published_mask(crop).view(np.uint8) * np.uint8(255)


def sight_of(
    crop: Image, method: str, look: Look, working_width_px: float, near_px: complex | None
) -> Sight | None:
    picture = picture_of(crop, method)
    shape = shape_of(picture, look, working_width_px, near_px)
    if shape is None:
        return None
    deep = crop.astype(np.uint16)  # one type, so that the loops are compiled once
    return Sight(deep, deep if picture is crop else picture.astype(np.uint16), look, shape)
