"""Basler cameras, through pypylon."""

from contextlib import ExitStack
from typing import Any

from drivers.cameras.genicam.camera import GenicamCamera
from drivers.cameras.genicam.device import Device, Nodes, tick_rate_hz
from drivers.cameras.stream.source import RawFrame
from drivers.clock import Clock
from drivers.errors import CameraError, InputError

_INVALID_ID = 2**64 - 1


class PylonNodes(Nodes):
    def __init__(self, node_map: Any) -> None:
        self._node = node_map.GetNode  # gives an unreadable placeholder for an unknown name

    def readable(self, name: str) -> bool:
        return bool(self._node(name).IsReadable())

    def writable(self, name: str) -> bool:
        return bool(self._node(name).IsWritable())

    def get(self, name: str) -> Any:
        return self._node(name).Value

    def set(self, name: str, value: float | str) -> None:
        self._node(name).Value = value

    def limits(self, name: str) -> tuple[Any, Any]:
        return self._node(name).Min, self._node(name).Max

    def increment(self, name: str) -> int:
        return int(self._node(name).Inc)

    def choices(self, name: str) -> tuple[str, ...]:
        return tuple(self._node(name).Symbolics)


class PylonDevice(Device):
    def __init__(self, instant_camera: Any, clock: Clock) -> None:
        from pypylon import pylon

        self.instant_camera = instant_camera
        self.model = instant_camera.GetDeviceInfo().GetModelName()
        self.serial_number = instant_camera.GetDeviceInfo().GetSerialNumber()
        self.nodes = PylonNodes(instant_camera.GetNodeMap())
        self._pylon = pylon
        self._clock = clock
        self._tick_rate_hz = tick_rate_hz(self.nodes)

    def start(self, buffer_count: int) -> None:
        self.instant_camera.MaxNumBuffer.Value = buffer_count
        self.instant_camera.StartGrabbing(self._pylon.GrabStrategy_OneByOne)

    def fetch(self, timeout_s: float) -> RawFrame | None:
        camera = self.instant_camera
        if camera.IsCameraDeviceRemoved():
            raise CameraError(f"{self.model} {self.serial_number} was unplugged. Check its cable and power.")
        if not camera.IsGrabbing():
            raise CameraError(f"{self.model} {self.serial_number} has stopped. Check its cable and power.")
        with camera.RetrieveResult(round(timeout_s * 1000), self._pylon.TimeoutHandling_Return) as result:
            arrival_s = self._clock.now()
            if not result.IsValid():
                return None
            if not result.GrabSucceeded():
                return RawFrame(None, arrival_s)
            frame_id = None if result.BlockID == _INVALID_ID else result.BlockID
            camera_time_s = result.TimeStamp / self._tick_rate_hz or None
            return RawFrame(result.GetArray(), arrival_s, frame_id, camera_time_s)


class PylonCamera(GenicamCamera):
    def _connect(self, cleanup: ExitStack) -> PylonDevice:
        from pypylon import pylon

        finder = _finder(self._settings.transport, cleanup)
        devices = finder.EnumerateDevices()
        index = self._pick(
            _names(devices), "On Linux, a USB camera needs the udev rules that Basler's installer adds."
        )
        instant_camera = pylon.InstantCamera(finder.CreateDevice(devices[index]))
        cleanup.callback(instant_camera.DestroyDevice)  # which also stops and closes it
        instant_camera.Open()
        return PylonDevice(instant_camera, self._clock)

    def _sdk_errors(self) -> tuple[type[Exception], ...]:
        from pypylon import genicam

        return (genicam.GenericException,)

    def _list(self, cleanup: ExitStack) -> list[tuple[str, str]]:
        return _names(_finder(self._settings.transport, cleanup).EnumerateDevices())


def _finder(transport: str | None, cleanup: ExitStack) -> Any:
    """One transport layer or, for None, all of them."""
    from pypylon import pylon

    factory = pylon.TlFactory.GetInstance()
    if transport is None:
        return factory
    layer = factory.CreateTl(transport)
    if layer is None:
        raise InputError(
            f'pylon has no transport "{transport}". Use "BaslerUsb" or "BaslerGigE", '
            'or "BaslerCamEmu" with the environment variable PYLON_CAMEMU set to 1.'
        )
    cleanup.callback(factory.ReleaseTl, layer)
    return layer


def _names(devices: Any) -> list[tuple[str, str]]:
    return [(device.GetModelName(), device.GetSerialNumber()) for device in devices]
