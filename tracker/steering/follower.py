"""From sightings to the stage's next step, for as long as moves do what the calibration says."""

import math
from collections import deque
from typing import NamedTuple

from drivers.camera import CameraInfo, Image
from drivers.geometry import Vector
from drivers.stage import Stage
from tracker.finding.found import Found
from tracker.settings.calibration import Calibration
from tracker.settings.rig import SearchSettings
from tracker.steering.glide import SLOWEST_CAMERA_HZ, Glider
from tracker.steering.navigator import Navigator, Step, Tell
from tracker.steering.plate_check import PlateCheck
from tracker.steering.stage_path import StagePath
from tracker.steering.verdict import Verdict
from tracker.steering.worm_check import Look, WormCheck

KEPT_SIGHTINGS = 256
SLOWEST_NOTICE_S = 15  # twice what the worm check takes with the slowest camera


class Sighting(NamedTuple):
    time_s: float  # the middle of the exposure
    found: Found | None


class Follower:
    """see() is for the capture loop's thread, and the rest for the pilot's."""

    def __init__(
        self,
        stage: Stage,
        path: StagePath,
        camera: CameraInfo,
        calibration: Calibration,
        search: SearchSettings,
        tell: Tell,
    ) -> None:
        field_um = min(camera.width_px, camera.height_px) * calibration.um_per_px
        self.verdict: Verdict | None = None
        self._wrong_since_s = math.inf
        self._worm_check = WormCheck(calibration.um_per_px)
        self._plate_check = PlateCheck(calibration, field_um)
        self.navigator = Navigator(
            stage, field_um, 1 / camera.frame_rate_hz, search, tell, self._plate_check.measure_next
        )
        if stage.can_glide and camera.frame_rate_hz >= SLOWEST_CAMERA_HZ:
            self.navigator.glider = Glider(camera, calibration.um_per_px, field_um)
        self._stage = stage
        self._path = path
        self._shape_px = camera.height_px, camera.width_px
        self._exposure_s = camera.exposure_s
        self._calibration = calibration
        self._tell = tell
        self._sightings: deque[Sighting] = deque(maxlen=KEPT_SIGHTINGS)
        self._newest: tuple[Sighting, Image] | None = None

    @property
    def calibration_holds(self) -> bool:
        return not (self.verdict or self._worm_check.has_doubts or self._plate_check.has_doubts)

    @property
    def may_steer(self) -> bool:
        return self.verdict in (None, Verdict.SCALE_IS_OFF, Verdict.SLIPPED)

    @property
    def has_lost_steps(self) -> bool:
        return self.verdict in (Verdict.STALLED, Verdict.SLIPPED)

    def doubted_since_s(self, now_s: float) -> float:
        """From when the worm's place may be wrong. Trouble is always noticed later than it begins."""
        if self.verdict:
            return self._wrong_since_s
        return math.inf if self.calibration_holds else self._lately_right_s(now_s)

    def see(self, sighting: Sighting, image: Image) -> None:
        self._newest = sighting, image
        self._sightings.append(sighting)

    def next_step(self, now_s: float, stage_um: Vector, at_rest_since_s: float) -> Step:
        while self._sightings and self.may_steer:
            if (
                self._stage.is_gliding
                and self._sightings[0].time_s + self._exposure_s / 2 > self._path.known_until_s
            ):
                break
            self._take_in(self._sightings.popleft())
        if not self.may_steer:
            return Step()
        if retreat_um := self._worm_check.retreat_um:
            if self._worm_check.is_back(stage_um):
                return Step()
            if self.navigator.towards(stage_um, retreat_um) == retreat_um:
                return Step(retreat_um)
            self._worm_check.forget()
        return self.navigator.next_step(now_s, stage_um, at_rest_since_s)

    def pause(self) -> None:
        """Plan nothing until the next frame."""
        self._sightings.clear()
        self._worm_check.forget()
        self.navigator.go_blind()

    def start_afresh(self) -> None:
        """For another worm, or another plate."""
        self.pause()
        self._plate_check.start_afresh()
        self.navigator.start_afresh()

    def _take_in(self, sighting: Sighting) -> None:
        time_s, found = sighting
        if (place := self._path.during(time_s, self._exposure_s, at_rest_since=True)) is None:
            return
        look = worm_um = None
        if found:
            from_middle_um = self._calibration.from_middle_um(found.centroid_px, self._shape_px)
            look, worm_um = (
                Look(time_s, place, from_middle_um, found.area_px),
                place.table_um + from_middle_um,
            )
        self.navigator.see(time_s, worm_um)
        if place.is_at_rest:
            verdict = self._worm_check.see(place, None if found and found.touches_other else look)
            self._accept(verdict, self._lately_right_s(time_s))
        glider = self.navigator.glider
        is_sharp = place.is_at_rest or (glider and place.speed_um_per_s <= glider.sharp_um_per_s)
        if is_sharp and (newest := self._newest) and newest[0] is sighting and self.may_steer:
            plate = self._plate_check
            verdict = plate.see(time_s, place.table_um, newest[1], found)
            is_subtle = verdict is Verdict.SCALE_IS_OFF
            self._accept(verdict, plate.measured_right_s if is_subtle else plate.glanced_right_s)

    def _lately_right_s(self, now_s: float) -> float:
        """Blank agar confirms no move, and one doubt must not cost the whole recording."""
        return max(self._plate_check.glanced_right_s, now_s - SLOWEST_NOTICE_S)

    def _accept(self, verdict: Verdict | None, right_until_s: float) -> None:
        if verdict is self.verdict is Verdict.SLIPPED:
            verdict = Verdict.STALLED  # one slip moves the safe range by little, and is worth the worm
        if (
            verdict
            and verdict is not self.verdict
            and not (self.has_lost_steps and verdict is Verdict.SCALE_IS_OFF)
        ):
            if self.verdict is None:
                self._wrong_since_s = right_until_s
            self.verdict = verdict
            self._tell(*verdict.value, True)
