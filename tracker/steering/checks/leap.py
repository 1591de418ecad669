"""Notices, from the worm alone and within a second, that moves do not bring it to the middle."""

from typing import NamedTuple

from drivers.geometry import Vector
from tracker.steering.motion import FASTEST_UM_PER_S
from tracker.steering.stage_path import Place
from tracker.steering.verdict import Verdict, steers_badly

LONGEST_GAP_S = 1.1
DOUBT_S = 10
NOISE_PX = 10


class Look(NamedTuple):
    """The worm in one frame."""

    time_s: float
    place: Place
    from_middle_um: Vector
    area_px: float


class LeapCheck:
    """When the worm seems to have leapt during a move, the move is taken back.

    Two looks from one place give the worm's own velocity, and so what the move between them really did.
    A slip of the finder can fake that once, so a verdict takes two such moves with no good one between.
    """

    def __init__(self, um_per_px: float) -> None:
        self._noise_um = NOISE_PX * um_per_px
        self._last: Look | None = None
        self._suspect: tuple[Look, Look] | None = None
        self._was_wrong = False
        self._judged_s = 0.0

    @property
    def retreat_um(self) -> Vector | None:
        """Where the stage should go and wait, while a move is under suspicion."""
        return self._suspect[0].place.reported_um if self._suspect else None

    @property
    def has_doubts(self) -> bool:
        return self._was_wrong or self._suspect is not None

    def is_back(self, stage_um: Vector) -> bool:
        """A stage with encoders never reads exactly the same twice."""
        return self.retreat_um is not None and abs(stage_um - self.retreat_um) < self._noise_um / 2

    def see(self, place: Place, look: Look | None) -> Verdict | None:
        """Takes frames with the stage at rest."""
        if self._suspect:
            before, after = self._suspect
            if not self.is_back(place.reported_um):
                return None
            self._suspect, self._last = None, look
            return self._judge(before, after, look) if look and _same_worm(before, look) else None
        if look:
            last, self._last = self._last, look
            if last and look.time_s - last.time_s < LONGEST_GAP_S:
                self._suspect = (last, look) if self._is_wrong(last, look, Vector(), 1) else None
                went_well = self._is_telling(last, look) and abs(_gain(last, look, Vector()) - 1) < 0.5
                self._was_wrong &= not went_well and look.time_s < self._judged_s + DOUBT_S
        return None

    def forget(self) -> None:
        self._suspect = self._last = None

    def _judge(self, before: Look, after: Look, back: Look) -> Verdict | None:
        drift_um = back.from_middle_um - before.from_middle_um + back.place.table_um - before.place.table_um
        crawl_um = drift_um * ((after.time_s - before.time_s) / (back.time_s - before.time_s))
        self._judged_s = back.time_s
        was_wrong, self._was_wrong = self._was_wrong, self._is_wrong(before, after, crawl_um, 0.5)
        if not (was_wrong and self._was_wrong):
            return None
        return Verdict.STALLED if abs(_gain(before, after, crawl_um)) < 0.3 else Verdict.PUSHED_AWAY

    def _is_telling(self, before: Look, after: Look) -> bool:
        return abs(after.place.table_um - before.place.table_um) >= self._noise_um and _same_worm(
            before, after
        )

    def _is_wrong(self, before: Look, after: Look, crawl_um: Vector, speed_share: float) -> bool:
        if not self._is_telling(before, after):
            return False
        move_um = after.place.table_um - before.place.table_um
        leap_um = abs(move_um + after.from_middle_um - before.from_middle_um - crawl_um)
        possible_um = speed_share * FASTEST_UM_PER_S * (after.time_s - before.time_s) + self._noise_um
        return leap_um > possible_um and steers_badly(_gain(before, after, crawl_um))


def _gain(before: Look, after: Look, crawl_um: Vector) -> complex:
    shift_um = after.from_middle_um - before.from_middle_um - crawl_um
    return -complex(shift_um) / complex(after.place.table_um - before.place.table_um)


def _same_worm(one: Look, other: Look) -> bool:
    return 0.5 < one.area_px / other.area_px < 2
