"""Look through the whole frame for worms, at every scale and in both polarities."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from drivers.camera import Image
from tracker.finding import judge, relief, segment
from tracker.finding.body import Body, Guess, body_of
from tracker.finding.found import Box, Patch, Point
from tracker.finding.lettering import is_lettering
from tracker.finding.lighting import View, shrink, view_of
from tracker.finding.shape import pieces, ribbon
from tracker.finding.window import looks_again

LEVEL_WIDTH_PX = 4  # each level of the pyramid looks for bodies of about this many of its pixels across
MOST_LOOKS = 8
SURE_SCORE = 0.55  # tracks, shadows and text seldom reach this


class Sighting(NamedTuple):
    body: Body
    score: float  # its wormlikeness

    @property
    def merit(self) -> float:
        """The longer and stronger an object is, the less likely it has a worm's shape by chance."""
        return self.score * math.sqrt(self.body.contrast * self.body.length_px)


def search(frame: Image, near_px: Point, least_score: float, finest_step_px: int = 1) -> list[Sighting]:
    """Objects that score at least this, best first. In a crowded frame, those near the point come first."""
    leads = [
        lead
        for level in _pyramid(frame, finest_step_px)
        for bright in (False, True)
        for lead in _leads(view_of(level.pixels, level, LEVEL_WIDTH_PX, bright, frame.shape), least_score)
    ]
    quarter_px = max(frame.shape) / 4
    leads.sort(key=lambda lead: -lead.merit / (1 + math.dist(lead.body.box.middle_px, near_px) / quarter_px))
    sightings: list[Sighting] = []
    for lead, _ in leads[:MOST_LOOKS]:
        for strict in (False, True):  # if it disappoints, it may have run together with something paler
            if not any(score >= SURE_SCORE and _within(lead, body) for body, score in sightings):
                sightings += _looks(frame, lead.guess._replace(strict=strict))
    worms = [worm for worm in _distinct(sightings, least_score) if not is_lettering(frame, worm.body.box)]
    # A body in relief takes the place of its flanks, even if one of them looks more like a worm.
    # The track of a dark worm can be in relief too, but is far fainter than the worm.
    strongest = max((worm.body.contrast for worm in worms), default=0)
    strong = [worm.body for worm in worms if worm.body.contrast > segment.STRONG_SHARE * strongest]
    flanks = [body for body in strong if relief.is_flank(body)]
    looks = [look for flank in flanks for look in _looks(frame, relief.guess_from(flank))]
    wholes = _distinct(looks, least_score)
    others = [worm for worm in worms if not any(_within(worm.body, whole.body) for whole in wholes)]
    return _distinct(wholes + others, least_score)


def _looks(frame: Image, guess: Guess) -> list[Sighting]:
    return [Sighting(body, judge.wormlikeness(body)) for body in looks_again(frame, guess)]


def _pyramid(frame: Image, step_px: int) -> Iterator[Patch]:
    level = shrink(frame, Box.of_frame(frame.shape), step_px)
    while True:
        yield level
        if max(level.pixels.shape) < 10 * LEVEL_WIDTH_PX or min(level.pixels.shape) < 3 * LEVEL_WIDTH_PX:
            return
        level = Patch(shrink(level.pixels, Box.of_frame(level.pixels.shape), 2).pixels, level.box)


def _leads(view: View, least_score: float) -> Iterator[Sighting]:
    """What deserves a closer look, scored roughly and generously."""
    mask = segment.candidates(view.contrast.pixels, view.width_px)
    for piece in pieces(mask, 6 * view.width_px):
        length_px, width_px = ribbon(piece.area_px, piece.perimeter_px)
        slender = judge.ramp(length_px / width_px, 2, 8) * judge.ramp(length_px / width_px, 90, 30)
        if width_px > 2 * view.width_px or (width_px < view.width_px / 1.8 and view.contrast.scale > 1):
            continue  # the next level up or down has it
        if slender * judge.strength(int(view.contrast.pixels[piece.box.slices].max())) <= least_score:
            continue
        body = body_of(view, mask, piece)
        score = slender * judge.strength(body.contrast)
        if score > least_score:
            score *= math.sqrt(judge.standing_out(body))
            if score > least_score / 2:
                yield Sighting(body, score)


def _distinct(sightings: list[Sighting], least_score: float) -> list[Sighting]:
    kept: list[Sighting] = []
    for sighting in sorted(sightings, key=lambda sighting: -sighting.merit):
        if sighting.score >= least_score and not any(_within(sighting.body, better.body) for better in kept):
            kept.append(sighting)
    return kept


def _within(part: Body, whole: Body) -> bool:
    """Whether it is the same object again, or a piece of it."""
    if not whole.box.grown(2 * whole.width_px, whole.view.frame_shape).holds(part.box):
        return False
    first_px = part.mask.point_in_frame(int(part.mask.pixels[0].argmax()), 0)
    return whole.distance_px(first_px) < 2 * whole.width_px
