"""What has been learned of the animal being followed."""

import math

from drivers.camera import Image
from tracker.finding.body import Body, Guess
from tracker.finding.contact import own_part
from tracker.finding.found import Box, Patch
from tracker.finding.outline import outline_of
from tracker.finding.search import SURE_SCORE, Sighting
from tracker.finding.window import glance

BENT_SHARE = 0.04  # of its length, by which its box must change
LOOK_FRAMES = 20  # at most, between close looks
GLANCE_TRIES = 3  # after so many failures in a row, glancing only wastes time
SETTLING_FRAMES = 10
SIZING_FRAMES = 4  # a first sight may be blurred, or of a part
# Of its usual area. The first is more than uncoiling, a track or a few eggs add.
CONTACT_AREAS, PARTED_AREAS = 1.4, 1.12

# Shares of each frame's measurement that are taken up. Sizes fall slowly, because coils and the frame's
# edge hide part of the body, and a width that is too small would make the rest look like background.
RISING, FALLING, IN_CONTACT = 0.2, 0.02, 0.002


class Animal:
    def __init__(self, first: Sighting, chosen_by_user: bool) -> None:
        self.guess = first.body.guess
        self.best = first  # of the sightings that were judged
        self.outline = outline_of(first.body)  # at the last close look on which it was alone
        self.cover = self.outline.cover  # its own part of the last body
        self.length_px = first.body.length_px
        self._is_plain = False  # whether its outline alone tells where all of it is
        self.frames = 0
        self._glances_left = GLANCE_TRIES
        self._moved_px = 0.0  # the most that its box has lately moved from one frame to the next
        self.has_bent = False
        self.in_company = False
        self._chosen_by_user = chosen_by_user
        self._whole_frames = 0  # in which no edge cut it
        self._first_whole: Box | None = None

    @property
    def is_settled(self) -> bool:
        """Whether it is known well enough to be followed through postures that no worm is known by."""
        return self.best.score >= SURE_SCORE or (self.has_bent and self.frames >= SETTLING_FRAMES)

    @property
    def is_proven(self) -> bool:
        """Whether it is kept, whatever else comes into view."""
        return self._chosen_by_user or (self.has_bent and self.best.score >= SURE_SCORE)

    def is_too_small_for(self, body: Body) -> bool:
        areas = PARTED_AREAS if self.in_company else CONTACT_AREAS
        known = self.is_settled and self._whole_frames >= SIZING_FRAMES
        return known and body.area_px > areas * self.guess.area_px

    def glance(self, frame: Image) -> Patch | None:
        """Its cover, if it has only moved. None calls for a close look."""
        if self.frames % LOOK_FRAMES == 0:
            self._glances_left = GLANCE_TRIES
            return None
        if not (self._is_plain and self._glances_left):
            return None
        if not (cover := glance(frame, self.guess, self.outline, self._moved_px)):
            self._glances_left -= 1
            return None
        self._note_frame(cover.box)
        self.cover, self.guess = cover, Guess(cover.box, *self.guess[1:])
        self._glances_left = GLANCE_TRIES
        return cover

    def learn(self, body: Body) -> None:
        self._note_frame(body.box)
        self.in_company = self.is_too_small_for(body)
        self.length_px = body.length_px
        outline = outline_of(body)
        if self.in_company:
            # If the size was what changed, and there is no other animal, it is slowly taken up.
            area_px = _toward(self.guess.area_px, body.area_px, IN_CONTACT)
            self.cover = own_part(outline.cover, self.cover, self.outline.cover.centroid_and_area()[1])
            self.guess = self.guess._replace(box=self.cover.box, area_px=area_px)
        else:
            self.outline, self.cover = outline, outline.cover
            self._learn_looks(body)
        is_known = self.is_settled and self._whole_frames >= SIZING_FRAMES
        is_alone = not (self.in_company or body.cut_px)
        self._is_plain = is_known and is_alone and outline.cover.box.holds(body.box, -body.width_px)

    def _note_frame(self, box: Box) -> None:
        self.frames += 1
        self._moved_px = max(math.dist(box, self.guess.box), 0.9 * self._moved_px)

    def _learn_looks(self, body: Body) -> None:
        _, bright, width_px, area_px, contrast, _ = self.guess
        if not self._whole_frames:
            area_px = max(area_px, body.area_px)
        elif not body.cut_px:
            area_px = _toward(area_px, body.area_px, RISING if body.area_px > area_px else FALLING)
        width_px = _toward(width_px, body.width_px, RISING / 2 if body.width_px > width_px else FALLING)
        self.guess = Guess(body.box, bright, width_px, area_px, _toward(contrast, body.contrast, RISING / 2))
        self._whole_frames += not body.cut_px
        if not (body.cut_px or self.has_bent):
            first = self._first_whole = self._first_whole or body.box
            change_px = max(abs(body.box.width - first.width), abs(body.box.height - first.height))
            self.has_bent = change_px > BENT_SHARE * body.length_px + 2 * body.mask.scale


def _toward(old: float, new: float, share: float) -> float:
    return old + share * (new - old)
