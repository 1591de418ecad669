"""Decides where the stage should go next: after the worm, or in search of it. Moves nothing."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

from drivers.geometry import Rectangle, Vector
from drivers.stage import Stage
from tracker.settings.rig import SearchSettings
from tracker.steering.glide import Glider
from tracker.steering.motion import WormMotion
from tracker.steering.search import search_stops

# As shares of the field of view's shorter side.
LONGEST_MOVE = 0.9  # so a stage left to itself stops within one field
SHORTEST_MOVE = 0.02
URGENT_OFFSET = 0.2

SHORTEST_HOLD_S = 0.1  # reading the position back and getting a fresh frame take about this long
SEEN_FOR_SURE_S = 1

# Given a time, the start and end of the next exposure that will be saved and should not be blurred.
type NextExposure = Callable[[float], tuple[float, float] | None]
type Tell = Callable[[str, str, bool], None]  # kind, message, whether it is a fault


class Step(NamedTuple):
    target_um: Vector | None = None
    ask_again_s: float = math.inf  # where the move only waits for an exposure to pass
    glide_s: float = 0  # how long the move should take, where it is not to be waited for


class Navigator:
    def __init__(
        self,
        stage: Stage,
        field_um: float,
        frame_period_s: float,
        search: SearchSettings,
        tell: Tell,
        on_search: Callable[[], None],
    ) -> None:
        self._range_um = stage.range_um
        self.next_exposure: NextExposure = lambda time_s: None
        self._move_timing_s = stage.move_timing_s
        self._field_um = field_um
        self._frame_period_s = frame_period_s
        self._settings = search
        self._tell = tell
        self._on_search = on_search
        self.start_afresh()

    def start_afresh(self) -> None:
        self.bounds_um = self._range_um
        self._motion = WormMotion()
        self._has_news = False
        self._looked_s = -math.inf  # the last frame, with or without a worm
        self._seen_since_s = math.inf
        self._missing_since_s = math.inf
        self._at_range_end = False
        self._stops: Iterator[Vector] | None = None
        self._stop_um: Vector | None = None
        self._search_centre_um = Vector()
        self._search_end_s = math.inf

    @property
    def is_searching(self) -> bool:
        return self._stop_um is not None and self._missing_since_s < math.inf

    def see(self, time_s: float, worm_um: Vector | None) -> None:
        self._looked_s = time_s
        if worm_um is None:
            self._missing_since_s = min(self._missing_since_s, time_s)
            if time_s - self._missing_since_s > self._settings.wait_s / 2:
                self._seen_since_s = math.inf
            return
        self._motion.see(time_s, worm_um)
        self._has_news = True
        self._missing_since_s = math.inf
        self._seen_since_s = min(self._seen_since_s, time_s)
        # A glimpse only pauses a search, so that a false one cannot restart it for ever.
        if time_s - self._seen_since_s >= SEEN_FOR_SURE_S:
            self._stops = self._stop_um = None

    def go_blind(self) -> None:
        """Plan nothing until the next frame."""
        self._looked_s = -math.inf

    def fence(self, position_um: Vector, blocked: Vector) -> None:
        """Never again go beyond here in the directions (±1 or 0 on each axis) that were blocked."""
        sides = zip((self.bounds_um.x, self.bounds_um.y), position_um, blocked, strict=True)
        self.bounds_um = Rectangle(
            *((at if way < 0 else low, at if way > 0 else high) for (low, high), at, way in sides)
        )

    def towards(self, stage_um: Vector, aim_um: Vector) -> Vector:
        """The aim, or as much of the way as one move may go."""
        aim_um, longest_um = self.bounds_um.nearest(aim_um), LONGEST_MOVE * self._field_um
        if abs(aim_um - stage_um) <= longest_um:
            return aim_um
        return self.bounds_um.nearest(stage_um + (aim_um - stage_um).no_longer_than(longest_um))

    def next_step(
        self, now_s: float, stage_um: Vector, at_rest_since_s: float, glider: Glider | None
    ) -> Step:
        if now_s - self._looked_s > 0.5 + 2 * self._frame_period_s:
            return Step()  # never move blind
        if self._has_news:
            glide = glider and self._glide(glider, now_s, stage_um)
            return glide or self._follow(now_s, stage_um, at_rest_since_s)
        if (
            self._looked_s - self._missing_since_s >= self._settings.wait_s
            and self._looked_s > at_rest_since_s
        ):
            return Step(self._search(now_s, stage_um))
        return Step()

    def _glide(self, glider: Glider, now_s: float, stage_um: Vector) -> Step | None:
        glide = glider.plan(now_s, stage_um, self._motion, self.next_exposure(now_s))
        if not glide:
            return None
        self._has_news = False
        self._watch_range(stage_um + glide.way_um)
        return Step(self.towards(stage_um, stage_um + glide.way_um), glide_s=glide.duration_s)

    def _follow(self, now_s: float, stage_um: Vector, at_rest_since_s: float) -> Step:
        """Aim where the worm will be halfway through the rest that follows the move."""
        _, arrival_s = self._move_timing_s(abs(self._motion.predict_um(now_s) - stage_um))
        hold_s = max(self._frame_period_s - arrival_s, SHORTEST_HOLD_S)
        aim_um = self._motion.predict_um(now_s + arrival_s + hold_s / 2)
        self._watch_range(aim_um)
        way_um = self.towards(stage_um, aim_um) - stage_um
        is_urgent = abs(way_um) > URGENT_OFFSET * self._field_um
        if is_urgent and self._looked_s <= at_rest_since_s:
            return Step()  # long moves in a row would leave no frame at rest, and only those show a stall
        ask_again_s = math.inf
        while abs(way_um) >= SHORTEST_MOVE * self._field_um:
            start_s, end_s = self._move_timing_s(abs(way_um))
            exposure = self.next_exposure(now_s + start_s)
            if is_urgent or exposure is None or now_s + end_s <= exposure[0]:
                self._has_news = False
                return Step(self.bounds_um.nearest(stage_um + way_um))
            ask_again_s = exposure[1] - start_s
            way_um *= 0.5
        self._has_news = ask_again_s < math.inf
        return Step(None, ask_again_s)

    def _watch_range(self, aim_um: Vector) -> None:
        allowed_um = self.bounds_um.nearest(aim_um)
        if not self._at_range_end and abs(aim_um - allowed_um) > 0.1 * self._field_um:
            self._at_range_end = True
            message = f"The worm has left the stage's range at {allowed_um.x:.0f}, {allowed_um.y:.0f} µm."
            self._tell("end of range", f"{message} The stage goes no further.", True)
        self._at_range_end &= aim_um != allowed_um

    def _search(self, now_s: float, stage_um: Vector) -> Vector | None:
        if self._stops is None:
            self._start_search(now_s, stage_um)
        if self._stop_um and now_s >= self._search_end_s:
            self._search_end_s = math.inf
            self._stops, self._stop_um = iter(()), self._search_centre_um
            self._tell("search ended", f"No worm was found in {self._settings.time_limit_s:g} s.", False)
        if self._stops is None or self._stop_um is None:
            return None
        target_um = self.towards(stage_um, self._stop_um)
        if abs(self.bounds_um.nearest(self._stop_um) - target_um) < 0.2 * self._field_um:
            self._stop_um = next(self._stops, None)
        return target_um

    def _start_search(self, now_s: float, stage_um: Vector) -> None:
        was_seen = self._motion.time_s > -math.inf
        self._search_centre_um = self._motion.predict_um(now_s) if was_seen else stage_um
        radius_um = self._settings.radius_um if self._settings.time_limit_s else 0
        self._stops = search_stops(self._search_centre_um, radius_um, self._field_um, self.bounds_um)
        self._search_end_s = now_s + self._settings.time_limit_s
        self._stop_um = next(self._stops, None)
        if self._stop_um:
            self._on_search()
            self._tell("searching", f"Searching within {radius_um / 1000:g} mm.", False)
