"""Choose one animal and stay with it from frame to frame."""

import math

from drivers.camera import Image
from tracker.finding import judge
from tracker.finding.animal import Animal
from tracker.finding.body import Body
from tracker.finding.found import Box, Found, Point
from tracker.finding.search import search
from tracker.finding.window import look_near

ENOUGH = 0.2
SURE = 0.7


class AutoFinder:
    def __init__(self, start_px: Point | None) -> None:
        self._start_px = start_px
        self._animal: Animal | None = None

    def find(self, frame: Image) -> Found | None:
        animal = self._animal
        body = look_near(frame, animal.guess) if animal else None
        if not (animal and body and judge.likeness(body, animal.guess) > 0.3):
            near = (
                animal.guess.box.middle_px
                if animal
                else self._start_px or Box.of_frame(frame.shape).middle_px
            )
            scored = [(judge.wormlikeness(b), b) for b in search(frame, near)]
            scored = [(s * math.sqrt(b.contrast * b.length_px), b) for s, b in scored if s > ENOUGH]
            if not scored:
                return None
            best = max(s for s, _ in scored)
            body = min(
                (b for s, b in scored if s > 0.5 * best), key=lambda b: math.dist(b.box.middle_px, near)
            )
            animal = self._animal = Animal(body, 1)
        joined = animal.is_joined(body)
        animal.learn(body)
        box = body.box.grown(
            max(1.2 * animal.guess.width_px, 0.07 * animal.guess.area_px / animal.guess.width_px) + 4,
            frame.shape,
        )
        return Found(box, body.centroid_px(), body.area_px, body.cut_px > 0, joined, body.mask)
