"""What has been learned of the animal being followed."""

import math

from drivers.camera import Image
from tracker.finding import contact
from tracker.finding.body import Body, Guess
from tracker.finding.crop import crop_round, doubtful_parts
from tracker.finding.found import Box, Found, Patch
from tracker.finding.glance import CLEAR_WIDTHS, Glancer
from tracker.finding.outline import outline_of
from tracker.finding.search import SURE_SCORE, Sighting
from tracker.finding.shape import WORM_WIDTHS

WARY_FRAMES = 20  # for which parts beyond the mask are looked for, once one has been seen
BENT_SHARE = 0.04  # of its length, by which its box must change
SETTLING_FRAMES = 10
SIZING_FRAMES = 4  # a first sight may be blurred, or of a part
OPEN_SHARE = 0.6  # of its length, that its box spans when no coil hides a part

# Shares of each close look's measurement that are taken up. Sizes fall slowly, because coils and the frame's
# edge hide part of the body, and a width that is too small would make the rest look like background.
RISING, FALLING, IN_CONTACT = 0.2, 0.02, 0.002


class Animal:
    def __init__(self, frame: Image, first: Sighting, chosen_by_user: bool) -> None:
        self.guess = first.body.guess
        self.best = first  # of the sightings that were judged
        self.frames = 0
        self.in_company = False
        self._chosen_by_user = chosen_by_user
        self._body = first.body  # at the last close look; in company, both animals
        self._cover = outline_of(first.body).cover  # its own part of the last body
        self._marks = contact.marks_of(frame, first.body, self._cover)
        self._build: contact.Build | None = None  # when it lies open
        self._whole_frames = 0  # in which no edge cut it
        self._first_whole: Box | None = None
        self._has_bent = False
        self._wary_until_frame = 0
        self._glancer = Glancer()

    @property
    def is_settled(self) -> bool:
        """Whether it is known well enough to be followed through postures that no worm is known by."""
        return self.best.score >= SURE_SCORE or (self._has_bent and self.frames >= SETTLING_FRAMES)

    @property
    def is_proven(self) -> bool:
        """Whether it is kept, whatever else comes into view."""
        return self._chosen_by_user or (self._has_bent and self.best.score >= SURE_SCORE)

    @property
    def _is_sized(self) -> bool:
        return self.is_settled and self._whole_frames >= SIZING_FRAMES

    def is_too_small_for(self, body: Body) -> bool:
        return self._is_sized and contact.is_company(body, self.guess.area_px, self._build, self.in_company)

    def among(self, frame: Image, bodies: list[Body]) -> Body:
        """After it was in company: the body that still holds both, or else its own."""
        last_px, _ = self._cover.centroid_and_area()
        nearest = min(bodies, key=lambda body: body.distance_px(last_px))
        if nearest.area_px > self._body.area_px - self.guess.area_px / 2:
            return nearest
        return contact.likeliest(frame, bodies, self._marks, last_px)

    def glance(self, frame: Image) -> Found | None:
        """Where it is, if it has only moved. None calls for a close look."""
        if not (cover := self._glancer.cover(frame, self.guess, self.frames)):
            return None
        self._move(cover.box, cover)
        return self._found(frame, [])

    def see(self, frame: Image, body: Body) -> Found:
        """Learn from a close look."""
        is_too_large = self.is_too_small_for(body)
        if is_too_large and not self.in_company and self._build and contact.is_magnified(body, self._build):
            self.guess, self._build, self._whole_frames, is_too_large = body.guess, None, 0, False
        self.in_company, self._body = is_too_large, body
        outline = outline_of(body)
        if self.in_company:
            # If the size was what changed, and there is no other animal, it is slowly taken up.
            self.guess = self.guess._replace(area_px=_toward(self.guess.area_px, body.area_px, IN_CONTACT))
            self._learn_build(body, IN_CONTACT)
            self._move(body.box, contact.own_part(outline.cover, self._cover, self._marks.area_px))
        else:
            if not body.cut_px:
                self._marks = contact.marks_of(frame, body, outline.cover)
            self._learn_looks(body)
            self._move(body.box, outline.cover)

        look_far = self.frames < self._wary_until_frame
        if parts := doubtful_parts(frame, body, self.guess, self._missing_px(body), look_far):
            self._wary_until_frame = self.frames + WARY_FRAMES
        is_clear = not (look_far or parts or self.in_company or body.cut_px)
        shows_all = is_clear and outline.cover.box.holds(body.box, -body.width_px)
        self._glancer.outline = outline if shows_all and self._is_sized else None
        return self._found(frame, parts)

    def _found(self, frame: Image, parts: list[Box]) -> Found:
        """In company the crop holds both animals, but the centroid is this one's."""
        crop = crop_round(self.guess.box, parts, self._body.length_px, self.guess.width_px, frame.shape)
        is_inside = Box.of_frame(frame.shape).holds(self.guess.box, CLEAR_WIDTHS * self.guess.width_px)
        is_cut = not is_inside or any(part.touches_edge(frame.shape) for part in parts)
        return Found(crop, *self._cover.centroid_and_area(), is_cut, self.in_company, self._cover)

    def _missing_px(self, body: Body) -> float:
        """How much of its length may lie beyond the frame's edge, or have come back from there."""
        most_px = 1.5 * WORM_WIDTHS * body.width_px**2  # an end is thinner than the rest
        whole_px = self.guess.area_px if self._whole_frames else most_px
        return (whole_px - body.area_px) / body.width_px if body.cut_px else 0

    def _move(self, box: Box, cover: Patch) -> None:
        self.frames += 1
        self._glancer.note_move(self.guess.box, box)
        self._cover, self.guess = cover, Guess(box, *self.guess[1:])

    def _learn_looks(self, body: Body) -> None:
        width_px, area_px = self.guess.width_px, self.guess.area_px
        if not self._whole_frames:
            area_px = max(area_px, body.area_px)
        elif not body.cut_px:
            area_px = _toward(area_px, body.area_px, RISING, FALLING)
        width_px = _toward(width_px, body.width_px, RISING / 2, FALLING)
        contrast = _toward(self.guess.contrast, body.contrast, RISING / 2, RISING / 2)
        self.guess = self.guess._replace(width_px=width_px, area_px=area_px, contrast=contrast)
        self._whole_frames += not body.cut_px
        if not body.cut_px and math.hypot(*body.box[2:]) > OPEN_SHARE * body.length_px:
            self._build = self._build or contact.build_of(body)
            self._learn_build(body, RISING, FALLING)
        if not (body.cut_px or self._has_bent):
            first = self._first_whole = self._first_whole or body.box
            change_px = max(abs(body.box.width - first.width), abs(body.box.height - first.height))
            self._has_bent = change_px > BENT_SHARE * body.length_px + 2 * body.mask.scale

    def _learn_build(self, body: Body, rising: float, falling: float = 0) -> None:
        if self._build:
            sizes = zip(self._build, contact.build_of(body), strict=True)
            self._build = contact.Build(*(_toward(old, new, rising, falling) for old, new in sizes))


def _toward(old: float, new: float, rising: float, falling: float = 0) -> float:
    return old + (rising if new > old else falling) * (new - old)
