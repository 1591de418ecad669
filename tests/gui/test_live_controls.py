import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from drivers.geometry import Vector
from gui.widgets.picture_view import Picture, PictureView
from tracker.capture.status import State


def test_the_stage_moves_only_when_and_where_it_is_told(user):
    user.connect()
    to_um = user.bench.rig.calibration.to_um
    details = user.live.details
    for field in (
        details.fields.texts["strain"],
        details.fields.notes,
        details.numbers["rate_hz"],
        details.fields.side,
    ):
        field.setFocus()
        for key in (Qt.Key.Key_Up, Qt.Key.Key_Up, Qt.Key.Key_Left):
            user.key(key)
    user.bench.session.jog(Vector()).result()  # comes after any order that the keys gave
    assert (user.status.state, user.status.stage_um) == (State.HOLDING, Vector())

    user.live.setFocus()
    user.key(Qt.Key.Key_Down)
    down_um = to_um(Vector(0, 1)) * (200 / abs(to_um(Vector(0, 1))))
    user.wait(lambda: abs(user.status.stage_um - down_um) < 1)
    user.press("Go to origin")
    user.wait(lambda: user.status.stage_um == Vector())

    user.click_pixel((319.5, 30))
    user.wait(lambda: abs(user.status.stage_um - to_um(Vector(0, 30 - 239.5))) < 15)
    assert user.status.state is State.HOLDING
    user.press("Find worm")
    user.see("Following the worm")
    user.press("Stop")
    assert user.status.state is State.HOLDING


def test_exposure_warnings_and_views(user):
    user.connect()
    camera, view = user.live.camera, user.live.view
    user.see("contrast and focus are good")
    user.press("Finder's view")
    user.wait(lambda: view.picture.picture.image.max() == 1)
    user.press("Automatic contrast")
    user.press("Finder's view")
    user.wait(lambda: view.picture.picture.levels[0] > 20)

    camera.exposure.setValue(500)
    user.see("the exposure must be between")
    user.wait(lambda: camera.exposure.value() == 5)
    camera.gain.setValue(10)
    user.see("Too bright")


def test_a_click_finds_its_pixel_at_any_zoom_and_a_drag_is_no_click(app, qtbot):
    qtbot.addWidget(view := PictureView())
    view.resize(400, 300)
    image = np.zeros((150, 200), np.uint16)
    image[39:42, 149:152] = 4095
    view.show_picture(Picture(image, (0, 4095)))
    clicks = []
    view.clicked.connect(lambda *point: clicks.append(point))
    view.zoom_by(4, QPointF(301, 81))
    QTest.mousePress(view, Qt.MouseButton.LeftButton, pos=QPoint(200, 100))
    QTest.mouseMove(view, QPoint(150, 120))
    QTest.mouseRelease(view, Qt.MouseButton.LeftButton, pos=QPoint(150, 120))
    QTest.mouseClick(view, Qt.MouseButton.LeftButton, pos=QPoint(251, 101))
    assert clicks == [pytest.approx((150, 40))]
    drawn = view.grab().toImage()
    assert [drawn.pixelColor(x, 101).red() for x in (236, 242, 260, 266)] == [0, 255, 255, 0]


def test_esc_stops_the_stage_from_menus_lists_and_file_choosers(user):
    user.connect()
    menu = user.window.menuBar().actions()[0].menu()
    for take_keyboard in (
        lambda: menu.popup(QPoint()),
        user.live.details.fields.side.showPopup,
        user.window.choose_recording,
    ):
        user.bench.find_worm().result()
        take_keyboard()
        user.key(Qt.Key.Key_Escape)
        assert user.status.state is State.HOLDING
        user.wait(lambda: not QApplication.activePopupWidget() and not user.dialog())
        user.window.activateWindow()
        user.wait(user.window.isActiveWindow)


def test_arrow_keys_and_scrolling_change_no_detail_that_has_been_entered(user):
    user.connect()
    side, duration = user.live.details.fields.side, user.live.details.numbers["duration_min"]
    side.setFocus()
    side.showPopup()
    side.setCurrentText("anticlockwise")
    side.hidePopup()
    user.window.activateWindow()  # with no screen, the list stays the active window
    user.wait(lambda: QApplication.activeWindow() is user.window)
    user.key(Qt.Key.Key_Up)
    QTest.wheelEvent(user.window.windowHandle(), side.mapTo(user.window, QPointF(9, 9)), QPoint(0, 120))
    assert side.currentText() == "anticlockwise"
    duration.setFocus()
    duration.selectAll()
    for key in (Qt.Key.Key_3, Qt.Key.Key_Return, Qt.Key.Key_Up):
        user.key(key)
    assert duration.value() == 3
    user.wait(lambda: abs(abs(user.status.stage_um) - 400) < 2)
