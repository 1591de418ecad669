"""The test moves of `wormtrack calibrate`."""

import itertools
import math
import threading
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from drivers.camera import Camera, Frame, Image
from drivers.clock import Clock
from drivers.errors import InputError, WormtrackError
from drivers.geometry import Vector
from drivers.stage import LONGEST_BLIND_JOG_UM, Stage
from tracker.calibrating.fit import Stop, fit_delay_s, fit_geometry
from tracker.calibrating.shift import View
from tracker.settings.calibration import Calibration
from tracker.settings.checking import changed
from tracker.steering.stage_path import StagePath

SETTLE_S = 0.3  # longer than any camera's delay
FIRST_PROBE_UM = 10
LONGEST_PROBE_UM = 1950  # all steps together
LONGEST_ARM_UM = 700

# As shares of the frame's shorter side.
CLEAR_SHIFT = 0.03
ARM = 0.24  # on each axis; even at 45° this stays within what a View can measure
WORST_RESIDUAL = 0.003

MOST_BACKLASH = 0.42  # of an arm; the stage turns back by half of one
MOST_SMEAR = 0.02  # of the frame's shorter side
USUAL_MOVES = 20
AVERAGED_FRAMES = 4
FRAMES_IN_MOTION = 4
ARRIVED_PX = 0.5  # this near the end of a move, later frames tell nothing more


@dataclass(frozen=True)
class Watch:
    """`on_progress` gets a rough share done and the newest image; `stop` halts the stage."""

    on_progress: Callable[[float, Image], object] = lambda share, image: None
    stop: threading.Event = field(default_factory=threading.Event)


class CalibrationError(WormtrackError):
    """The view does not allow a calibration that can be trusted."""


def measure_calibration(
    camera: Camera, stage: Stage, clock: Clock, watch: Watch | None = None
) -> Calibration:
    """Needs no origin, stays within about 2 mm, and ends where it began."""
    if not stage.can_move:
        raise InputError("A rig with no stage cannot make test moves. Type um_per_px under [calibration].")
    trial = _Trial(camera, stage, clock, watch or Watch())
    listener = stage.on_position
    try:
        calibration = trial.measure()
    except CalibrationError, InputError:
        trial.go(Vector())
        raise
    finally:
        stage.on_position = listener
    trial.go(Vector())
    return calibration


