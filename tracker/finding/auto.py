"""Choose one animal and stay with it from frame to frame."""

import math

from drivers.camera import Image
from tracker.finding import judge
from tracker.finding.body import Body, Guess, measure
from tracker.finding.found import Box, Found, Point
from tracker.finding.search import search


class AutoFinder:
    def __init__(self, start_px: Point | None) -> None:
        self._near_px = start_px
        self._known: Guess | None = None

    def find(self, frame: Image) -> Found | None:
        known = self._known
        body = measure(frame, known) if known else None
        if not (known and body and judge.likeness(body, known) > 0.3):
            near = self._near_px or Box.of_frame(frame.shape).middle_px
            bodies = search(frame)
            best = max(map(judge.wormlikeness, bodies), default=0)
            if best < 0.3:
                return None
            body = min(
                (b for b in bodies if judge.wormlikeness(b) > 0.7 * best),
                key=lambda b: math.dist(b.centroid_px, near),
            )
        self._known, self._near_px = body.guess, body.centroid_px
        box = body.mask.box.grown(1.2 * body.width_px + 4, frame.shape)
        return Found(box, body.centroid_px, body.area_px, body.cut_px > 0, False, body.mask)
