"""The quick way to follow an animal that has only moved: trace its outline, and nothing else."""

import math

from drivers.camera import Image
from tracker.finding.body import Guess
from tracker.finding.found import Box, Patch
from tracker.finding.lighting import rough_agar_of
from tracker.finding.outline import Outline, cover_like
from tracker.finding.window import shrunk

LOOK_FRAMES = 20  # at most, between close looks
TRIES = 3  # after so many failures in a row, glancing only wastes time
MARGIN_WIDTHS = 1  # round a body that is not moving
CLEAR_WIDTHS = 0.25  # between a body and the side of a window that holds all of it


class Glancer:
    def __init__(self) -> None:
        self.outline: Outline | None = None  # from the last close look, if it showed all of the animal
        self._tries_left = TRIES
        self._moved_px = 0.0  # the most that its box has lately changed between frames

    def note_move(self, before: Box, after: Box) -> None:
        self._moved_px = max(math.dist(before, after), 0.9 * self._moved_px)

    def cover(self, frame: Image, guess: Guess, frames: int) -> Patch | None:
        """The animal, after it was seen in so many frames. None calls for a close look."""
        if frames % LOOK_FRAMES == 0:
            self._tries_left = TRIES
            return None
        if not (self.outline and self._tries_left):
            return None
        window = guess.box.grown(MARGIN_WIDTHS * guess.width_px + 2 * self._moved_px, frame.shape)
        detail, grey = shrunk(frame, window, guess)
        cover = cover_like(self.outline, detail, grey, rough_agar_of(grey.pixels, guess.bright), guess.bright)
        if cover and grey.box.holds(cover.box, CLEAR_WIDTHS * guess.width_px):
            self._tries_left = TRIES
            return cover
        self._tries_left -= 1
        return None
