"""A GenICam camera, whichever SDK reaches it."""

import math
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace

from drivers.camera import Camera, Frame
from drivers.cameras.genicam.controls import Controls
from drivers.cameras.genicam.device import Device
from drivers.cameras.settings import CameraSettings
from drivers.cameras.stream.reader import Reader
from drivers.clock import Clock
from drivers.errors import CameraError, InputError

_RATE_TOLERANCE = 0.02


@dataclass(frozen=True)
class _Connection:
    controls: Controls
    reader: Reader
    states_rate: bool
    cleanup: ExitStack


class GenicamCamera(Camera):
    """Opening it again finds the same serial number and restores every setting, adjusted ones too."""

    def __init__(self, settings: CameraSettings, clock: Clock) -> None:
        self._settings = settings
        self._clock = clock
        self._connection: _Connection | None = None

    @abstractmethod
    def _connect(self, cleanup: ExitStack) -> Device:
        """Open the camera that _pick() chooses, and put on `cleanup` whatever releases it."""

    @abstractmethod
    def _sdk_errors(self) -> tuple[type[Exception], ...]: ...

    @abstractmethod
    def _list(self, cleanup: ExitStack) -> list[tuple[str, str]]:
        """The (model, serial number) pairs that _connect() would pick from."""

    def list_connected(self) -> list[tuple[str, str]]:
        """The model and serial number of each camera that these settings could reach. Opens none."""
        advice = "Check that the maker's driver is installed."
        with self._explained("The cameras could not be listed", advice), ExitStack() as cleanup:
            return list(dict.fromkeys(self._list(cleanup)))

    def _before_start(self, device: Device) -> None:
        """For subclasses that set features of their own, after the settings."""

    def open(self) -> None:
        self.close()
        advice = "Close any other program that uses it, and check its cable and power."
        with self._explained("The camera could not be opened", advice), ExitStack() as cleanup:
            device = self._connect(cleanup)
            controls = Controls(device, self._settings)
            controls.apply()
            self._before_start(device)
            self.info = controls.info()
            # A power cycle would otherwise change a gain that the settings leave open.
            self._remember(serial_number=device.serial_number, gain=controls.settable_gain())
            states_rate = controls.states_rate()
            reader = Reader(device, self.info, controls.pixel_format(), self._clock)
            self._connection = _Connection(controls, reader, states_rate, cleanup.pop_all())

    def grab(self, timeout_s: float) -> Frame | None:
        connection = self._connected()
        with self._explained(f"{self.info.name} has stopped", "Check its cable and power."):
            frame = connection.reader.take(timeout_s)
        # Arrival times alone are too noisy to overrule a rate that the camera states.
        if frame and not (connection.states_rate and math.isnan(frame.camera_time_s)):
            rate_hz = connection.reader.measured_rate_hz()
            if rate_hz and not math.isclose(rate_hz, self.info.frame_rate_hz, rel_tol=_RATE_TOLERANCE):
                self.info = replace(self.info, frame_rate_hz=rate_hz)
        return frame

    def adjust(self, exposure_ms: float | None = None, gain: float | None = None) -> None:
        connection = self._connected()
        with self._explained(f"{self.info.name} refused the change", "Check its cable and power."):
            connection.controls.adjust(exposure_ms, gain)
            connection.reader.expect_new_rate()
            self.info = connection.controls.info()
        self._remember(exposure_ms=exposure_ms, gain=gain)

    def close(self) -> None:
        connection, self._connection = self._connection, None
        # A stuck reader keeps its device: destroying that under it would crash the process.
        if connection and connection.reader.stop():
            with suppress(*self._sdk_errors()):  # an unplugged camera cannot be told to stop
                connection.cleanup.close()

    def _pick(self, found: list[tuple[str, str]], advice: str) -> int:
        """The index of the wanted camera among (model, serial number) pairs."""
        wanted = self._settings.serial_number
        serial_numbers = [serial_number for _, serial_number in found]
        listing = ", ".join(f'{model} "{serial_number}"' for model, serial_number in dict.fromkeys(found))
        if not found:
            raise CameraError(f"No camera was found. Check its cable and power. {advice}")
        if wanted is None and len(set(serial_numbers)) > 1:
            raise InputError(f"There are several cameras: {listing}. Set serial_number in [camera].")
        if wanted is not None and wanted not in serial_numbers:
            raise CameraError(
                f'Camera "{wanted}" was not found, only {listing}. '
                "Check its cable, or serial_number in [camera]."
            )
        return 0 if wanted is None else serial_numbers.index(wanted)

    def _remember(self, **values: float | str | None) -> None:
        known = {key: value for key, value in values.items() if value is not None}
        self._settings = self._settings.model_copy(update=known)

    def _connected(self) -> _Connection:
        if self._connection is None:
            raise CameraError("The camera is not open. Call open() first.")
        return self._connection

    @contextmanager
    def _explained(self, fact: str, advice: str) -> Iterator[None]:
        try:
            yield
        except self._sdk_errors() as error:
            raise CameraError(f"{fact} ({' '.join(str(error).split())}). {advice}") from error
