"""A camera that sees the simulated plate from where the stage truly is."""

import dataclasses
import math
from collections.abc import Callable

from drivers.camera import Camera, CameraInfo, Frame, Image
from drivers.cameras.settings import CameraSettings
from drivers.cameras.stream.frame_ids import FrameCounter
from drivers.clock import Clock
from drivers.errors import CameraError, InputError
from drivers.geometry import Vector
from hardware_sim.camera.scene import Scene, Truth
from hardware_sim.camera.sensor import Sensor
from hardware_sim.computer.host import Host
from hardware_sim.faults import FaultKind, Faults
from hardware_sim.settings import SimSettings

BUFFER_S = 2  # frames that wait longer than this are overwritten
WELL_LIT_S = 0.005
HIGHEST_GIGE_ID = 65_535


class SimulatedCamera(Camera):
    """`truth` describes the frame last grabbed. It is for tests and the true_* columns, not for tracking."""

    truth: Truth

    def __init__(
        self,
        settings: CameraSettings,
        world: SimSettings,
        clock: Clock,
        faults: Faults,
        stage_um_at: Callable[[float], Vector],
    ) -> None:
        if settings.roi_px or settings.binning != 1:
            raise InputError(
                "The simulated camera has no roi_px or binning. "
                "Set width_px, height_px and px_per_mm under [simulator] instead."
            )
        self._clock = clock
        self._faults = faults
        self._host = Host(faults)
        self._stage_um_at = stage_um_at
        self._delay_s = world.delay_ms / 1000
        self.scene = Scene(world, faults, clock.now())
        self._sensor = Sensor(world, settings.bit_depth)
        exposure_s = settings.exposure_ms / 1000
        rate_hz = min(settings.frame_rate_hz, 1 / exposure_s)
        form = world.width_px, world.height_px, settings.bit_depth
        self.info = CameraInfo("Simulated camera", *form, rate_hz, exposure_s, gain=settings.gain or 0)
        self._opened_s: float | None = None
        self._index = 0
        self._counter = FrameCounter()

    def open(self) -> None:
        self._check_cable()
        self._expose(self._clock.now())  # compiles the drawing code before frames are due
        self._opened_s = self._clock.now()
        self._index = 0
        self._counter = FrameCounter()

    def close(self) -> None:
        self._host.set_clock(jumped=False)
        self._opened_s = None

    def adjust(self, exposure_ms: float | None = None, gain: float | None = None) -> None:
        if exposure_ms is not None:
            longest_ms = 1000 / self.info.frame_rate_hz
            if not 0 < exposure_ms <= longest_ms:
                raise InputError(f"At this frame rate the exposure must be between 0 and {longest_ms:g} ms.")
            self.info = dataclasses.replace(self.info, exposure_s=exposure_ms / 1000)
        if gain is not None:
            self.info = dataclasses.replace(self.info, gain=gain)

    def grab(self, timeout_s: float) -> Frame | None:
        if self._opened_s is None:
            raise CameraError("The simulated camera is not open.")
        self._host.act()
        deadline_s = self._clock.now() + timeout_s
        overwritten = (self._clock.now() - BUFFER_S - self._opened_s) * self.info.frame_rate_hz
        self._index = max(self._index, math.floor(overwritten))
        while True:
            start_s = self._opened_s + self._index / self.info.frame_rate_hz
            arrival_s = start_s + self.info.exposure_s + self._delay_s
            self._clock.sleep_until(min(arrival_s, deadline_s))
            self._check_cable()
            if arrival_s > deadline_s:
                return None
            index = self._index
            self._index += 1
            if not self._is_lost(index, arrival_s):
                frame_id, lost = self._counter.count(self._raw_id(index, self._opened_s))
                return Frame(self._expose(start_s), frame_id, arrival_s, lost, start_s - self._opened_s)

    def _expose(self, start_s: float) -> Image:
        exposure_s = self.info.exposure_s
        from_um, middle_um, to_um = (self._stage_um_at(start_s + share * exposure_s) for share in (0, 0.5, 1))
        # The smear is drawn even, so centre it on the mean position (by Simpson's rule).
        lean_um = (middle_um - (from_um + to_um) * 0.5) * (2 / 3)
        light, self.truth = self.scene.render(start_s + exposure_s / 2, from_um + lean_um, to_um + lean_um)
        return self._sensor.read(light, exposure_s / WELL_LIT_S * 10 ** ((self.info.gain or 0) / 20))

    def _is_lost(self, index: int, time_s: float) -> bool:
        return (
            self._faults.active(FaultKind.CAMERA_FROZEN, time_s)
            or (self._faults.active(FaultKind.INCOMPLETE_FRAMES, time_s) and index % 3 == 1)
            or (self._faults.active(FaultKind.SKIPPED_FRAMES, time_s) and index % 10 > 1)
        )

    def _raw_id(self, index: int, opened_s: float) -> int:
        if wraps_s := self._faults.starts_s(FaultKind.FRAME_ID_WRAP):
            return (index - round((wraps_s[0] - opened_s) * self.info.frame_rate_hz)) % HIGHEST_GIGE_ID + 1
        return index

    def _check_cable(self) -> None:
        if self._faults.active(FaultKind.CAMERA_UNPLUGGED):
            raise CameraError("The simulated camera is unplugged. Check its cable.")
