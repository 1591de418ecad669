"""The ways in which the usual body could lie in one crop, where it touches itself or something else."""

from itertools import product
from typing import NamedTuple

import cv2
import numpy as np

from tracker.analysis.compiling import compiled
from tracker.analysis.posture.coils.outline import corners_of
from tracker.analysis.posture.coils.ring import Slide, slide_round
from tracker.analysis.posture.coils.search import NODES, chains_from
from tracker.analysis.posture.coils.settling import bending, misfit, settled, touches_itself
from tracker.analysis.posture.curves import distinct, length_of, part_of, resampled, smoothed, smoother_for
from tracker.analysis.posture.filters import depths_in
from tracker.analysis.posture.postures import Trace
from tracker.analysis.posture.tracing import Sight
from tracker.analysis.posture.usual import Body
from tracker.analysis.track import POINTS, Points, Reals
from tracker.finding.found import Box

CHAIN_SHARE = 0.95  # of the length, since the mask may lack a thin tip
MOST_CHAINS, WORSE_CHAIN_COST = 6, 10
SAME_LENGTHS = 0.035  # midlines whose points are this near on average are one
# Costs are in log odds.
MISFIT_COST = 10  # for each square of the greatest width
BEND_COST = 2.5  # for each square radian at a point
TIP_COST, TIP_WIDTHS = 2.5, 0.5  # of an end that is further than this from any corner of the outline
LENGTH_SHARE, BRIGHTNESS_SHARE = 0.03, 0.07  # that cost a half
HIDDEN_BRIGHTNESS = 0.3  # the most that a point can be off, since it may lie on another part
HOPELESS_COST = 14  # more than the best; its grey levels and its neighbours will not make that up
WIDTH_SHARE = 0.2  # a width that is further from the usual is of two things together
# How far a ring may lie from where its brightness puts it, and how far it may be slid to get there.
ANCHORED_POINTS, FURTHEST_SLIDE_POINTS = 1.5, 6.5
THICK_WIDTHS = 1.45  # a mask as thick as this holds two parts of the body


class Fit(NamedTuple):
    trace: Trace  # from the head
    centroid_px: complex
    area_px: float
    cost: float
    misfit: float  # the area in which it and the mask differ, as a share of the body's
    is_touching: bool
    is_anchored: bool  # by a tip that shows, or by its brightness; else it could lie anywhere round its coil


class _Place(NamedTuple):
    """A line as the mask alone judges it."""

    line: Points
    cost: float
    misfit: float
    area: float
    centroid: complex
    shows: list[bool]  # for the head and the tail, whether it lies at a corner of the outline


