"""An open microscope: owns the devices and their threads, takes orders, and makes recordings."""

from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from drivers.clock import Worker
from drivers.errors import CameraError, InputError
from drivers.geometry import Vector
from tracker.capture.computer import quick_thread_switches
from tracker.capture.locator import Locator
from tracker.capture.loop import Loop
from tracker.capture.metadata import describe
from tracker.capture.schedule import Schedule
from tracker.capture.shot import News
from tracker.capture.status import State, Status
from tracker.capture.take import Take
from tracker.devices import Devices
from tracker.finding.finder import WormFinder
from tracker.recording.saver import Saver
from tracker.recording.schema import Ending, Event
from tracker.recording.writer import usual_stored_bytes
from tracker.settings.calibration import Calibration
from tracker.settings.plan import Plan
from tracker.steering.follower import Follower
from tracker.steering.pilot import Pilot
from tracker.steering.stage_path import StagePath

ROUNDING_UM = 20  # a move to the very end of the range may round to a step beyond it


class Session:
    """Looks at every frame from entering to leaving, whether or not it is recording.

    With `follow`, it steers from the first frame, and refuses to open if it could not. Orders return at
    once, with a future. `on_event` is called on the session's threads, and must not wait.
    """

    def __init__(
        self,
        devices: Devices,
        finder: WormFinder,
        *,
        follow: bool = True,
        on_event: Callable[[Event], None] = lambda event: None,
    ) -> None:
        self.devices = devices
        self._finder = finder
        self._follows = follow
        self._on_event = on_event

    def __enter__(self) -> Self:
        devices = self.devices
        with ExitStack() as opened:
            opened.enter_context(quick_thread_switches())
            if self._follows:
                self._check_calibration()
            # Listening from the start gives the very first frame its position too.
            path = StagePath(devices.rig.calibration.backlash_um if devices.rig.calibration else (0, 0))
            devices.stage.on_position = path.add
            opened.enter_context(devices.stage)
            if self._follows:
                self._check_controller()
            if devices.homes_here:
                devices.stage.home(here=True)
            if self._follows:
                self._check_position(devices.stage.has_origin, devices.stage.read_position_um())
            opened.enter_context(devices.camera)
            self._loop = loop = Loop(devices, self._finder, self._on_event)
            if devices.stage.can_move:
                follower = self._make_follower(path)
                loop.pilot = Pilot(
                    devices.stage, path, devices.clock, follower, loop.tell, follows=self._follows
                )
                opened.callback(loop.pilot.worker.join)
                opened.callback(loop.pilot.quit)
            self._locator = Locator(devices.rig.calibration, loop.pilot)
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

    def status(self) -> Status:
        loop, pilot = self._loop, self._loop.pilot
        stage_um = pilot.position_um if pilot else Vector()
        worm_um = self._locator.latest_worm_um(loop.recent.copy())
        return Status(
            self._state(), loop.latest, self.devices.camera.info, stage_um, worm_um, loop.frames_seen
        )

    def start_recording(
        self,
        path: Path,
        plan: Plan,
        publish: Callable[[News], None] = lambda news: None,
        asked_to_end: Callable[[], Ending | None] = lambda: None,
    ) -> Take:
        """The session's threads call `publish` and `asked_to_end`. Close the take once it has ended.

        Following ends with the recording.
        """
        devices, camera, pilot = self.devices, self.devices.camera.info, self._loop.pilot
        if self._loop.take_under_way:
            raise InputError("A recording is already under way. Stop it first.")
        if self._loop.feed.is_lost:
            raise CameraError(f"{camera.name} sends no frames. Check its cable.")
        self._check_ready()
        saver, schedule = self._new_saver(path, plan)
        lost_after_s = max(devices.rig.search.wait_s, 2.5 / camera.frame_rate_hz)
        take = Take(saver, schedule, self._locator, lost_after_s, publish, asked_to_end)
        if pilot and pilot.follower:
            pilot.follower.navigator.next_exposure = schedule.next_exposure
        self._loop.take = take
        return take

    def rehearse(self, path: Path, plan: Plan) -> None:
        """Before entering: raise whatever would refuse this recording from a new origin."""
        self._check_calibration()
        self._check_position(True, Vector())
        with self.devices.camera:
            self._new_saver(path, plan)[0].close(Ending.STOPPED)
        path.unlink()

    def follow(self, point_px: tuple[float, float] | None = None) -> Future[None]:
        """Take the worm nearest a pixel, or the middle, and keep it centred. With none in view, search."""
        self._check_ready()
        if point_px and (take := self._loop.take):
            take.identity.is_in_doubt = True
        chosen = self._loop.orders.add(lambda: self._finder.follow(point_px))
        return self._loop.pilot.follow() if self._loop.pilot else chosen

    def resume(self) -> Future[None]:
        """Keep the animal that the finder already has centred, without choosing afresh."""
        self._check_ready()
        return self._pilot().follow()

    def stop_stage(self) -> None:
        if self._loop.pilot:
            self._loop.pilot.stop()

    def move_to(self, target_um: Vector) -> Future[None]:
        """Like every manual move, this ends following."""
        return self._pilot().command(lambda stage, cancel: stage.move_to(target_um, cancel))

    def jog(self, step_um: Vector) -> Future[None]:
        return self._pilot().command(lambda stage, cancel: stage.jog(step_um, cancel))

    def centre_on(self, point_px: tuple[float, float]) -> Future[None]:
        calibration, camera = self._steering_calibration(), self.devices.camera.info
        if calibration is None:
            raise InputError("Only a calibrated stage can centre on a point. Calibrate the rig first.")
        return self.jog(calibration.from_middle_um(point_px, (camera.height_px, camera.width_px)))

    def home(self, *, here: bool = False) -> Future[None]:
        if self._loop.take_under_way:
            raise InputError("The origin cannot change during a recording. Stop the recording first.")
        return self._pilot().command(lambda stage, cancel: stage.home(here=here, cancel=cancel))

    def adjust_camera(self, exposure_ms: float | None = None, gain: float | None = None) -> Future[None]:
        return self._loop.orders.add(lambda: self.devices.camera.adjust(exposure_ms, gain))

    def _new_saver(self, path: Path, plan: Plan) -> tuple[Saver, Schedule]:
        devices, camera = self.devices, self.devices.camera.info
        schedule = Schedule(plan, camera, devices.is_live)
        expected_bytes = round((schedule.planned_frames or 0) * usual_stored_bytes(camera))
        metadata = describe(devices, plan, schedule.rate_hz, self._finder.method)
        return Saver(path, metadata, devices.clock, devices.disk, expected_bytes), schedule

    def _pilot(self) -> Pilot:
        if self._loop.pilot is None:
            raise InputError("This rig has no stage to move.")
        return self._loop.pilot

    def _make_follower(self, path: StagePath) -> Follower | None:
        devices, calibration = self.devices, self._steering_calibration()
        if calibration is None:
            return None
        return Follower(
            devices.stage, path, devices.camera.info, calibration, devices.rig.search, self._loop.tell
        )

    def _steering_calibration(self) -> Calibration | None:
        calibration = self.devices.rig.calibration
        return calibration if calibration and calibration.can_steer else None

    def _state(self) -> State:
        pilot, shot = self._loop.pilot, self._loop.latest
        if self._loop.feed.is_lost:
            return State.CAMERA_LOST
        if pilot:
            if not pilot.is_connected:
                return State.STAGE_LOST
            if not pilot.has_origin or (pilot.judge and pilot.judge.has_lost_steps):
                return State.NO_ORIGIN
            if not pilot.judge or pilot.judge.verdict:
                return State.NOT_CALIBRATED
            if not pilot.is_following:
                return State.HOLDING
            if pilot.follower and pilot.follower.navigator.is_searching:
                return State.SEARCHING
        return State.FOLLOWING if shot and shot.found else State.NO_WORM

    def _check_ready(self) -> None:
        self._check_calibration()
        self._check_controller()
        if pilot := self._loop.pilot:
            self._check_position(pilot.has_origin, pilot.position_um)
            if pilot.judge and pilot.judge.verdict:
                raise InputError(pilot.judge.verdict.value[1])

    def _check_calibration(self) -> None:
        rig = self.devices.rig
        if self.devices.stage.can_move and not self._steering_calibration():
            raise InputError(
                "This rig is not calibrated, so it cannot steer. Run `wormtrack calibrate` first."
            )
        if rig.calibration and rig.camera and rig.calibration.binning != rig.camera.binning:
            raise InputError(
                f"The calibration is for binning {rig.calibration.binning}, and the camera is set to "
                f"{rig.camera.binning}. Run `wormtrack calibrate` again."
            )

    def _check_controller(self) -> None:
        if self.devices.stage.why_unfit:
            raise InputError(self.devices.stage.why_unfit)

    def _check_position(self, has_origin: bool, position_um: Vector) -> None:
        if not has_origin:
            raise InputError(self.devices.stage.why_no_origin)
        if abs(self.devices.stage.range_um.nearest(position_um) - position_um) > ROUNDING_UM:
            raise InputError("The stage is outside the rig's range. Bring it in with `wormtrack move`.")
