from unittest.mock import patch

import pytest
from PySide6.QtCore import Qt

from drivers.geometry import Vector
from drivers.stage import NO_ORIGIN
from drivers.stages.grbl.stage import RESTARTS_ON_OPENING
from gui.wording import for_window
from hardware_sim.faults import FaultKind
from tracker import open_recording
from tracker.steering.verdict import Verdict


def test_each_lost_thing_shows_its_next_step(user):
    user.connect()
    with user.fault(FaultKind.CAMERA_UNPLUGGED):
        user.see("Camera lost\nCheck its cable")
        user.wait(lambda: user.live.view.picture.picture is None)
        user.press("Record")
        user.see("Cannot record with the camera lost")
    with user.fault(FaultKind.CABLE_PULLED):
        user.see("Stage lost\nCheck its cable")
    user.see("Stage at rest")
    user.bench.session._pilot().command(lambda stage, cancel: stage.forget_origin())
    user.see("The stage has no origin")
    user.press("Set origin…")
    user.press("Set origin")
    user.see("Stage at rest")

    user.bench.session.move_to(Vector(0, 2000)).result()
    user.see("No worm found")
    user.press("Record")
    user.press("Search and record")
    user.see("Searching for the worm")


def test_a_full_disk_ends_the_recording_with_its_reason(user):
    user.connect()
    run = user.record(duration_min=5)
    user.wait(lambda: run.saved_frames)
    with user.fault(FaultKind.FULL_DISK):
        user.see("Poor recording")
    user.see("Free some space")
    with open_recording(run.path) as recording:
        assert len(recording) >= run.saved_frames


def test_a_dead_loop_keeps_the_recording_and_can_be_reconnected(user, monkeypatch):
    user.connect()
    run = user.record(duration_min=5)
    user.wait(lambda: run.saved_frames)
    with monkeypatch.context() as broken:
        broken.setattr("tracker.finding.finder.WormFinder.find", lambda *arguments: 1 / 0)
        user.see("The microscope has stopped\ndivision by zero")
    user.see("Cut short by an error")
    user.press("Reconnect")
    user.see("Stage at rest")


def test_a_bad_rig_file_is_explained_and_can_be_tried_again(user, tmp_path):
    (path := tmp_path / "rig.toml").write_text('[camera]\ndriver = "sim"\n[stage]\ndrivr = "none"')
    user.press("Open a rig file…")
    user.choose(path)
    user.see("Did you mean driver?")
    path.write_text(path.read_text().replace("drivr", "driver") + " # mine\n")
    user.press("Try again")
    user.see("Worm in view")
    assert not user.buttons("Find worm")

    user.live.camera.exposure.setValue(4)
    user.wait(lambda: user.status.camera.exposure_s == 0.004)
    user.press("Keep")
    user.see("Saved in")
    assert "exposure_ms = 4.0" in path.read_text()
    assert "# mine" in path.read_text()


@pytest.mark.parametrize(
    ("verdict", "headline", "remedy"),
    [
        (Verdict.SLIPPED, "The stage has lost its origin", "Set origin…"),
        (Verdict.SCALE_IS_OFF, "The calibration is wrong", "Calibrate…"),
    ],
)
def test_a_stray_key_does_not_end_following_that_outlasts_a_fault(user, verdict, headline, remedy):
    user.connect()
    run = user.record(duration_min=5)
    user.see("Following the worm")
    pilot = user.bench.session._pilot()
    pilot.follower.judge._accept(verdict, 0)
    user.see(headline)
    assert f"press “{remedy[:-1]}”" in user.window.toast.message.text().replace("Press", "press")
    assert not user.buttons(remedy)  # it would only be refused
    user.key(Qt.Key.Key_Left)
    user.see("Press Stop to move by hand")
    assert pilot.is_following
    user.press("Stop")
    user.bench.nudge(Vector(1, 0), 20).result()
    run.end()
    user.wait(lambda: user.buttons(remedy))


def test_no_message_about_an_origin_names_a_command():
    for message in (RESTARTS_ON_OPENING, NO_ORIGIN, *(verdict.value[1] for verdict in Verdict)):
        assert "`" not in for_window(message)


def test_a_slow_disk_shows_while_there_is_time_to_act(user, monkeypatch):
    user.connect()
    monkeypatch.setattr("tracker.capture.take.SLOW_DISK_S", -1)
    user.record(duration_min=5)
    user.see("Faults: slow disk")


def test_a_camera_that_dies_before_the_first_frame_is_named_with_the_verdict(user):
    user.connect()
    run = user.record(duration_min=5, settle_min=5)
    with patch("tracker.capture.take.Take.offer"):
        run.start_now()
        user.see("0 saved")
        with user.fault(FaultKind.CAMERA_UNPLUGGED):
            user.see("Poor recording")
    assert "sends no frames" in user.live.run.problem.text()
    user.see("1 kept")


def test_a_countdown_that_is_bound_to_fail_says_so(user):
    user.connect()
    user.record(duration_min=5, settle_min=5)
    user.see("Following the worm")
    user.bench.session._pilot().follower.judge._accept(Verdict.SLIPPED, 0)
    user.see("The recording cannot start")
    user.press("Cancel")
    user.see("The stage has no origin")