class Fitter:
    """It works in the shrunk mask's pixels, with a margin."""

    def __init__(self, sight: Sight, body: Body) -> None:
        self._sight, self._body, self._step_px = sight, body, sight.shape.step_px
        self._radii, self._length = body.width_px / (2 * self._step_px), body.length_px / self._step_px
        self._width = 2 * float(self._radii.max())
        self._area = 2 * float(self._radii.mean()) * self._length
        box, margin = Box(*cv2.boundingRect(sight.shape.mask)), int(self._width) + 2
        mask = np.zeros((box.height + 2 * margin, box.width + 2 * margin), np.uint8)
        mask[margin:-margin, margin:-margin] = sight.shape.mask[box.slices]
        self._origin_px = sight.shape.origin_px + complex(box.x - margin, box.y - margin) * self._step_px
        self._depths = depths_in(mask, margin)
        contours, _ = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
        self._outlines = [contour.astype(float).view(complex).ravel() for contour in contours]
        self._tips = corners_of(self._outlines, self._width)

    @property
    def is_thick(self) -> bool:
        return bool(2 * self._depths.max() > THICK_WIDTHS * self._width)

    def fits(self, hints_px: list[Points]) -> list[Fit]:
        """Hints are midlines that are thought to be near."""
        starts = [*self._chains(), *((hint - self._origin_px) / self._step_px for hint in hints_px)]
        if not starts:
            return []
        outline = np.concatenate([points[::2] for points in self._outlines])
        radii = np.maximum(self._radii - 0.5, 0)  # an outline runs through the middles of pixels
        lines = np.array([settled(self._depths, outline, start, self._length, radii) for start in starts])
        placed = [self._placed(line) for line in lines[distinct(lines, SAME_LENGTHS * self._length / 3)]]
        least = min(place.cost for place in placed)
        return [self._anchored(place) for place in placed if place.cost < least + HOPELESS_COST]

    def _chains(self) -> Points:
        """From each tip, taken as the head and as the tail."""
        if not self._tips:
            return np.empty(0, complex)
        link, found, dearest = CHAIN_SHARE * self._length / (NODES - 1), [], 1e9
        for (tip, heading), way in product(self._tips, (1, -1)):
            radii = self._radii[:: 2 * way].copy()
            chains, costs = chains_from(self._depths, tip, heading, link, radii, dearest)
            found.append((chains[:, ::way], costs))
            if len(costs):
                dearest = min(dearest, costs.item(0) + WORSE_CHAIN_COST)
        chains, costs = map(np.concatenate, zip(*found, strict=True))
        is_good = costs < dearest
        good: Points = chains[is_good][costs[is_good].argsort(kind="stable")]
        return good[distinct(good, SAME_LENGTHS * self._length)][:MOST_CHAINS]

    def _ends_shown(self, head: complex, tail: complex) -> list[bool]:
        """Whether each lies at a corner of the outline. A corner serves only the nearer of them."""
        shows = [False, False]
        for tip, _ in self._tips:
            distance, end = min((abs(head - tip), 0), (abs(tail - tip), 1))
            shows[end] |= distance < TIP_WIDTHS * self._width
        return shows

    def _placed(self, line: Points) -> _Place:
        wrong, under, centroid = misfit(self._depths, line, self._radii)
        stretch = length_of(line) / self._length - 1
        shows = self._ends_shown(line.item(0), line.item(-1))
        cost = MISFIT_COST * wrong / self._width**2 + BEND_COST * bending(line)
        cost += (stretch / LENGTH_SHARE) ** 2 / 2 - TIP_COST * sum(shows)
        share = wrong / self._area + max(abs(stretch) - LENGTH_SHARE, 0)
        return _Place(line, cost, share, under, centroid, shows)

    def _anchored(self, place: _Place) -> Fit:
        """A ring is slid to where its brightness puts it. Its mask fits about as well anywhere round."""
        fit, slide = self._judged(place)
        if slide and ANCHORED_POINTS < slide.points <= FURTHEST_SLIDE_POINTS:
            slid = self._placed(resampled(smoothed(slide.line, smoother_for(self._length))))
            fit, _ = self._judged(slid._replace(cost=place.cost, shows=place.shows))
        return fit

    def _judged(self, place: _Place) -> tuple[Fit, Slide | None]:
        """By the crop's grey levels too."""
        body, line_px = self._body, place.line * self._step_px + self._origin_px
        widths_px, brightness, tips_px = self._sight.along(line_px, body.width_px)
        is_free = np.abs(widths_px - body.width_px) < WIDTH_SHARE * body.width_px
        widths_px = np.where(is_free, widths_px, body.width_px)
        slide = None if any(place.shows) else slide_round(place.line, brightness, body.brightness)
        fit = Fit(
            Trace(_drawn_out(line_px, tips_px, place.shows, body), widths_px, brightness),
            place.centroid * self._step_px + self._origin_px,
            place.area * self._step_px**2,
            place.cost + _unlikeness(brightness, body.brightness),
            place.misfit,
            touches_itself(place.line, self._radii),
            any(place.shows) or (slide is not None and slide.points <= ANCHORED_POINTS),
        )
        return fit, slide


@compiled
def _unlikeness(brightness: Reals, usual: Reals) -> float:
    """The cost of a profile of brightness, whatever its mean."""
    total = squares = 0.0
    for i in range(POINTS):
        total += brightness[i]
    for i in range(1, POINTS - 1):
        off = min(abs(brightness[i] * POINTS / (total + 1e-9) - usual[i]), HIDDEN_BRIGHTNESS)
        squares += off * off
    return squares / (2 * POINTS * BRIGHTNESS_SHARE * BRIGHTNESS_SHARE)


def _drawn_out(line_px: Points, tips_px: tuple[complex, complex], shows: list[bool], body: Body) -> Points:
    """To the tips that show, which the mask cuts short. A hidden end then gives up what is too much."""
    for end, tip_px, is_seen in zip((0, -1), tips_px, shows, strict=True):
        if is_seen and abs(tip_px - line_px.item(end)) < body.width_px[POINTS // 2]:
            line_px[end] = tip_px
    length_px = length_of(line_px)
    excess_px = max(length_px - body.length_px, 0) * (shows[0] != shows[1])
    return part_of(line_px, 0.0 if shows[0] else float(excess_px), length_px - excess_px)
