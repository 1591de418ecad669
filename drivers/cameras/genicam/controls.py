"""Applies the [camera] settings to a camera's features, and reads back what it made of them."""

import math
from collections.abc import Iterable

from drivers.camera import CameraInfo
from drivers.cameras.genicam.device import Device
from drivers.cameras.settings import CameraSettings
from drivers.cameras.stream.pixel_formats import PixelFormat, usable_formats
from drivers.errors import CameraError, InputError

# The current name, then the older one. Where a camera has both, they need not be linked.
_EXPOSURE = ("ExposureTime", "ExposureTimeAbs")  # µs
_RATE = ("AcquisitionFrameRate", "AcquisitionFrameRateAbs")
_RATE_ENABLE = ("AcquisitionFrameRateEnable", "AcquisitionFrameRateEnabled")
_RESULTING_RATE = ("ResultingFrameRate", "ResultingFrameRateAbs", "AcquisitionResultingFrameRate")
_GAIN = ("Gain", "GainRaw")  # on different scales, so only the first found is used
_BINNING = ("BinningHorizontal", "BinningVertical")

# Cameras keep what the previous program left in them.
_NEUTRAL_CHOICES = {
    "AcquisitionMode": "Continuous",
    "ExposureMode": "Timed",
    "ExposureAuto": "Off",
    "GainAuto": "Off",
    "BalanceWhiteAuto": "Off",
    "AcquisitionFrameRateAuto": "Off",
}
_NEUTRAL_VALUES = {
    # A rate limit would also limit the exposure.
    **dict.fromkeys(["CenterX", "CenterY", "ReverseX", "ReverseY", *_RATE_ENABLE], False),
    **dict.fromkeys(["DecimationHorizontal", "DecimationVertical"], 1),
    **dict.fromkeys(["OffsetX", "OffsetY"], 0),
}


