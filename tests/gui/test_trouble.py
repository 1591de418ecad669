from drivers.geometry import Vector
from hardware_sim.faults import FaultKind
from tracker import open_recording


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
    with monkeypatch.context() as patch:
        patch.setattr("tracker.finding.finder.WormFinder.find", lambda *arguments: 1 / 0)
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
