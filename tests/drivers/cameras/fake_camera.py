"""A strict stand-in for what the emulators lack: old names, increments, timestamps and id wrap."""

import queue
import threading

import numpy as np

from drivers.cameras.genicam.camera import GenicamCamera
from drivers.cameras.genicam.device import Device, Nodes
from drivers.cameras.settings import CameraSettings
from drivers.cameras.stream.source import RawFrame
from drivers.clock import SystemClock


class SdkError(Exception):
    pass


class OldGigeNodes(Nodes):
    """A 1280 × 1024 sensor, left by another program triggered, mirrored, binned and cropped."""

    def __init__(self, without=(), formats=("Mono12Packed", "Mono12", "Mono8")):
        self.values = {
            **{"Width": 64, "Height": 32, "OffsetX": 400, "OffsetY": 200, "ReverseX": True},
            **{"BinningHorizontal": 2, "BinningVertical": 2, "PixelFormat": formats[0]},
            **{"ExposureTimeAbs": 90_000.0, "ExposureAuto": "Continuous", "GainRaw": 300},
            **{"AcquisitionFrameRateAbs": 3.0, "AcquisitionFrameRateEnable": False},
            **{"ResultingFrameRateAbs": None, "TriggerSelector": "FrameStart", "TriggerMode": None},
        }
        self.triggers = {"FrameStart": "On", "AcquisitionStart": "On"}
        self.formats = formats
        for name in without:
            del self.values[name]

    def readable(self, name):
        return name in self.values

    def writable(self, name):
        if name == "ExposureTimeAbs" and self.values["ExposureAuto"] != "Off":
            return False
        if name == "AcquisitionFrameRateAbs" and not self.values["AcquisitionFrameRateEnable"]:
            return False
        return name in self.values and name != "ResultingFrameRateAbs"

    def get(self, name):
        if name == "ResultingFrameRateAbs":
            return min(60.0, self.values["AcquisitionFrameRateAbs"])
        return self.values[name]

    def set(self, name, value):
        assert self.writable(name)
        if name == "TriggerMode":
            self.triggers[self.values["TriggerSelector"]] = value
            return
        assert type(value) is type(self.values[name])
        if type(value) is str:
            assert value in self.choices(name)
        elif type(value) is not bool:
            least, most = self.limits(name)
            assert least <= value <= most
            assert type(value) is float or (value - least) % self.increment(name) == 0
        self.values[name] = value // 35 * 35 if name == "ExposureTimeAbs" else value

    def limits(self, name):
        values = self.values
        width = 1280 // values.get("BinningHorizontal", 1)
        height = 1024 // values.get("BinningVertical", 1)
        return {
            "Width": (16, width - values["OffsetX"]),
            "Height": (8, height - values["OffsetY"]),
            "OffsetX": (0, width - values["Width"]),
            "OffsetY": (0, height - values["Height"]),
            "BinningHorizontal": (1, 4),
            "BinningVertical": (1, 4),
            "ExposureTimeAbs": (35.0, 1e6),
            "AcquisitionFrameRateAbs": (1.0, 100.0),
            "GainRaw": (300, 850),
        }[name]

    def increment(self, name):
        return {"Width": 16, "Height": 2, "OffsetX": 4, "OffsetY": 2}.get(name, 1)

    def choices(self, name):
        return {"PixelFormat": self.formats, "TriggerSelector": tuple(self.triggers)}.get(
            name, ("Off", "On", "Continuous")
        )


class FakeDevice(Device):
    model, serial_number = "Old", "7"

    def __init__(self, nodes):
        self.nodes = nodes
        self.released = False
        self._script = queue.Queue()

    def start(self, buffer_count):
        pass

    def fetch(self, timeout_s):
        try:
            step = self._script.get(timeout=0.001)
        except queue.Empty:
            return None
        if isinstance(step, Exception):
            raise step
        return step() if callable(step) else step

    def send(self, *steps):
        """Returns once the reader has dealt with them all."""
        done = threading.Event()
        for step in (*steps, done.set):
            self._script.put(step)
        assert done.wait(30)

    def then(self, step):
        self._script.put(step)


class FakeCamera(GenicamCamera):
    """Every connection finds the camera power-cycled."""

    def __init__(self, make_nodes=OldGigeNodes, **keys):
        super().__init__(CameraSettings(driver="pylon", **keys), SystemClock())
        self.make_nodes = make_nodes

    def _connect(self, cleanup):
        self.device = FakeDevice(self.make_nodes())
        cleanup.callback(setattr, self.device, "released", True)
        return self.device

    def _list(self, cleanup):
        return []

    def _sdk_errors(self):
        return (SdkError,)


def raw(raw_id, arrival_s=0.0, camera_time_s=None):
    return RawFrame(np.zeros((2, 2), np.uint8), arrival_s, raw_id, camera_time_s)


INCOMPLETE = RawFrame(None, 0.0)