class Controls:
    """A key that the user set must be met or refused. A default gives way to what the camera can do."""

    def __init__(self, device: Device, settings: CameraSettings) -> None:
        self.name = f"{device.model} {device.serial_number}"
        self._nodes = device.nodes
        self._settings = settings

    def apply(self) -> None:
        """In this order, because each step can change the limits of the next."""
        self._neutralise()
        self._set_binning()
        self._set_pixel_format()
        x, y, width, height = self._settings.roi_px or (0, 0, None, None)
        self._set_span("OffsetX", x, "Width", width)
        self._set_span("OffsetY", y, "Height", height)
        self._write(self._planned("exposure_ms", self._settings.exposure_ms, _EXPOSURE, scale=1000))
        self._write(self._planned("gain", self._settings.gain, self._gain_names()))
        self._write(dict.fromkeys(self._writable(_RATE_ENABLE), True))
        self._write(self._planned("frame_rate_hz", self._settings.frame_rate_hz, _RATE))

    def adjust(self, exposure_ms: float | None, gain: float | None) -> None:
        """Changes both or neither."""
        exposure = self._planned("exposure_ms", exposure_ms, _EXPOSURE, scale=1000, asked=True)
        self._write(exposure | self._planned("gain", gain, self._gain_names(), asked=True))

    def pixel_format(self) -> PixelFormat:
        name = self._nodes.get("PixelFormat")
        if pixel_format := PixelFormat.parse(name):
            return pixel_format
        raise CameraError(
            f"{self.name} sends {name} pixels, which cannot be read. "
            "Choose a Mono, Bayer or RGB format in its maker's viewer."
        )

    def info(self) -> CameraInfo:
        exposure_s = (self._first(_EXPOSURE) or 0) / 1e6
        # Each of these is only an upper limit: some cameras overstate even the resulting rate.
        limits_hz = [self._first(_RATE), self._first(_RESULTING_RATE), exposure_s and 1 / exposure_s]
        if not self.states_rate():
            limits_hz.append(self._settings.frame_rate_hz)
        return CameraInfo(
            name=self.name,
            width_px=self._nodes.get("Width"),
            height_px=self._nodes.get("Height"),
            bit_depth=self.pixel_format().bit_depth,
            frame_rate_hz=min(filter(None, limits_hz)),
            exposure_s=exposure_s,
            gain=self._first(_GAIN),
        )

    def states_rate(self) -> bool:
        return bool(self._first(_RATE) or self._first(_RESULTING_RATE))

    def settable_gain(self) -> float | None:
        return self._first(self._writable(self._gain_names()))

    def _neutralise(self) -> None:
        for selector in self._choices("TriggerSelector") or [""]:
            self._choose("TriggerSelector", selector)
            self._choose("TriggerMode", "Off")
        for name, choice in _NEUTRAL_CHOICES.items():
            self._choose(name, choice)
        for name in _NEUTRAL_VALUES:
            if self._nodes.writable(name):
                self._nodes.set(name, _NEUTRAL_VALUES[name])

    def _set_binning(self) -> None:
        binning = self._settings.binning
        self._write(self._planned("binning", binning, _BINNING, asked=binning > 1))
        actual = [self._first([name]) or 1 for name in _BINNING]
        if binning > 1 and actual != [binning, binning]:
            raise InputError(
                f"binning is {binning}, but {self.name} made that {actual[0]:g} × {actual[1]:g}. "
                "Choose another binning."
            )

    def _set_pixel_format(self) -> None:
        formats = usable_formats(self._choices("PixelFormat") or [self._nodes.get("PixelFormat")])
        matching = [f for f in formats if f.bit_depth == self._settings.bit_depth]
        if formats and not matching and "bit_depth" in self._settings.model_fields_set:
            depths = ", ".join(map(str, sorted({f.bit_depth for f in formats})))
            raise InputError(
                f"bit_depth is {self._settings.bit_depth}, but {self.name} offers {depths}. "
                "Choose one of those."
            )
        if formats:
            self._choose("PixelFormat", (matching or formats)[0].name)

    def _set_span(self, offset_name: str, offset: int, size_name: str, size: int | None) -> None:
        """One axis of the region, rounded down to the camera's steps. No size means the whole sensor."""
        nodes = self._nodes
        fixed = not nodes.writable(size_name)
        least, most = (nodes.get(size_name),) * 2 if fixed else nodes.limits(size_name)
        size = size or most
        if size < least or offset + size > most:
            raise InputError(
                f"roi_px does not fit {self.name}: its {size_name.lower()} must be from {least} to {most}, "
                f"and end within {most} pixels at this binning. Change or remove roi_px."
            )
        if not fixed:
            nodes.set(size_name, self._snapped(size_name, size))
        if offset and not nodes.writable(offset_name):
            raise InputError(f"{self.name} cannot move its region. Start roi_px with 0, 0.")
        if offset:
            nodes.set(offset_name, self._snapped(offset_name, offset))

    def _planned(
        self, key: str, value: float | None, names: Iterable[str], scale: float = 1, asked: bool | None = None
    ) -> dict[str, float]:
        """What to write to which features for one setting."""
        if value is None:
            return {}
        asked = key in self._settings.model_fields_set if asked is None else asked
        names = self._writable(names)
        if not names:
            if asked:
                raise InputError(f"{key} cannot be set on {self.name}. Leave it out of [camera].")
            return {}
        lows, highs = zip(*map(self._nodes.limits, names), strict=True)
        least, most = max(lows), min(highs)
        allowed = min(max(value * scale, least), most)
        # The tolerance accepts a limit as the message below prints it.
        if asked and not math.isclose(allowed, value * scale, rel_tol=1e-5):
            raise InputError(
                f"{key} is {value:g}, but {self.name} takes {least / scale:g} to {most / scale:g} "
                "with the other settings. Choose a value in that range."
            )
        return {name: self._snapped(name, allowed) for name in names}

    def _snapped(self, name: str, value: float) -> float:
        least, most = self._nodes.limits(name)
        value = min(max(value, least), most)
        if isinstance(least, float):
            return float(value)
        return int(value - (value - least) % self._nodes.increment(name))

    def _write(self, values: dict[str, float]) -> None:
        for name, value in values.items():
            self._nodes.set(name, value)

    def _choose(self, name: str, choice: str) -> None:
        if choice in self._choices(name):
            self._nodes.set(name, choice)

    def _choices(self, name: str) -> tuple[str, ...]:
        return self._nodes.choices(name) if self._nodes.writable(name) else ()

    def _writable(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if self._nodes.writable(name)]

    def _gain_names(self) -> list[str]:
        return [name for name in _GAIN if self._nodes.readable(name)][:1]

    def _first(self, names: Iterable[str]) -> float | None:
        return next((float(self._nodes.get(name)) for name in names if self._nodes.readable(name)), None)
