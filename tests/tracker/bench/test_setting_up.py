import errno
from pathlib import Path
from unittest.mock import Mock

import pytest

from drivers.cameras.settings import CameraSettings
from drivers.errors import DiskError, InputError, StageError
from drivers.stages.settings import StageSettings
from tracker import load_rig
from tracker.bench.kept_port import KeptPort
from tracker.bench.rig_writer import write_rig
from tracker.bench.survey import check_stage, find_cameras
from tracker.settings.calibration import Calibration
from tracker.settings.rig import SIMULATED_RIG, Rig


def wired_stage(port):
    return StageSettings(driver="smc1n", port=port, um_per_step=0.1, x_range_um=(-5, 5), y_range_um=(0, 9))


def test_a_written_rig_reads_back_the_same(tmp_path):
    camera = CameraSettings(driver="gentl", cti=tmp_path / Path(r'new\"table".cti'), serial_number="007")
    calibration = Calibration(um_per_px=3, rotation_deg=0, mirrored=False)
    rig = Rig(camera=camera, stage=wired_stage("COM4"), calibration=calibration)
    write_rig(path := tmp_path / "lab" / "rig.toml", rig)
    assert load_rig(path) == rig
    assert load_rig(path).calibration.can_steer
    assert "um_per_step = 0.1 # travel" in path.read_text()


def test_a_rig_file_is_replaced_only_when_asked_and_never_lost(tmp_path):
    (path := tmp_path / "rig.toml").write_text("# mine")
    with pytest.raises(InputError, match="already exists"):
        write_rig(path, SIMULATED_RIG)
    write_rig(path, SIMULATED_RIG, replace=True)
    assert load_rig(path) == SIMULATED_RIG
    assert [old.read_text() for old in tmp_path.glob("rig-until-*.toml")] == ["# mine"]


def test_a_rig_file_that_cannot_be_replaced_stays_in_its_place(tmp_path, monkeypatch):
    (path := tmp_path / "rig.toml").write_text("# mine")
    monkeypatch.setattr("os.fsync", Mock(side_effect=[None, OSError(errno.ENOSPC, "No space")]))
    with pytest.raises(DiskError, match="full"):
        write_rig(path, SIMULATED_RIG, replace=True)
    assert path.read_text() == "# mine"
    assert not list(tmp_path.glob(".*"))


def test_one_broken_driver_hides_no_other_camera(tmp_path, monkeypatch):
    monkeypatch.setenv("PYLON_CAMEMU", "1")
    broken = CameraSettings(driver="gentl", cti=tmp_path / "gone.cti")
    cameras, problems = find_cameras([broken, CameraSettings(driver="pylon", transport="BaslerCamEmu")])
    assert [camera.model for camera in cameras] == ["Emulation"]
    assert "gone.cti" in problems[0]


def test_a_wrong_port_is_explained(tmp_path):
    with pytest.raises(StageError, match="Check the name"):
        check_stage(wired_stage(str(tmp_path / "no-port")), KeptPort())
