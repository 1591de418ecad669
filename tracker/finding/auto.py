"""Choose one animal and stay with it from frame to frame."""

import math

from drivers.camera import Image
from tracker.finding import judge
from tracker.finding.animal import Animal
from tracker.finding.body import Body, Guess
from tracker.finding.found import Box, Found, Point
from tracker.finding.glance import LOOK_FRAMES
from tracker.finding.search import Sighting, search
from tracker.finding.window import all_in, look_everywhere, look_near, step_for

ENOUGH_SCORE = 0.2  # to start on an object; half of it keeps one
ENOUGH_LIKENESS = 0.3  # for the body where the animal last was; twice that for one found elsewhere
RIVAL_MERITS = 2  # of two objects, one with this many times the other's merit is the worm
GROWN_AREAS = 1.3  # of its usual area; more than a change of posture gives
STRONG_AREAS = 0.5  # of its usual area; without its pale parts and soft outline it is no smaller
THINNED_WIDTHS = 0.88  # of its usual width; a track that joins it makes it thinner on average
SPOILED_SHARE = 0.85  # of its strong parts' wormlikeness; a track or a shadow lowers it, and a head does not
PARTING_WIDTHS = 3  # how far either of two animals may move in a frame
DOUBT_FRAMES = 5  # between full searches while an object is unsettled, or a settled animal is missing
REVIEW_FRAMES = 5 * LOOK_FRAMES  # between searches for something better than an object that is not proven


class AutoFinder:
    def __init__(self, start_px: Point | None) -> None:
        self._start_px = start_px
        self._animal: Animal | None = None
        self._missing_frames = 0

    def find(self, frame: Image) -> Found | None:
        animal = self._animal
        if animal and min(animal.guess.box.grown(0, frame.shape)[2:]) <= 0:  # the frames have become smaller
            self._missing_frames = self._missing_frames or 1
        if animal and not self._missing_frames and (found := animal.glance(frame)):
            return found
        body = self._follow(frame, animal) if animal else None
        if body is None:
            body = self._acquire(frame)
        if body is None or self._animal is None:
            self._missing_frames += 1
            return None
        self._missing_frames = 0
        return self._animal.see(frame, body)

    def _follow(self, frame: Image, animal: Animal) -> Body | None:
        body = None if self._missing_frames else _look_for(frame, animal)
        if body is None or judge.likeness(body, animal.guess) < ENOUGH_LIKENESS:
            if not animal.is_settled:
                self._animal = None
                return None
            return _find_again(frame, animal)
        reviewed = not animal.is_proven and animal.frames % REVIEW_FRAMES == 0
        if reviewed or not animal.is_settled:
            sighting = Sighting(body, judge.wormlikeness(body))
            if sighting.score < ENOUGH_SCORE / 2 and not animal.is_settled:
                self._animal = None
                return None
            animal.best = max(animal.best, sighting, key=lambda sighting: sighting.score)
        if not (animal.is_settled or animal.is_proven) and animal.frames % DOUBT_FRAMES == 0:
            return self._rival(frame, animal, finest_step_px=1) or body
        if reviewed:  # nothing smaller could be far better
            return self._rival(frame, animal, step_for(animal.guess.width_px)) or body
        return body

    def _rival(self, frame: Image, animal: Animal, finest_step_px: int) -> Body | None:
        """Leave a doubtful object for a far better one, if there is one."""
        sightings = search(frame, animal.guess.box.middle_px, ENOUGH_SCORE, finest_step_px)
        if sightings and sightings[0].merit > RIVAL_MERITS * animal.best.merit:
            return self._adopt(frame, sightings[0])
        return None

    def _acquire(self, frame: Image) -> Body | None:
        if self._animal is None:
            near_px, least_score = self._start_px or Box.of_frame(frame.shape).middle_px, ENOUGH_SCORE
        elif self._missing_frames % DOUBT_FRAMES == 0:  # the light, the zoom or the animal may have changed
            near_px = self._animal.guess.box.middle_px
            least_score = 2 * ENOUGH_SCORE if self._animal.is_proven else ENOUGH_SCORE
        else:
            return None
        sightings = search(frame, near_px, least_score)
        if not sightings:
            return None
        if self._animal is None and self._start_px:
            pointed = min(sightings, key=lambda sighting: sighting.body.distance_px(near_px))
            if pointed.body.distance_px(near_px) < pointed.body.width_px:
                return self._adopt(frame, pointed, by_user=True)
        worms = [sighting for sighting in sightings if RIVAL_MERITS * sighting.merit >= sightings[0].merit]
        nearest = min(worms, key=lambda sighting: math.dist(sighting.body.box.middle_px, near_px))
        return self._adopt(frame, nearest)

    def _adopt(self, frame: Image, sighting: Sighting, by_user: bool = False) -> Body:
        self._animal = Animal(frame, sighting, by_user)
        return sighting.body


def _look_for(frame: Image, animal: Animal) -> Body | None:
    """Near its last place. When two animals part, that alone does not tell which is which."""
    guess = animal.guess
    if not animal.in_company:
        return _look_again(frame, guess)
    body = _look_again(
        frame, guess._replace(box=guess.box.grown(PARTING_WIDTHS * guess.width_px, frame.shape))
    )
    # From the same view, since a narrow gap shows in one view and not in the next.
    others = all_in(body.view, guess) if body else []
    bodies = [other for other in others if judge.likeness(other, guess) >= ENOUGH_LIKENESS]
    return animal.among(frame, bodies) if len(bodies) > 1 else body


def _look_again(frame: Image, guess: Guess) -> Body | None:
    """The body where it last was, without a track or a shadow that has joined it."""
    body = look_near(frame, guess)
    grown = body is None or body.area_px > GROWN_AREAS * guess.area_px
    if body and not grown and body.width_px > THINNED_WIDTHS * guess.width_px:
        return body
    strict = look_near(frame, guess._replace(strict=True))
    if strict is None or not STRONG_AREAS < strict.area_px / guess.area_px < GROWN_AREAS:
        return body
    # Judged by this frame alone, since a size learned without the head would keep the head out for good.
    return body if body and judge.wormlikeness(body) > SPOILED_SHARE * judge.wormlikeness(strict) else strict


def _find_again(frame: Image, animal: Animal) -> Body | None:
    """The known animal anywhere in the frame. Where an edge cuts it, its looks stand in for its shape."""
    body = look_everywhere(frame, animal.guess)
    if body is None or judge.likeness(body, animal.guess) < 2 * ENOUGH_LIKENESS:
        return None
    entering = body.cut_px and not animal.is_too_small_for(body) and judge.standing_out(body) > 0.3
    return body if entering or judge.wormlikeness(body) >= ENOUGH_SCORE / 2 else None
