from PySide6.QtCore import Qt

from drivers.stages.settings import StageSettings
from tests.gui.driving import assert_no_markup
from tracker import open_recording
from tracker.bench.run import Phase
from tracker.capture.status import State
from tracker.recording.rejection import rejection_of
from tracker.recording.schema import Ending

MARKUP = "<b>unc-1</b> <img src=x> &amp;"


def test_from_the_first_start_to_the_next_worm_and_the_next_start(start):
    user = start()
    user.microscope.resume()
    assert user.buttons("Set up my microscope")
    user.press("Try the simulator")
    user.see("Following the worm")
    user.see("Disk has room for")
    details = user.live.details
    details.texts["strain"].setText(MARKUP)
    details.texts["worm_id"].setText("plate3-07")
    details.notes.setPlainText(MARKUP)
    details.side.setCurrentText("clockwise")

    run = user.record(duration_min=0.01, settle_min=5)
    user.see("Settling: ")
    assert not run.path.exists()
    user.press("Start now")
    user.see("Worm found in")
    assert user.status.state is State.HOLDING
    user.wait(lambda: user.live.speed.curve.getData()[0] is not None or run.saved_frames < 2)
    with open_recording(run.path) as recording:
        assert (recording.ending, len(recording) + recording.summary().dropped) == (Ending.FINISHED, 3)
        assert recording.metadata["experiment"]["notes"] == MARKUP

    user.press("Reject…")
    assert not user.buttons("Reject")  # until there is a reason
    user.answer(MARKUP)
    user.press("Reject")
    user.see("0 kept, 1 rejected")
    assert rejection_of(run.path) == MARKUP
    item = user.live.day.table.topLevelItem(0)
    assert item.text(2) == MARKUP
    assert "<img" not in item.toolTip(1)
    assert_no_markup(user.window)

    user.press("Next worm")
    user.wait(lambda: user.buttons("Record"))
    assert abs(user.status.stage_um) == 0
    assert details.texts["worm_id"].text().endswith("-plate3-08")
    assert (details.texts["strain"].text(), details.side.currentText()) == (MARKUP, "unknown")

    user.window.resize(790, 555)
    user.window.close()
    user = start()
    assert user.live.details.texts["strain"].text() == MARKUP
    assert (user.live.details.settle_s, user.window.height()) == (300, 555)
    user.microscope.resume()
    user.see("Stage at rest")
    user.see("0 kept, 1 rejected")


def test_a_frozen_window_still_starts_and_closes_its_recording(user):
    user.connect()
    run = user.record(duration_min=0.01, settle_min=0.01)
    run.wait()  # the GUI thread handles no event meanwhile
    with open_recording(run.path) as recording:
        assert recording.ending is Ending.FINISHED
    user.see("Worm found in")


def test_closing_asks_first_and_keeps_the_frames(user):
    user.connect()
    run = user.record(duration_min=5)
    user.wait(lambda: run.saved_frames)
    user.window.close()
    user.press("Keep recording")
    user.microscope.set_up()
    user.see("End it first")
    assert run.phase is Phase.RECORDING

    user.window.close()
    user.press("End and close")
    assert not user.window.isVisible()
    with open_recording(run.path) as recording:
        assert (recording.ending, len(recording)) == (Ending.STOPPED, run.saved_frames)


def test_during_a_recording_only_stop_takes_the_stage_off_the_worm(user):
    user.connect()
    run = user.record(duration_min=5)
    user.see("Following the worm")
    user.key(Qt.Key.Key_Left)
    user.see("Press Stop to move by hand")
    assert user.status.state is State.FOLLOWING

    user.press("End early…")
    user.key(Qt.Key.Key_Escape)  # also reaches the stage from a question
    user.see("The recording goes on")
    assert (user.dialog(), run.phase) == (None, Phase.RECORDING)
    user.click_pixel(user.status.shot.found.centroid_px)
    user.see("Following the worm")
    user.wait(lambda: run.saved_frames)
    user.press("End early…")
    user.press("End recording")
    user.see("Ended early")


def test_a_fault_in_drawing_ends_no_recording(user, qtbot, monkeypatch):
    def fail(*arguments):
        raise RuntimeError("cannot draw")

    user.connect()
    with qtbot.captureExceptions() as faults:
        monkeypatch.setattr("gui.widgets.picture_view._draw_worm", fail)
        monkeypatch.setattr(user.live.camera, "show_histogram", fail)
        run = user.record(duration_min=0.01)
        user.see("Worm found in")
        monkeypatch.undo()
    assert faults
    with open_recording(run.path) as recording:
        assert recording.ending is Ending.FINISHED


def test_an_id_that_comes_round_again_is_questioned_unless_again_was_pressed(user):
    user.connect(stage=StageSettings(driver="none"))
    details = user.live.details
    details.texts["worm_id"].setText("7")
    user.record(duration_min=0.01)
    user.see("1 kept")
    user.see("For the next recording")
    user.press("Again")
    user.record(duration_min=0.01)
    user.live.day.table.setFocus()
    user.see("2 kept")
    assert user.live.day.table.hasFocus()  # or its arrow keys would pass to the stage
    user.press("Next worm")
    details.texts["worm_id"].setText("7")
    user.press("Record")
    assert not user.bench.is_busy
    user.press("It is the same worm")
    assert user.bench.run.plan.experiment.worm_id == "7"
    user.see("3 kept")
