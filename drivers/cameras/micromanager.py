"""The camera of a Micro-Manager configuration."""

import math
import statistics
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import replace
from datetime import datetime
from itertools import pairwise

from drivers.camera import Camera, CameraInfo, Frame
from drivers.cameras.settings import CameraSettings
from drivers.cameras.stream.pixel_formats import PixelFormat
from drivers.cameras.stream.reader import Reader
from drivers.cameras.stream.source import RawFrame, Source
from drivers.cameras.stream.timing import ArrivalSmoother
from drivers.clock import Clock
from drivers.errors import CameraError, InputError
from drivers.micromanager import CORE_ERRORS, CMMCorePlus, Configuration, explained

POLL_S = 0.001
USUAL_RATE_HZ = 100
TIMED_FRAMES = 3, 15  # at least, and at most
TIMING_S = 1
FIRST_FRAME_S = 5


class _Stream(Source):
    """Micro-Manager has no setting for the frame rate, so a fast camera's frames are thinned out."""

    def __init__(self, core: CMMCorePlus, clock: Clock, every: int) -> None:
        self._core = core
        self._clock = clock
        self._every = every
        self._smoother = ArrivalSmoother(USUAL_RATE_HZ)

    def start(self, buffer_count: int) -> None:
        size_bytes = self._core.getImageBufferSize() * buffer_count * self._every
        self._core.setCircularBufferMemoryFootprint(min(math.ceil(size_bytes / 2**20), 512))
        self._core.startContinuousSequenceAcquisition(0)

    def fetch(self, timeout_s: float) -> RawFrame | None:
        deadline_s = self._clock.now() + timeout_s
        while self._clock.now() < deadline_s:
            if self._core.getRemainingImageCount():
                pixels, tags = self._core.popNextImageAndMD()
                # The core stamps and numbers each frame, which shows how long it waited in the buffer
                # and what an overflow dropped.
                stamp_s = datetime.fromisoformat(tags["TimeReceivedByCore"]).timestamp()
                arrival_s = self._smoother.earliest_s(self._clock.now(), stamp_s)
                number = int(tags["ImageNumber"])
                if number % self._every == 0:
                    return RawFrame(pixels, arrival_s, number // self._every)
            elif self._core.isSequenceRunning():
                self._clock.sleep(POLL_S)
            else:
                raise CameraError("Micro-Manager's camera has stopped. Check its cable and power.")
        return None


class MicroManagerCamera(Camera):
    """What the rig leaves open stays as the configuration sets it, except the exposure."""

    def __init__(self, settings: CameraSettings, clock: Clock, configuration: Configuration) -> None:
        self._settings = settings
        self._clock = clock
        self._configuration = configuration
        self._opened = ExitStack()
        self._core: CMMCorePlus | None = None
        self._reader: Reader | None = None
        self._own_rates_hz: dict[float, float] = {}  # by exposure; reconnecting must not change the rate
        self._first_id = self._next_id = 0

    def open(self) -> None:
        self.close()
        try:
            self._core = core = self._opened.enter_context(self._configuration.loaded(CameraError))
            if not core.getCameraDevice():
                raise InputError(
                    f"{self._configuration.path} has no camera. Add one in Micro-Manager's wizard."
                )
            self._next_id = 0
            self._apply(core, self._settings)
            self._start(core)
        except BaseException:
            self.close()
            raise

    def grab(self, timeout_s: float) -> Frame | None:
        if self._reader is None:
            raise CameraError("The camera is not open. Call open() first.")
        with _running():
            frame = self._reader.take(timeout_s)
        if frame is None:
            return None
        self._next_id = self._first_id + frame.id + 1
        return replace(frame, id=self._next_id - 1)

    def adjust(self, exposure_ms: float | None = None, gain: float | None = None) -> None:
        """Many cameras take a change only while stopped."""
        if (core := self._core) is None:
            raise CameraError("The camera is not open. Call open() first.")
        if exposure_ms is not None and not 0 < exposure_ms <= 10_000:
            raise InputError("The exposure must be between 0 and 10000 ms.")
        changes = {"exposure_ms": exposure_ms, "gain": gain}
        settings = self._settings.model_copy(update={k: v for k, v in changes.items() if v is not None})
        self._stop()
        try:
            self._apply(core, settings)
            self._settings = settings
        finally:
            self._start(core)

    def close(self) -> None:
        self._stop()
        self._core = None
        self._opened.close()

    def _apply(self, core: CMMCorePlus, settings: CameraSettings) -> None:
        camera, stated = core.getCameraDevice(), settings.model_fields_set
        with explained(
            InputError, "Micro-Manager's camera refused a setting", "Check [camera] in the rig file."
        ):
            if "binning" in stated:
                square = f"{settings.binning}x{settings.binning}"  # adapters write it in either way
                is_square = square in core.getAllowedPropertyValues(camera, "Binning")
                core.setProperty(camera, "Binning", square if is_square else settings.binning)
            if settings.roi_px:
                core.setROI(*settings.roi_px)
            if settings.gain is not None:
                core.setProperty(camera, "Gain", f"{settings.gain:g}")
            core.setExposure(settings.exposure_ms)
        if "bit_depth" in stated and settings.bit_depth != core.getImageBitDepth():
            raise InputError(
                f"The camera gives {core.getImageBitDepth()} bits, not {settings.bit_depth}. "
                "Choose its pixel type in Micro-Manager, or take bit_depth out of the rig file."
            )

    def _start(self, core: CMMCorePlus) -> None:
        with _running():
            pixel_format = _pixel_format(core)
            camera, exposure_s = core.getCameraDevice(), core.getExposure() / 1000
            if exposure_s not in self._own_rates_hz:
                self._own_rates_hz[exposure_s] = self._measure_rate_hz(core, exposure_s)
            own_rate_hz = self._own_rates_hz[exposure_s]
            every = max(math.floor(own_rate_hz / self._settings.frame_rate_hz), 1)
            form = core.getImageWidth(), core.getImageHeight(), pixel_format.bit_depth
            name = f"{core.getDeviceLibrary(camera)} {core.getDeviceName(camera)}"
            self.info = CameraInfo(name, *form, own_rate_hz / every, exposure_s, gain=self._settings.gain)
            self._first_id = self._next_id
            self._reader = Reader(_Stream(core, self._clock, every), self.info, pixel_format, self._clock)

    def _measure_rate_hz(self, core: CMMCorePlus, exposure_s: float) -> float:
        stream, times_s = _Stream(core, self._clock, 1), list[float]()
        stream.start(TIMED_FRAMES[1])
        while len(times_s) < TIMED_FRAMES[0] or (
            len(times_s) < TIMED_FRAMES[1] and times_s[-1] - times_s[0] < TIMING_S
        ):
            if (frame := stream.fetch(FIRST_FRAME_S + exposure_s)) is None:
                raise CameraError("Micro-Manager's camera sends no frames. Turn off its external trigger.")
            times_s.append(frame.arrival_s)
        core.stopSequenceAcquisition()
        return 1 / max(statistics.fmean(later - earlier for earlier, later in pairwise(times_s)), exposure_s)

    def _stop(self) -> None:
        reader, self._reader = self._reader, None
        if reader:
            reader.stop()
        if self._core:
            with suppress(*CORE_ERRORS):
                self._core.stopSequenceAcquisition()


def _pixel_format(core: CMMCorePlus) -> PixelFormat:
    """pymmcore-plus hands colour frames over as RGB."""
    match core.getNumberOfComponents(), core.getBytesPerPixel():
        case 1, 1:
            return PixelFormat("grey", "Mono", 8)
        case 1, 2:
            return PixelFormat("grey", "Mono", max(core.getImageBitDepth(), 9))
        case 4, 4:
            return PixelFormat("colour", "RGB", 8)
    raise InputError("The camera's pixel type cannot be used. Choose 8 or 16 bits in Micro-Manager.")


def _running() -> AbstractContextManager[None]:
    return explained(CameraError, "Micro-Manager's camera has failed", "Check its cable and power.")
