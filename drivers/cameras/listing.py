"""Which cameras are connected. Looking for GigE cameras broadcasts on the network."""

import os
from pathlib import Path
from typing import NamedTuple

from drivers.cameras.gentl import GentlCamera
from drivers.cameras.pylon import PylonCamera
from drivers.cameras.settings import CameraSettings
from drivers.clock import SystemClock


class ListedCamera(NamedTuple):
    model: str
    settings: CameraSettings  # enough to open this very camera


def list_cameras(source: CameraSettings) -> list[ListedCamera]:
    """The cameras on one pylon transport layer, or behind one GenTL producer."""
    camera = {"pylon": PylonCamera, "gentl": GentlCamera}[source.driver](source, SystemClock())
    return [
        ListedCamera(model, source.model_copy(update={"serial_number": serial_number}))
        for model, serial_number in camera.list_connected()
    ]


def installed_sources() -> list[CameraSettings]:
    """pylon, and each GenTL producer that an installer has announced. Loads none of them."""
    folders = filter(None, os.environ.get("GENICAM_GENTL64_PATH", "").split(os.pathsep))
    producers = dict.fromkeys(cti for folder in folders for cti in sorted(Path(folder).glob("*.cti")))
    return [CameraSettings(driver="pylon"), *(CameraSettings(driver="gentl", cti=cti) for cti in producers)]