class _Trial:
    """Places are relative to where the stage stood at first."""

    def __init__(self, camera: Camera, stage: Stage, clock: Clock, watch: Watch) -> None:
        self._watch = watch
        self._moves = 0
        self._camera = camera
        self._stage = stage
        self._clock = clock
        self._side_px = min(camera.info.width_px, camera.info.height_px)
        self._start_um = stage.read_position_um()
        self._place_um = Vector()
        self._direction = Vector(1, 1)

    def measure(self) -> Calibration:
        arm_um = min(self._probe_um_per_px() * ARM * self._side_px, LONGEST_ARM_UM)
        if abs(self._place_um + Vector(arm_um, arm_um)) > LONGEST_BLIND_JOG_UM:
            self.go(Vector())  # a stage with no origin would refuse the direct way
        self.go(Vector(-arm_um, -arm_um))
        self.go(Vector())
        reference, reference_direction = self._still_view(), self._direction
        stops = []
        for corner in (Vector(1, 1), Vector(-1, 1), Vector(-1, -1), Vector(1, -1)):
            # The way back to each inner stop comes from the other side, which shows the backlash.
            for share in (1, 0.5):
                self.go(corner * arm_um * share)
                if (shift_px := reference.shift_px(self._still_view())) is None:
                    raise _unclear_view(reference.saw_rivals)
                stops.append(Stop(self._place_um, self._direction, shift_px))
        geometry = fit_geometry([Stop(Vector(), reference_direction, Vector()), *stops])
        if max(geometry.backlash_um) > MOST_BACKLASH * arm_um:
            raise CalibrationError(
                f"The stage has over {MOST_BACKLASH * arm_um:.0f} µm of backlash, too much to measure "
                "at this magnification. Tighten its nuts or belts."
            )
        if (geometry.residual_px or 0) > WORST_RESIDUAL * self._side_px:
            raise CalibrationError(
                f"The test moves disagree by {geometry.residual_px:.1f} px. Fix the plate firmly, choose "
                "a view with still texture, and check that both axes move equally far for each step."
            )
        delay_s = self._measure_delay_s(reference, geometry, arm_um)
        return changed(geometry, camera_delay_ms=round(1000 * delay_s, 1) + 0.0)  # never −0

    def go(self, place_um: Vector) -> None:
        step_um = place_um - self._place_um
        if self._stage.has_origin and self._start_um + place_um not in self._stage.range_um:
            raise InputError(
                "The test moves need more room. Move the stage at least 2 mm inside the rig's range, "
                "and calibrate again."
            )
        self._place_um = self._stage.jog(step_um, self._watch.stop) - self._start_um
        if self._watch.stop.is_set():
            raise CalibrationError("Calibration was stopped, and nothing was changed.")
        self._moves += 1
        self._direction = Vector(math.copysign(1, step_um.x), math.copysign(1, step_um.y))

    def _probe_um_per_px(self) -> float:
        """The scale is unknown, so start small. Two like shifts in a row show the backlash taken up."""
        view, saw_rivals, step_um, last_shift_px = self._still_view(), False, FIRST_PROBE_UM, Vector()
        while self._place_um.x + step_um <= LONGEST_PROBE_UM:
            self.go(self._place_um + Vector(step_um, 0))
            earlier, view = view, self._still_view()
            shift_px = earlier.shift_px(view) or Vector()
            saw_rivals |= earlier.saw_rivals
            if abs(shift_px) < CLEAR_SHIFT * self._side_px:
                step_um *= 2
            elif abs(shift_px - last_shift_px) < 0.1 * abs(shift_px):
                return step_um / abs(shift_px)
            last_shift_px = shift_px
        raise _unclear_view(saw_rivals)

    def _measure_delay_s(self, reference: View, geometry: Calibration, arm_um: float) -> float:
        """Frames taken during a move show where the stage was, and so when they were exposed."""
        path = StagePath(geometry.backlash_um)
        self._stage.on_position = path.add
        span_um = self._sharp_span_um(geometry, arm_um)
        self.go(Vector(-span_um, arm_um / 2))
        self._frames_until_still()
        reference_x_um = self._start_um.x - geometry.backlash_um[0] / 2
        seen_x_um: list[tuple[float, float]] = []
        in_motion = 0
        for attempt, side in zip(range(60), itertools.cycle((1, -1))):
            self._clock.sleep(attempt * 0.013)  # so that a slow camera does not always miss the move
            self.go(Vector(side * span_um, arm_um / 2))
            frames = self._frames_until_still()
            end_x_um = self._place_um.x + (side < 0) * geometry.backlash_um[0]
            for frame in frames[:: math.ceil(len(frames) / 20)]:
                if shift_px := reference.shift_px(View(frame.image)):
                    x_um = -geometry.to_um(shift_px).x
                    seen_x_um.append((frame.time_s - self._camera.info.exposure_s / 2, reference_x_um + x_um))
                    in_motion += abs(x_um) < 0.8 * span_um - geometry.backlash_um[0]
                    if abs(x_um - end_x_um) < ARRIVED_PX * geometry.um_per_px:
                        break
            if in_motion >= FRAMES_IN_MOTION:
                return fit_delay_s(path, seen_x_um, self._camera.info.exposure_s)
        raise CalibrationError(
            "No frame taken during a move was sharp enough. Shorten the exposure, or lower speed_um_per_s."
        )

    def _sharp_span_um(self, geometry: Calibration, span_um: float) -> float:
        """Half a move that smears a frame only a little. Shorter moves are slower."""
        smear_um = MOST_SMEAR * self._side_px * geometry.um_per_px
        while span_um > smear_um / 2 + 2 * geometry.backlash_um[0]:
            start_s, end_s = self._stage.move_timing_s(2 * span_um)
            if 4 * span_um / (end_s - start_s) * self._camera.info.exposure_s <= smear_um:
                break
            span_um *= 0.8
        return span_um

    def _still_view(self) -> View:
        frames = self._frames_until_still()[-1:]
        while len(frames) < min(AVERAGED_FRAMES, self._camera.info.frame_rate_hz / 5):
            frames.append(self._grab())
        return View(sum((frame.image for frame in frames), np.zeros(frames[0].image.shape, np.float32)))

    def _frames_until_still(self) -> list[Frame]:
        still_s = self._clock.now() + SETTLE_S + self._camera.info.exposure_s
        frames = [self._grab()]
        while frames[-1].time_s < still_s:
            frames.append(self._grab())
        return frames

    def _grab(self) -> Frame:
        frame = self._camera.await_frame()
        self._watch.on_progress(min(self._moves / USUAL_MOVES, 0.95), frame.image)
        return frame


def _unclear_view(saw_rivals: bool) -> CalibrationError:
    if saw_rivals:
        return CalibrationError(
            "The view is ambiguous: its pattern repeats. Use irregular texture, such as a lawn, not a grid."
        )
    return CalibrationError(
        "The view is blank, or does not move with the stage. "
        "Focus on agar with tracks, dust or a lawn, and check that the motors have power."
    )
