"""Weighs the three checks into one verdict, and says since when positions are wrong."""

import math
import threading

from drivers.camera import CameraInfo, Image
from tracker.finding.found import Found
from tracker.settings.calibration import Calibration
from tracker.steering.checks.crawl import CrawlCheck
from tracker.steering.checks.leap import LeapCheck, Look
from tracker.steering.checks.plate import PlateCheck
from tracker.steering.navigator import Tell
from tracker.steering.stage_path import Place
from tracker.steering.verdict import Verdict

SLOWEST_NOTICE_S = 15  # twice what the leap check takes with the slowest camera


class Judge:
    def __init__(self, camera: CameraInfo, calibration: Calibration, field_um: float, tell: Tell) -> None:
        self.verdict: Verdict | None = None
        self.leap = LeapCheck(calibration.um_per_px)
        self.plate = PlateCheck(calibration, field_um)
        self._crawl = CrawlCheck(calibration.um_per_px, camera.frame_rate_hz)
        self._tell = tell
        self.lock = threading.Lock()  # the pilot holds it while it shows frames; the last comes from the loop
        self._wrong_since_s = math.inf
        self._plate_has_slipped = False  # the crawl may tell of the same slip first

    @property
    def has_doubts(self) -> bool:
        return self.verdict is not None or self.leap.has_doubts or self.plate.has_doubts

    @property
    def may_steer(self) -> bool:
        return self.verdict not in (Verdict.STALLED, Verdict.PUSHED_AWAY)

    @property
    def has_lost_steps(self) -> bool:
        return self.verdict in (Verdict.STALLED, Verdict.SLIPPED)

    @property
    def wrong_since_s(self) -> float:
        """From when the worm's place is wrong. Trouble is always noticed later than it begins."""
        return self._wrong_since_s if self.verdict else math.inf

    def start_afresh(self) -> None:
        """For another worm, or another plate."""
        self.plate.start_afresh()
        self._crawl.start_afresh()
        self._plate_has_slipped = False

    def see_worm(self, time_s: float, place: Place, look: Look | None, is_gliding: bool) -> None:
        """`look` is None unless the worm is in sight, and alone."""
        if look and not is_gliding:
            self._crawl.see(time_s, place.table_um, look.from_middle_um)
        if place.is_at_rest:
            self._accept(self.leap.see(place, look), self._lately_right_s(time_s))

    def see_plate(self, time_s: float, place: Place, image: Image, worm: Found | None) -> None:
        """Takes frames that no move has blurred. The worm's crawl counts only where the plate is unclear."""
        plate = self.plate
        if not self.may_steer or not plate.is_due(time_s, place.table_um):
            return
        if verdict := plate.see(time_s, place.table_um, image, worm):
            if verdict is self.verdict is Verdict.SLIPPED and self._plate_has_slipped:
                verdict = Verdict.STALLED  # one slip moves the safe range by little, and is worth the worm
            self._plate_has_slipped |= verdict is Verdict.SLIPPED
            is_subtle = verdict is Verdict.SCALE_IS_OFF
            self._accept(verdict, plate.measured_right_s if is_subtle else plate.glanced_right_s)
        elif self.verdict or (plate.is_clear and not plate.has_doubts):
            self._crawl.acquit()
        elif verdict := self._crawl.judge():
            self._accept(verdict, self._crawl.right_until_s)

    def see_last(self, time_s: float, place: Place | None, image: Image, worm: Found | None) -> float:
        """From when the worm's place may be wrong, now that no later frame will settle a doubt."""
        with self.lock:
            is_right = place and self.plate.confirms(time_s, place.table_um, image, worm)
            if is_right is None and not self.verdict:
                self._accept(self._crawl.judge(), self._crawl.right_until_s)
                # On blank agar a slow camera can confirm nothing, and that is no reason for doubt.
                is_right = self._crawl.can_judge or not self.plate.is_usually_clear
            if self.verdict:
                return self._wrong_since_s
            return math.inf if is_right and not self.has_doubts else self._lately_right_s(time_s)

    def _lately_right_s(self, now_s: float) -> float:
        """Blank agar confirms no move, and one doubt must not cost the whole recording."""
        return max(self.plate.glanced_right_s, now_s - SLOWEST_NOTICE_S)

    def _accept(self, verdict: Verdict | None, right_until_s: float) -> None:
        if verdict is None or verdict is self.verdict:
            return
        if self.has_lost_steps and verdict is Verdict.SCALE_IS_OFF:
            return
        if self.verdict is None:
            self._wrong_since_s = right_until_s
        self.verdict = verdict
        self._tell(*verdict.value, True)
