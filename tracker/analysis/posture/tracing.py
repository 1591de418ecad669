"""The midline of one crop, where the body shows it plainly."""

from typing import NamedTuple, cast

import numpy as np

from drivers.camera import Image
from tracker.analysis.posture import ribbon
from tracker.analysis.posture.curves import length_of, resampled, smoothed, smoother_for
from tracker.analysis.posture.look import Look, in_8_bits
from tracker.analysis.posture.mask import Shape, published_mask, shape_of
from tracker.analysis.posture.pixels import spine_of
from tracker.analysis.posture.postures import Trace
from tracker.analysis.track import POINTS, Points, Reals
from tracker.finding.found import Bytes

THINNEST_SHARE = 0.25  # of the mean width; a line whose middle is thinner lies on no body


class Sight(NamedTuple):
    """One crop, and the body in it."""

    crop: Bytes  # in 8 bits, so that the loops are compiled once
    picture: Bytes  # in which the outline is looked for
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
        seen = self._seen(line)
        line, widths = ribbon.centred(*seen, line, width_px, self.look.palest_share, smoother)
        if widths.item(POINTS // 2) < THINNEST_SHARE * width_px:
            return None
        return Trace(line, widths, self._brightness(seen[1], line, widths))

    def ends_on_edge(self, line: Points) -> list[bool]:
        """For each of its two ends, whether it lies on the crop's edge."""
        rows, columns = self.crop.shape
        return [
            min(tip.real, tip.imag, columns - 1 - tip.real, rows - 1 - tip.imag) < 1
            for tip in (line.item(0), line.item(-1))
        ]

    def along(self, line: Points, usual_px: Reals) -> tuple[Reals, Reals, tuple[complex, complex]]:
        """The widths and brightness along a given line, and where the body seems to end."""
        seen, look = self._seen(line), self.look
        _, widths_px, depth = ribbon.sections(*seen, line, look.width_px / ribbon.SAMPLES)
        tips = ribbon.tips_of(*seen[:3], line, look.width_px, look.palest_share, depth)
        return widths_px, self._brightness(seen[1], line, usual_px), tips

    def _seen(self, line: Points) -> tuple[Bytes, Reals, float, Bytes, float]:
        sign = 1.0 if self.look.bright else -1.0
        return self.picture, self._agar(self.picture, line), sign, self.shape.mask, float(self.shape.step_px)

    def _brightness(self, agar: Reals, line: Points, widths_px: Reals) -> Reals:
        agar = agar if self.picture is self.crop else self._agar(self.crop, line)
        return ribbon.brightness_along(self.crop, agar, line, widths_px)

    def _agar(self, picture: Bytes, line: Points) -> Reals:
        shape, look = self.shape, self.look
        return ribbon.agar_beside(
            picture, shape.contrast, look.contrast, float(shape.step_px), line, look.width_px
        )


def picture_of(crop: Image, method: str) -> Image:
    """What is outlined: the crop itself, or its published mask."""
    return crop if method == "auto" else published_mask(crop).view(np.uint8) * np.uint8(255)


def sight_of(
    crop: Image, method: str, look: Look, working_width_px: float, near_px: complex | None
) -> Sight | None:
    grey = in_8_bits(crop)
    picture = grey if method == "auto" else picture_of(crop, method)
    shape = shape_of(picture, look, working_width_px, near_px)
    return shape and Sight(grey, cast(Bytes, picture), look, shape)
