import threading

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest

from gui.review.export import FORMATS, Format
from tests.gui.driving import assert_no_markup
from tests.tracker.bench.recordings import without_worm, write_recording
from tracker import export_csv
from tracker.recording.rejection import reject, rejection_of
from tracker.recording.schema import Ending, Event


def drop(window, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path))])
    buttons = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, *buttons))


def shown_frame(review):
    return review.picture.picture and review.picture.picture.image[0, 0]


def test_an_interrupted_recording_is_dropped_scrubbed_and_played(user, tmp_path):
    events = [Event(20, "<u>stall</u>", "<img src=x>", True)]
    path = write_recording(tmp_path / "a & b.h5", 100, without_worm([7]), Ending.INTERRUPTED, events)
    reject(path, "<h1>No")
    drop(user.window, path)
    review = user.review
    user.see("Interrupted")
    user.see("<h1>No")
    assert_no_markup(user.window)
    review.transport.slider.setValue(6)
    assert shown_frame(review) == 6
    user.key(Qt.Key.Key_Right)
    assert (shown_frame(review), review.picture.note) == (None, "No worm was found in this frame")

    assert review.timeline.events[True].xvals == [20]
    QTest.mouseClick(review.facts.events.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(10, 10))
    assert (shown_frame(review), review.timeline.cursor_line.value()) == (40, 20)
    review.transport.speed.setCurrentText("125×")
    user.press("Play")
    user.wait(lambda: user.buttons("Play"))
    assert shown_frame(review) == 99

    user.press("Keep after all")
    user.see("Poor recording")
    assert rejection_of(path) is None


def test_odd_recordings_open_and_other_files_are_explained(user, tmp_path):
    oddities = {
        "empty": {"frames": 0},
        "bare": {"changes": without_worm(range(100))},
        "px": {"calibration": None},
    }
    for name, oddity in oddities.items():
        user.window.open_recording(write_recording(tmp_path / f"{name}.h5", **oddity))
        user.see("Started")
        assert user.review.name.text() == f"{name}.h5"
        assert not user.window.grab().isNull()
    (other := tmp_path / "notes.h5").write_text("words")
    user.window.open_recording(other)
    user.see("not a wormtrack recording")
    user.press("Back")
    user.see("px.h5")


def test_a_damaged_frame_hides_no_other(user, tmp_path):
    path = write_recording(tmp_path / "a.h5")
    path.write_bytes(path.read_bytes().replace(bytes([20]) * 384, bytes(384)))
    user.window.open_recording(path)
    user.see("Started")
    user.review.transport.slider.setValue(20)
    assert user.review.picture.note == "This frame is damaged"
    user.review.transport.slider.setValue(21)
    assert shown_frame(user.review) == 21


def test_export_never_overwrites_and_can_be_cancelled(user, tmp_path):
    user.window.open_recording(write_recording(tmp_path / "a.h5"))
    user.see("Good recording")
    exporter = user.review.exporter
    exporter.start.menu().actions()[0].trigger()
    user.window.open_recording(write_recording(tmp_path / "other.h5", 3))
    user.see("Frames: 3 ")
    user.choose(out := tmp_path / "a.csv")
    user.see("Exported to")
    assert len(out.read_text().splitlines()) == 101
    exporter.export(FORMATS[0], exporter.source, out)
    user.see("never overwritten")

    go = threading.Event()
    exporter.export(
        Format("Slow", ".csv", lambda *what: go.wait(60) and export_csv(*what)),
        tmp_path / "a.h5",
        tmp_path / "b.csv",
    )
    user.press("Cancel export")
    go.set()
    user.see("cancelled")
    assert not (tmp_path / "b.csv").exists()
