import pytest
from PySide6.QtCore import Qt

from drivers.clock import SystemClock
from drivers.stages.settings import StageSettings
from hardware_sim.controller.smc1n import XController
from hardware_sim.faults import Faults
from hardware_sim.serve import served_on_socket
from hardware_sim.settings import SimSettings
from tests.gui.driving import assert_no_markup
from tests.hardware import Wired, demo_config
from tracker import load_rig


def step(user):
    return user.microscope.wizard.step


def pick_camera(user, words):
    user.press("Set up my microscope")
    user.wait(lambda: user.buttons("Test camera"))
    step(user).list.setCurrentItem(step(user).list.findItems(words, Qt.MatchFlag.MatchContains)[0])
    assert not user.buttons("Next")
    user.press("Test camera")
    user.press("Next")
    user.wait(lambda: user.buttons("Test stage"))


def pick_stage(user, driver):
    step(user).driver.setCurrentIndex(step(user).driver.findData(driver))


def type_range(user):
    for (_, side), end_mm in step(user).ends.items():
        end_mm.setValue(-15 if side == "from" else 12)


def test_setting_up_ends_at_a_calibrated_microscope_that_is_remembered(start, tmp_path):
    user = start()
    pick_camera(user, "Simulated")
    pick_stage(user, "sim")
    user.press("Test stage")
    user.press("Next")
    user.see("Now give both ends")
    type_range(user)
    user.press("Next")
    user.press("Calibrate")
    user.key(Qt.Key.Key_Escape)
    user.see("Calibration was stopped")
    assert not user.buttons("Next")
    user.press("Calibrate")
    user.press("Next")
    assert_no_markup(user.window)

    (path := tmp_path / "documents" / "rig.toml").parent.mkdir()
    path.write_text("# mine")
    user.press("Finish")
    user.press("Cancel")
    assert path.read_text() == "# mine"
    user.press("Finish")
    user.press("Replace")
    user.see("Stage at rest")
    rig = load_rig(path)
    assert rig.stage.x_range_um == (-15_000, 12_000)
    assert rig.calibration.um_per_px == pytest.approx(3.2, rel=0.01)

    user.window.close()
    user = start()
    user.microscope.resume()
    user.see("Stage at rest")
    assert user.microscope.source == path


def test_a_wired_stage_is_tested_given_an_origin_and_calibrated_later(user, tmp_path):
    controller = XController(StageSettings(driver="sim"), SimSettings(), Faults(SystemClock()))
    with served_on_socket(controller) as port:
        pick_camera(user, "Simulated")
        pick_stage(user, "smc1n")
        step(user).port.setCurrentText(str(tmp_path / "no-port"))
        user.press("Test stage")
        user.see("Fill in the travel per step")
        step(user).um_per_step.setValue(0.2)
        user.press("Test stage")
        user.see("Cannot open the stage's port")
        step(user).port.setCurrentText(port)
        user.press("Test stage")
        user.press("Next")
        type_range(user)
        user.press("Set origin here")
        user.see("The stage may travel 27 × 27 mm")
        user.key(Qt.Key.Key_Right)
        user.see("x 0.20")
        user.press("Here")
        user.press("Drive to switches…")
        user.press("Cancel")
        user.press("Set origin here")  # which voids the end that was measured from the old one
        user.see("The stage may travel 12 × 27 mm")
        user.see("x 0.00")
        step(user).pad.arrows["right"].click()
        user.see("x 0.20")
        user.press("Here")
        user.press("Go to origin")
        user.see("x 0.00")
        user.press("Next")
        user.press("Calibrate later")
        user.press("Next")
        user.press("Finish")
        user.see("Calibration needed")
        user.press("Calibrate…")
        user.see("small test moves")
        user.window.close()
    stage = load_rig(user.microscope.source).stage
    assert (stage.port, stage.x_range_um) == (port, (200, 12_000))


def test_a_board_that_restarts_on_connecting_keeps_the_origin_from_set_up(user, tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_state_path", lambda *names, **options: tmp_path)
    board = Wired("grbl", world={"restarts_on_connecting": True}, clock=SystemClock())
    with served_on_socket(board.controller) as port:
        pick_camera(user, "Simulated")
        pick_stage(user, "grbl")
        step(user).port.setCurrentText(port)
        user.press("Test stage")
        user.press("Next")
        type_range(user)
        for words in ("Set origin here", "Next", "Calibrate later", "Next", "Finish"):
            user.press(words)
        user.wait(lambda: user.bench)
        assert user.bench.session.devices.stage.has_origin
        user.window.close()


def test_a_fixed_camera_skips_the_moving_steps(user, tmp_path):
    pick_camera(user, "Emulation")
    pick_stage(user, "none")
    user.press("Next")
    user.see("Step 3 of 3")
    step(user).scale.setValue(2.5)
    assert 'transport = "BaslerCamEmu"' in step(user).text.toPlainText()
    assert "um_per_px = 2.5" in step(user).text.toPlainText()
    user.press("Cancel")
    user.see("Welcome")
    assert not (tmp_path / "documents").exists()


def test_a_driver_file_can_be_added(user, tmp_path):
    user.press("Set up my microscope")
    for name in ("gone.cti", "scope.cfg"):
        user.press("Add a file…")
        user.choose(tmp_path / name)
    user.see("There is no GenTL producer")
    assert "scope.cfg" in step(user).list.item(0).text()


def test_micro_managers_demo_devices_are_set_up_from_one_file(user, tmp_path, monkeypatch):
    pytest.importorskip("pymmcore_plus")
    monkeypatch.setattr("platformdirs.user_state_path", lambda *names, **options: tmp_path)
    user.press("Set up my microscope")
    user.press("Add a file…")
    user.choose(config := demo_config(tmp_path))
    user.press("Test camera")
    user.press("Next")
    user.wait(lambda: user.buttons("Test stage"))
    pick_stage(user, "micromanager")
    user.press("Test stage")
    user.press("Next")
    type_range(user)
    for words in ("Set origin here", "Next", "Calibrate later", "Next", "Finish"):
        user.press(words)
    user.see("Calibration needed")
    rig = load_rig(user.microscope.source)
    assert (rig.camera.config, rig.stage.config) == (config, config)
