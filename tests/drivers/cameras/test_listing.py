import os

import pytest

from drivers.cameras.listing import installed_sources, list_cameras
from drivers.cameras.pylon import PylonCamera
from drivers.cameras.settings import CameraSettings
from drivers.clock import SystemClock
from drivers.errors import InputError
from tests.drivers.cameras.helpers import VIKY, needs_viky


def test_a_listed_pylon_camera_opens_with_its_settings():
    (listed,) = list_cameras(CameraSettings(driver="pylon", transport="BaslerCamEmu"))
    with PylonCamera(listed.settings, SystemClock()) as camera:
        assert listed.model in camera.info.name
        assert listed.settings.serial_number in camera.info.name


@needs_viky
def test_lists_the_cameras_of_a_producer():
    listed = list_cameras(CameraSettings(driver="gentl", cti=VIKY))
    assert "0" in [camera.settings.serial_number for camera in listed]
    assert {camera.settings.cti for camera in listed} == {VIKY}


def test_a_missing_producer_is_explained(tmp_path):
    with pytest.raises(InputError, match="no GenTL producer"):
        list_cameras(CameraSettings(driver="gentl", cti=tmp_path / "gone.cti"))


def test_offers_each_announced_producer_once(tmp_path, monkeypatch):
    (tmp_path / "maker.cti").touch()
    folders = [str(tmp_path), "", str(tmp_path / "gone"), str(tmp_path)]
    monkeypatch.setenv("GENICAM_GENTL64_PATH", os.pathsep.join(folders))
    offered = [(source.driver, source.cti) for source in installed_sources()]
    assert offered == [("pylon", None), ("gentl", tmp_path / "maker.cti")]
