"""The commands on Zaber, GRBL and Micro-Manager rigs."""

import sys

import pytest

import tracker
from drivers.stages.settings import StageSettings
from hardware_sim.serve import served_on_socket
from tests.commands import start, wormtrack
from tests.hardware import RANGE, demo_config, served
from tests.simulation import simulated_rig
from tracker import devices

pytestmark = pytest.mark.usefixtures("zaber_library")
STAGE = """
[stage]
driver = "{}"
port = "{}"
um_per_step = 0.2
x_range_um = [-9000, 9000]
y_range_um = [-9000, 9000]
reply_timeout_s = 10
origin_file = "origin.json"
"""


@pytest.mark.parametrize("kind", ["zaber", "grbl"])
def test_an_origin_lasts_from_one_command_to_the_next(tmp_path, kind):
    rig = tmp_path / "rig.toml"
    with start("simulate", "--controller", kind) as simulator:
        try:
            rig.write_text(STAGE.format(kind, simulator.stdout.readline().strip()))
            tracker.home(rig, here=True)
            assert tracker.move(rig, 100, -40) == pytest.approx((100, -40))
        finally:
            simulator.kill()
    assert (tmp_path / "origin.json").exists() == (kind == "zaber")


def test_doctor_tests_a_micromanager_camera_beside_the_rig_and_fails_for_an_absent_stage(tmp_path):
    demo_config(tmp_path)
    camera = '[camera]\ndriver = "Micro-Manager"\nconfig = "demo.cfg"\n'
    (tmp_path / "rig.toml").write_text(camera + STAGE.format("zaber", "no-such-port"))
    output = wormtrack("doctor", "--rig", tmp_path / "rig.toml", "--folder", tmp_path, status=1)
    assert "DemoCamera DCam: 512 × 512 px" in output
    assert "FAILED Rig stage    Cannot open" in output


def test_a_board_that_has_just_started_records_with_home_here(tmp_path):
    with served("grbl", served_on_socket) as (_, settings):
        options = {"rig": simulated_rig(stage=settings), "out": tmp_path / "a.h5", "duration": 0.5}
        summary = tracker.record(**options, home_here=True)
    assert (summary.frames, summary.unknown_position) == (1, 0)


@pytest.mark.parametrize(
    ("driver", "library", "ours"),
    [
        ("zaber", "zaber_motion", ["drivers.stages.zaber.link"]),
        ("micromanager", "pymmcore_plus", ["drivers.micromanager", "drivers.stages.micromanager"]),
    ],
)
def test_a_missing_extra_names_the_install_command(monkeypatch, driver, library, ours):
    monkeypatch.setitem(sys.modules, library, None)
    for name in ours:
        monkeypatch.delitem(sys.modules, name, raising=False)
    settings = StageSettings(driver=driver, port="none", config="none.cfg", um_per_step=1, **RANGE)
    with pytest.raises(tracker.InputError, match=rf'pip install "\.\[{driver}\]"'):
        devices.rig_stage(tracker.Rig(stage=settings), None)
