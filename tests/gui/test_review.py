import h5py
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest

from gui.review.midline import HEAD
from tests.gui.driving import assert_no_markup
from tests.simulation import simulate, simulated_rig
from tests.tracker.bench.recordings import without_worm, write_recording
from tracker import open_recording
from tracker.analysis.formats.exporting import FORMATS
from tracker.analysis.posture.postures import Postures
from tracker.analysis.posture.reading import postures_of
from tracker.bench.review.midlines import Midlines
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
    review = user.review
    review.midline.switch.setChecked(False)
    drop(user.window, path)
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
    user.edit_details(*user.buttons("Edit details…"), strain="<i>unc-2")
    user.press("Save")
    user.see("Strain: <i>unc-2\nWorm id: 7")


def test_odd_recordings_open_and_other_files_are_explained(user, tmp_path):
    user.review.midline.switch.setChecked(False)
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
    user.review.midline.switch.setChecked(False)
    path = write_recording(tmp_path / "a.h5")
    path.write_bytes(path.read_bytes().replace(bytes([20]) * 384, bytes(384)))
    user.window.open_recording(path)
    user.see("Started")
    user.review.transport.slider.setValue(20)
    assert user.review.picture.note == "This frame is damaged"
    user.review.transport.slider.setValue(21)
    assert shown_frame(user.review) == 21


def test_export_asks_for_a_missing_scale_never_overwrites_and_can_be_cancelled(user, tmp_path):
    user.review.midline.switch.setChecked(False)
    user.window.open_recording(source := write_recording(tmp_path / "a.h5", 10, calibration=None))
    user.see("Started")
    exporter = user.review.exporter
    exporter.start.menu().actions()[list(FORMATS).index("tierpsy")].trigger()
    user.answer("2,5")
    user.press("Continue")
    user.window.open_recording(write_recording(tmp_path / "other.h5", 3))
    user.see("Frames: 3 ")
    user.choose(out := tmp_path / "a.hdf5")
    user.see("Wrote 10 frames")
    with h5py.File(out) as file:
        assert file["mask"].attrs["microns_per_pixel"] == 2.5
    exporter.export(source, out, to="csv")
    user.see("never overwritten")

    exporter.export(source, tmp_path / "b.csv", to="csv")
    exporter.cancel.click()  # before its process has started
    user.see("cancelled")
    assert not (tmp_path / "b.csv").exists()


def test_the_midline_and_head_are_drawn_where_they_are_sure(user, tmp_path):
    run = simulate(tmp_path / "a.h5", simulated_rig(fps=2, seed=1), 8)
    with open_recording(tmp_path / "a.h5") as recording:
        postures = postures_of(recording)  # first, so that no wait below includes numba's compiling
    user.window.open_recording(tmp_path / "a.h5")
    user.see("Started")
    review, view = user.review, user.review.picture
    review.transport.slider.setValue(9)
    user.see("The red dot is the head")
    head_px = run.saved_truths[9].midline_px[0] - complex(run["crop_x_px"][9], run["crop_y_px"][9])
    assert abs(view.midline_px[0] - head_px) < 10
    assert (view.midline_px == postures.midline_px[9]).all()
    dot = view.to_widget().map(QPointF(view.midline_px[0].real, view.midline_px[0].imag)).toPoint()
    assert view.grab().toImage().pixelColor(dot).name() == HEAD
    user.press("Midline")
    assert view.grab().toImage().pixelColor(dot).name() != HEAD
    user.press("Midline")
    review.midline._midlines.keep(range(16), Postures.unknown(16))
    review.transport.slider.setValue(10)
    user.see("Doubtful in this frame")
    assert view.midline_px is None

    worker = review.midline._worker
    user.window.open_recording(write_recording(tmp_path / "b.h5", 3))
    user.see("Frames: 3 ")
    user.see("Doubtful in this frame")  # and not the earlier recording's midline
    assert review.midline._worker is worker


def test_a_long_recording_is_measured_only_where_it_is_seen():
    midlines, asked = Midlines(172_850), []
    for frame in 100_050, 100_060, 100_399, 172_849:
        while block := midlines.wanted(frame):
            asked.append((block.start, len(block)))
            midlines.keep(block, Postures.unknown(len(block)))
    assert asked == [(100_000, 200), (100_200, 200), (100_400, 200), (172_800, 50)]
