import threading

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
    details.fields.texts["strain"].setText(MARKUP)
    details.fields.texts["worm_id"].setText("plate3-07")
    details.fields.notes.setPlainText(MARKUP)
    details.fields.side.setCurrentText("clockwise")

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
    assert details.fields.texts["worm_id"].text().endswith("-plate3-08")
    assert (details.fields.texts["strain"].text(), details.fields.side.currentText()) == (MARKUP, "unknown")

    user.window.resize(790, 555)
    user.window.close()
    user = start()
    assert user.live.details.fields.texts["strain"].text() == MARKUP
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


def test_a_typo_is_corrected_during_or_after_a_recording_and_not_handed_on(user):
    user.connect(stage=StageSettings(driver="none"))
    form, day = user.live.details.fields, user.live.day
    form.show({"strain": "N3", "worm_id": "a-1", "food": "OP50"})
    run = user.record(duration_min=5)
    user.edit_details(user.live.run.edit_meanwhile, strain="N2", worm_id=" ")
    assert not user.buttons("Save")
    user.edit_details(user.live.run.edit_meanwhile, strain="N2", worm_id="b-1")
    user.press("Save")
    user.wait(lambda: form.read()["strain"] == "N2")
    run.end()
    user.press("Next worm")
    assert form.read()["worm_id"].endswith("-b-2")

    user.see("1 kept")
    form.show({"food": "HB101"})  # for the next worm
    day.table.setCurrentItem(day.table.topLevelItem(0))
    user.edit_details(day.edit, strain="unc-2", food="none")
    user.press("Save")
    user.wait(lambda: day.table.topLevelItem(0).text(2) == "unc-2")
    assert (form.read()["strain"], form.read()["food"]) == ("unc-2", "HB101")
    assert day.edit.isEnabled()
    with open_recording(run.path) as recording:
        details = recording.metadata["experiment"]
    assert (details["strain"], details["worm_id"], details["food"]) == ("unc-2", "b-1", "none")


def test_stop_works_while_a_slow_folder_holds_up_the_recording(user, monkeypatch):
    answers = threading.Event()
    monkeypatch.setattr("tracker.bench.daybook.make_folder", lambda folder: answers.wait(60))
    user.connect()
    user.press("Record")
    user.see("Following the worm")
    user.press("Stop")
    assert (user.status.state, user.bench.run, user.buttons("Record")) == (State.HOLDING, None, [])
    answers.set()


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
    details.fields.texts["worm_id"].setText("7")
    user.record(duration_min=0.01)
    user.see("1 kept")
    user.see("For the next recording")
    user.press("Again")
    user.record(duration_min=0.01)
    user.live.day.table.setFocus()
    user.see("2 kept")
    assert user.live.day.table.hasFocus()  # or its arrow keys would pass to the stage
    user.press("Next worm")
    details.fields.texts["worm_id"].setText("7")
    user.press("Record")
    assert user.dialog()
    assert user.start_run("It is the same worm").plan.experiment.worm_id == "7"
    user.see("3 kept")
