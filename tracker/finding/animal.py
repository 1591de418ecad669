"""What has been learned of the animal being followed."""

import math

from tracker.finding.body import Body, Guess

LEARNING_RATE = 0.1
CONTACT_AREAS = 1.4
BENT = 0.2


class Animal:
    def __init__(self, body: Body, score: float) -> None:
        self.guess = body.guess
        self.score = score
        self.frames = 0
        self.has_bent = False
        self._first_aspect: float | None = None
        self.learn(body)

    def is_joined(self, body: Body) -> bool:
        return self._first_aspect is not None and body.area_px > CONTACT_AREAS * self.guess.area_px

    def learn(self, body: Body) -> None:
        self.frames += 1
        _, bright, width_px, area_px, contrast = self.guess
        rate = LEARNING_RATE / 50 if self.is_joined(body) else LEARNING_RATE
        if body.area_px > area_px:
            area_px += (1 if self._first_aspect is None else rate) * (body.area_px - area_px)
        elif not body.cut_px:
            area_px += rate / 5 * (body.area_px - area_px)
        width_px += rate * (1 if body.width_px > width_px else 0.2) * (body.width_px - width_px)
        contrast += rate * (body.contrast - contrast)
        self.guess = Guess(body.box, bright, width_px, area_px, contrast)
        if not body.cut_px:
            aspect = math.log(body.box.width / body.box.height)
            if self._first_aspect is None:
                self._first_aspect = aspect
            self.has_bent |= abs(aspect - self._first_aspect) > BENT
