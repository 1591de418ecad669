"""From sightings to the stage's next step, for as long as moves do what the calibration says."""

from collections import deque
from typing import NamedTuple

from drivers.camera import CameraInfo, Image
from drivers.geometry import Vector
from drivers.stage import Stage
from tracker.finding.found import Found
from tracker.settings.calibration import Calibration
from tracker.settings.rig import SearchSettings
from tracker.steering.checks.judge import Judge
from tracker.steering.checks.leap import Look
from tracker.steering.glide import SLOWEST_CAMERA_HZ, Glider
from tracker.steering.navigator import Navigator, Step, Tell
from tracker.steering.stage_path import StagePath

KEPT_SIGHTINGS = 256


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
        self.judge = Judge(camera, calibration, field_um, tell)
        self.navigator = Navigator(
            stage, field_um, 1 / camera.frame_rate_hz, search, tell, self.judge.plate.measure_next
        )
        can_glide = stage.can_glide and camera.frame_rate_hz >= SLOWEST_CAMERA_HZ
        self._glider = Glider(camera, calibration.um_per_px, field_um) if can_glide else None
        self._stage = stage
        self._path = path
        self._shape_px = camera.height_px, camera.width_px
        self._exposure_s = camera.exposure_s
        self._calibration = calibration
        self._sightings: deque[Sighting] = deque(maxlen=KEPT_SIGHTINGS)
        self._newest: tuple[Sighting, Image] | None = None

    def see(self, sighting: Sighting, image: Image) -> None:
        self._newest = sighting, image
        self._sightings.append(sighting)

    def next_step(self, now_s: float, stage_um: Vector, at_rest_since_s: float) -> Step:
        judge, is_gliding = self.judge, self._stage.is_gliding
        while self._sightings and judge.may_steer:
            if is_gliding and self._sightings[0].time_s + self._exposure_s / 2 > self._path.known_until_s:
                break
            with judge.lock:
                self._take_in(self._sightings.popleft(), is_gliding)
        if not judge.may_steer:
            return Step()
        if retreat_um := judge.leap.retreat_um:
            if judge.leap.is_back(stage_um):
                return Step()
            if self.navigator.towards(stage_um, retreat_um) == retreat_um:
                return Step(retreat_um)
            judge.leap.forget()
        # On blank agar only the worm shows what moves do, and it cannot show that of a glide.
        glider = None if judge.plate.is_blank(now_s) else self._glider
        return self.navigator.next_step(now_s, stage_um, at_rest_since_s, glider)

    def pause(self) -> None:
        """Plan nothing until the next frame."""
        self._sightings.clear()
        self.judge.leap.forget()
        self.navigator.go_blind()

    def start_afresh(self) -> None:
        """For another worm, or another plate."""
        self.pause()
        with self.judge.lock:
            self.judge.start_afresh()
        self.navigator.start_afresh()

    def _take_in(self, sighting: Sighting, is_gliding: bool) -> None:
        time_s, found = sighting
        if (place := self._path.during(time_s, self._exposure_s, at_rest_since=True)) is None:
            return
        look = worm_um = None
        if found:
            from_middle_um = self._calibration.from_middle_um(found.centroid_px, self._shape_px)
            worm_um = place.table_um + from_middle_um
            look = None if found.touches_other else Look(time_s, place, from_middle_um, found.area_px)
        self.navigator.see(time_s, worm_um)
        self.judge.see_worm(time_s, place, look, is_gliding)
        is_sharp = place.is_at_rest or (self._glider and place.speed_um_per_s <= self._glider.sharp_um_per_s)
        if is_sharp and (newest := self._newest) and newest[0] is sighting:
            self.judge.see_plate(time_s, place, newest[1], found)
