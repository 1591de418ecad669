"""Any maker's GenICam camera, through its GenTL producer and harvesters."""

import ctypes
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from drivers.camera import Image
from drivers.cameras.genicam.camera import GenicamCamera
from drivers.cameras.genicam.device import Device, Nodes, tick_rate_hz
from drivers.cameras.stream.pixel_formats import PixelFormat
from drivers.cameras.stream.source import RawFrame
from drivers.clock import Clock
from drivers.errors import CameraError, InputError

_CTI_ADVICE = (
    "Set cti in [camera] to the .cti file of the camera's maker, where it was installed; "
    "the environment variable GENICAM_GENTL64_PATH lists such folders."
)
_POLL_S = 0.0005
_LOAD_WITH_ALTERED_SEARCH_PATH = 8


class GentlNodes(Nodes):
    def __init__(self, node_map: Any) -> None:
        from genicam import genapi

        self._genapi = genapi
        self._map = node_map

    def readable(self, name: str) -> bool:
        return bool(self._map.has_node(name) and self._genapi.is_readable(self._map.get_node(name)))

    def writable(self, name: str) -> bool:
        return bool(self._map.has_node(name) and self._genapi.is_writable(self._map.get_node(name)))

    def get(self, name: str) -> Any:
        return self._map.get_node(name).value

    def set(self, name: str, value: float | str) -> None:
        self._map.get_node(name).value = value

    def limits(self, name: str) -> tuple[Any, Any]:
        node = self._map.get_node(name)
        return node.min, node.max

    def increment(self, name: str) -> int:
        return int(self._map.get_node(name).inc)

    def choices(self, name: str) -> tuple[str, ...]:
        return tuple(self._map.get_node(name).symbolics)


class GentlDevice(Device):
    def __init__(self, acquirer: Any, model: str, serial_number: str, clock: Clock) -> None:
        from genicam import gentl
        from harvesters.core import Callback

        self.model = model
        self.serial_number = serial_number
        self.nodes = GentlNodes(acquirer.remote_device.node_map)
        self._acquirer = acquirer
        self._clock = clock
        self._not_offered = gentl.GenericException
        self._tick_rate_hz = tick_rate_hz(self.nodes)
        # harvesters discards an incomplete frame, and then returns None just as for a timeout.
        self._incomplete = False
        callback = Callback()
        callback.emit = self._note_incomplete
        acquirer.add_callback(acquirer.Events.INCOMPLETE_BUFFER, callback)

    def start(self, buffer_count: int) -> None:
        from genicam import genapi

        if len(self._acquirer.data_streams) != 1:
            raise CameraError(
                f"{self.model} does not offer exactly one stream. Choose one in its maker's viewer."
            )
        if (node_map := self._acquirer.data_streams[0].node_map) is not None:
            stream, mode = GentlNodes(node_map), "StreamBufferHandlingMode"
            with suppress(genapi.AccessException):  # from any question to a stream that describes nothing
                if stream.writable(mode) and "OldestFirst" in stream.choices(mode):
                    stream.set(mode, "OldestFirst")
        self._acquirer.num_buffers = max(buffer_count, self._acquirer.min_num_buffers)
        self._acquirer.start()

    def fetch(self, timeout_s: float) -> RawFrame | None:
        if not self._wait_for_buffer(timeout_s):
            return None
        self._incomplete = False
        buffer = self._acquirer.try_fetch(timeout=timeout_s)
        arrival_s = self._clock.now()
        if buffer is None:
            return RawFrame(None, arrival_s) if self._incomplete else None
        with buffer:
            parts = buffer.payload.components if buffer.payload else []
            if not parts or parts[0] is None:
                return RawFrame(None, arrival_s)
            frame_id = self._offered(buffer.module, "frame_id")
            return RawFrame(pixels_of(parts[0]), arrival_s, frame_id, self._camera_time_s(buffer.module))

    def _wait_for_buffer(self, timeout_s: float) -> bool:
        """Waiting inside try_fetch would hold the GIL, and so slow every other thread."""
        deadline_s = self._clock.now() + timeout_s
        while self._offered(self._acquirer.data_streams[0].module, "num_awaiting_delivery") == 0:
            if self._clock.now() >= deadline_s:
                return False
            self._clock.sleep(_POLL_S)
        return True

    def _note_incomplete(self, context: object = None) -> None:
        self._incomplete = True

    def _camera_time_s(self, buffer: Any) -> float | None:
        if time_ns := self._offered(buffer, "timestamp_ns"):
            return time_ns / 1e9
        ticks = self._offered(buffer, "timestamp")
        if not ticks:
            return None
        return ticks / (
            self._offered(self._acquirer.device.module, "timestamp_frequency") or self._tick_rate_hz
        )

    def _offered(self, module: Any, name: str) -> int | None:
        """The standard lets a producer leave out nearly any fact."""
        try:
            return int(getattr(module, name))
        except self._not_offered:
            return None


def pixels_of(part: Any) -> Image:
    """A copy, because the buffer is reused, and without the padding that harvesters leaves on each row."""
    pixel_format = PixelFormat.parse(part.data_format)
    if part.x_padding and pixel_format and pixel_format.bit_packed:
        raise CameraError(
            f"The camera pads the rows of its {part.data_format} frames, which cannot be unpacked. "
            "Make the width in roi_px a multiple of 16, or choose another bit_depth."
        )
    channels = int(part.num_components_per_pixel)
    row_length = part.width * channels + part.x_padding // part.data.itemsize
    rows = part.data[: part.height * row_length].reshape(part.height, row_length)
    pixels: Image = rows[:, : part.width * channels].copy()
    return pixels if channels == 1 else pixels.reshape(part.height, part.width, channels)


class GentlCamera(GenicamCamera):
    def _connect(self, cleanup: ExitStack) -> GentlDevice:
        harvester = _harvester(self._settings.cti, cleanup)
        found = _names(harvester)
        producer = self._settings.cti and self._settings.cti.name
        index = self._pick(found, f"Check that {producer} is from its maker, and not in use already.")
        # On the main thread, create() would take over Ctrl-C.
        with ThreadPoolExecutor(1) as pool:
            acquirer = pool.submit(harvester.create, index).result()
        return GentlDevice(acquirer, *found[index], self._clock)

    def _sdk_errors(self) -> tuple[type[Exception], ...]:
        from genicam import genapi, gentl

        # Some producers return text that harvesters cannot decode.
        return genapi.GenericException, gentl.GenericException, UnicodeDecodeError

    def _list(self, cleanup: ExitStack) -> list[tuple[str, str]]:
        return _names(_harvester(self._settings.cti, cleanup))


def _harvester(cti: Path | None, cleanup: ExitStack) -> Any:
    from harvesters.core import Harvester

    if cti is None or not cti.is_file():
        raise InputError(f"There is no GenTL producer{f' {cti}' if cti else ''}. {_CTI_ADVICE}")
    harvester = cleanup.enter_context(Harvester())  # which destroys its cameras on leaving
    try:
        # harvesters' own check ignores PATH on Windows, which is where makers put the producer's libraries.
        ctypes.CDLL(str(cti.resolve()), winmode=_LOAD_WITH_ALTERED_SEARCH_PATH)
    except OSError as error:
        raise InputError(f"{cti} cannot be loaded ({error}). {_CTI_ADVICE}") from error
    harvester.add_file(str(cti.resolve()))
    harvester.update()
    return harvester


def _names(harvester: Any) -> list[tuple[str, str]]:
    facts = [device.property_dict for device in harvester.device_info_list]
    return [(fact["model"] or "Camera", fact["serial_number"] or fact["id_"]) for fact in facts]
