"""An open microscope: owns the devices and their threads, and makes recordings."""

import dataclasses
from collections.abc import Callable
from contextlib import ExitStack
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

from drivers.clock import Worker
from drivers.errors import InputError
from drivers.stage import NO_ORIGIN
from tracker.capture.locator import Locator
from tracker.capture.loop import Loop
from tracker.capture.schedule import Schedule
from tracker.capture.shot import Snapshot
from tracker.capture.take import Take
from tracker.devices import Devices
from tracker.finding.finder import WormFinder
from tracker.recording.saver import Saver
from tracker.recording.schema import Ending, Event
from tracker.settings.plan import Plan
from tracker.steering.pilot import Pilot
from tracker.steering.stage_path import StagePath

USUAL_STORED_SHARE = 0.1  # of a raw frame, for checking the room on the disk before starting


class Session:
    """Follows the worm from entering to leaving, whether or not it is recording."""

    def __init__(self, devices: Devices, finder: WormFinder) -> None:
        self.devices = devices
        self._finder = finder

    def __enter__(self) -> Self:
        devices = self.devices
        with ExitStack() as opened:
            self._check_calibration()
            calibration = devices.rig.calibration
            # Listening from the start gives the very first frame its position too.
            path = StagePath(calibration.backlash_um if calibration else (0, 0))
            devices.stage.on_position = path.add
            opened.enter_context(devices.stage)
            if not devices.stage.has_origin:
                raise InputError(NO_ORIGIN)
            opened.enter_context(devices.camera)
            self._loop = loop = Loop(devices, self._finder)
            if devices.stage.can_move and calibration:
                info, search = devices.camera.info, devices.rig.search
                loop.pilot = Pilot(devices.stage, path, devices.clock, info, calibration, search, loop.tell)
                opened.callback(loop.pilot.worker.join)
                opened.callback(loop.pilot.quit)
            self._worker = Worker(devices.clock, "capture loop", loop.run)
            opened.callback(self._worker.join)
            opened.callback(loop.quit.set)
            self._opened = opened.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._opened.close()

    @property
    def has_ended(self) -> bool:
        """The footage is over, or the loop has failed; leaving the session then raises why."""
        return self._worker.done.is_set()

    def start_recording(
        self,
        path: Path,
        plan: Plan,
        publish: Callable[[Snapshot | Event], None],
        asked_to_end: Callable[[], Ending | None],
    ) -> Take:
        devices, camera, pilot = self.devices, self.devices.camera.info, self._loop.pilot
        schedule = Schedule(plan, camera)
        frame_bytes = camera.width_px * camera.height_px * (1 if camera.bit_depth <= 8 else 2)
        expected_bytes = round((schedule.planned_frames or 0) * frame_bytes * USUAL_STORED_SHARE)
        saver = Saver(path, self._describe(plan, schedule), devices.clock, devices.disk, expected_bytes)
        locator = Locator(devices.rig.calibration, pilot, camera.exposure_s)
        lost_after_s = max(devices.rig.search.wait_s, 2.5 / camera.frame_rate_hz)
        take = Take(saver, schedule, locator, lost_after_s, devices.is_live, publish, asked_to_end)
        if pilot:
            pilot.navigator.next_exposure = schedule.next_exposure
        self._loop.take = take
        return take

    def _check_calibration(self) -> None:
        rig = self.devices.rig
        if self.devices.stage.can_move and not (rig.calibration and rig.calibration.can_steer):
            raise InputError(
                "This rig is not calibrated, so it cannot steer. Run `wormtrack calibrate` first."
            )
        if rig.calibration and rig.camera and rig.calibration.binning != rig.camera.binning:
            raise InputError(
                f"The calibration is for binning {rig.calibration.binning}, and the camera is set to "
                f"{rig.camera.binning}. Run `wormtrack calibrate` again."
            )

    def _describe(self, plan: Plan, schedule: Schedule) -> dict[str, Any]:
        rig = self.devices.rig.model_dump(mode="json")
        calibration, simulator = rig.pop("calibration"), rig.pop("simulator")
        return {
            "software_version": version("wormtrack"),
            "start_time": datetime.now().astimezone().isoformat(timespec="milliseconds"),
            "method": self._finder.method,
            "rate_hz": schedule.rate_hz,
            "duration_s": plan.duration_s,
            "camera": dataclasses.asdict(self.devices.camera.info),
            "calibration": calibration,
            "experiment": plan.experiment.model_dump(),
            "rig": rig,
            "simulator": simulator if self.devices.true_centroid_um else None,
        }
