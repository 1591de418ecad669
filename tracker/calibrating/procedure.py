"""The test moves of `wormtrack calibrate`."""

import itertools
import math

from drivers.camera import Camera, Frame
from drivers.clock import Clock
from drivers.errors import CameraError, InputError, WormtrackError
from drivers.geometry import Vector
from drivers.stage import Stage
from tracker.calibrating.fit import Stop, fit_delay_s, fit_geometry
from tracker.calibrating.shift import Reference
from tracker.settings.calibration import Calibration
from tracker.settings.checking import changed
from tracker.steering.stage_path import StagePath

SETTLE_S = 0.3  # longer than any camera's delay
PROBE_STEPS_UM = (10, 20, 40, 80, 160, 320, 640)
LONGEST_ARM_UM = 700

# As shares of the frame's shorter side.
CLEAR_SHIFT = 0.03
ARM = 0.115  # on each axis; even at 45° this stays within what a Reference can measure
WORST_RESIDUAL = 0.003

FRAMES_IN_MOTION = 4


class CalibrationError(WormtrackError):
    """The view does not allow a calibration that can be trusted."""


def measure_calibration(camera: Camera, stage: Stage, clock: Clock) -> Calibration:
    """Needs no origin, stays within about 2 mm, and ends where it began."""
    if not stage.can_move:
        raise InputError("A rig with no stage cannot make test moves. Type um_per_px under [calibration].")
    trial = _Trial(camera, stage, clock)
    try:
        calibration = trial.measure()
    except (CalibrationError, InputError):
        trial.go(Vector())
        raise
    trial.go(Vector())
    return calibration


class _Trial:
    """Places are relative to where the stage stood at first."""

    def __init__(self, camera: Camera, stage: Stage, clock: Clock) -> None:
        self._camera = camera
        self._stage = stage
        self._clock = clock
        self._side_px = min(camera.info.width_px, camera.info.height_px)
        self._start_um = stage.read_position_um()
        self._place_um = Vector()
        self._direction = Vector(1, 1)

    def measure(self) -> Calibration:
        arm_um = min(self._probe_um_per_px() * ARM * self._side_px, LONGEST_ARM_UM)
        self.go(Vector(-arm_um, -arm_um))
        self.go(Vector())
        reference, reference_direction = Reference(self._still_frame().image), self._direction
        stops = []
        for corner in (Vector(1, 1), Vector(-1, 1), Vector(-1, -1), Vector(1, -1)):
            # The way back to each inner stop comes from the other side, which shows the backlash.
            for share in (1, 0.5):
                self.go(corner * arm_um * share)
                if (shift_px := reference.shift_px(self._still_frame().image)) is None:
                    raise _unclear_view(reference)
                stops.append(Stop(self._place_um, self._direction, shift_px))
        geometry = fit_geometry([Stop(Vector(), reference_direction, Vector()), *stops])
        if (geometry.residual_px or 0) > WORST_RESIDUAL * self._side_px:
            raise CalibrationError(
                f"The test moves disagree by {geometry.residual_px:.1f} px. Fix the plate firmly, choose "
                "a view with still texture, and check that both axes move equally far for each step."
            )
        delay_s = self._measure_delay_s(reference, geometry, arm_um)
        return changed(geometry, camera_delay_ms=round(1000 * delay_s, 1))

    def go(self, place_um: Vector) -> None:
        step_um = place_um - self._place_um
        self._place_um = self._stage.jog(step_um) - self._start_um
        self._direction = Vector(math.copysign(1, step_um.x), math.copysign(1, step_um.y))

    def _probe_um_per_px(self) -> float:
        """The scale is unknown, so start small. Two like shifts in a row show the backlash taken up."""
        reference, saw_rivals = Reference(self._still_frame().image), False
        for step_um in PROBE_STEPS_UM:
            shifts_px = []
            for _ in range(3):
                self.go(self._place_um + Vector(step_um, 0))
                image = self._still_frame().image
                shifts_px.append(reference.shift_px(image))
                saw_rivals |= reference.saw_rivals
                reference = Reference(image)
                if not shifts_px[-1] or abs(shifts_px[-1]) < CLEAR_SHIFT * self._side_px:
                    break
                if len(shifts_px) > 1 and abs(shifts_px[-1] - shifts_px[-2]) < 0.1 * abs(shifts_px[-1]):
                    return step_um / abs(shifts_px[-1])
            if self._place_um.x > 2 * PROBE_STEPS_UM[-1] and shifts_px[-1] is None:
                break
        reference.saw_rivals = saw_rivals
        raise _unclear_view(reference)

    def _measure_delay_s(self, reference: Reference, geometry: Calibration, arm_um: float) -> float:
        """Frames taken during a move show where the stage was, and so when they were exposed."""
        path = StagePath(geometry.backlash_um)
        listener, self._stage.on_position = self._stage.on_position, path.add
        self.go(Vector(-arm_um, arm_um / 2))
        self._still_frame()
        reference_x_um = self._start_um.x - geometry.backlash_um[0] / 2
        seen_x_um: list[tuple[float, float]] = []
        in_motion = 0
        for attempt, side in zip(range(60), itertools.cycle((1, -1))):
            self._clock.sleep(attempt * 0.013)  # so that a slow camera does not always miss the move
            self.go(Vector(side * arm_um, arm_um / 2))
            frames = self._frames_until_still()
            for frame in frames[:: math.ceil(len(frames) / 20)]:
                if shift_px := reference.shift_px(frame.image):
                    x_um = -geometry.to_um(shift_px).x
                    seen_x_um.append((frame.time_s - self._camera.info.exposure_s / 2, reference_x_um + x_um))
                    in_motion += abs(x_um) < 0.85 * arm_um
            if in_motion >= FRAMES_IN_MOTION:
                self._stage.on_position = listener
                return fit_delay_s(path, seen_x_um)
        raise CalibrationError("No frame taken during a move was sharp enough. Shorten the exposure.")

    def _still_frame(self) -> Frame:
        return self._frames_until_still()[-1]

    def _frames_until_still(self) -> list[Frame]:
        info = self._camera.info
        still_s, frames = self._clock.now() + SETTLE_S + info.exposure_s, list[Frame]()
        while not frames or frames[-1].time_s < still_s:
            if (frame := self._camera.grab(3 + 2 / info.frame_rate_hz)) is None:
                raise CameraError(f"{info.name} sends no frames. Check its cable.")
            frames.append(frame)
        return frames


def _unclear_view(reference: Reference) -> CalibrationError:
    if reference.saw_rivals:
        return CalibrationError(
            "The view is ambiguous: its pattern repeats. Use irregular texture, such as a lawn, not a grid."
        )
    return CalibrationError(
        "The view is blank, or does not move with the stage. "
        "Focus on agar with tracks, dust or a lawn, and check that the motors have power."
    )
