"""What has been learned of the animal being followed."""

from tracker.finding.body import Body, Guess
from tracker.finding.found import Box
from tracker.finding.search import SURE_SCORE, Sighting

BENT_SHARE = 0.08  # of its length, by which its box must change
SETTLING_FRAMES = 10
CONTACT_AREAS = 1.4  # more than uncoiling, a track or a few eggs add

# Shares of each frame's measurement that are taken up. Sizes fall slowly, because coils and the frame's
# edge hide part of the body, and a width that is too small would make the rest look like background.
RISING, FALLING, IN_CONTACT = 0.2, 0.02, 0.002


class Animal:
    def __init__(self, first: Sighting) -> None:
        self.guess = first.body.guess
        self.best = first  # of the sightings that were judged
        self.frames = 0
        self.has_bent = False
        self._first_whole: Box | None = None

    @property
    def is_settled(self) -> bool:
        """Whether it is known well enough to be followed through postures that no worm is known by."""
        return self.best.score >= SURE_SCORE or (self.has_bent and self.frames >= SETTLING_FRAMES)

    def has_company(self, body: Body) -> bool:
        """Whether the body is too large to be this animal alone."""
        known = self.is_settled and self._first_whole is not None
        return known and body.area_px > CONTACT_AREAS * self.guess.area_px

    def learn(self, body: Body, box: Box) -> None:
        """Take up a frame's measurement. The box is the animal's own, which in company is not the body's."""
        self.frames += 1
        _, bright, width_px, area_px, contrast, _ = self.guess
        if self.has_company(body):
            self.guess = Guess(box, bright, width_px, _toward(area_px, body.area_px, IN_CONTACT), contrast)
            return
        if self._first_whole is None:
            area_px = max(area_px, body.area_px)
        elif not body.cut_px:
            area_px = _toward(area_px, body.area_px, RISING if body.area_px > area_px else FALLING)
        width_px = _toward(width_px, body.width_px, RISING / 2 if body.width_px > width_px else FALLING)
        self.guess = Guess(box, bright, width_px, area_px, _toward(contrast, body.contrast, RISING / 2))
        if not (body.cut_px or self.has_bent):
            first = self._first_whole = self._first_whole or box
            change_px = max(abs(box.width - first.width), abs(box.height - first.height))
            self.has_bent = change_px > BENT_SHARE * body.length_px + 2 * body.view.contrast.scale


def _toward(old: float, new: float, share: float) -> float:
    return old + share * (new - old)
