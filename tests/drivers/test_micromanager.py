"""The Micro-Manager camera and stage against its real demo devices."""

import logging

import numpy as np
import pytest

from drivers.cameras.settings import CameraSettings
from drivers.clock import VirtualClock
from drivers.errors import CameraError, InputError, StageBlockedError, StageError
from drivers.geometry import Vector
from drivers.stages.settings import StageSettings
from tests.benchmarks.stages import beads_calibration
from tests.drivers.cameras.helpers import PATIENCE_S
from tests.hardware import RANGE, demo_config
from tracker.calibrating import procedure
from tracker.devices import rig_devices
from tracker.settings.rig import Rig


@pytest.fixture
def devices(tmp_path):
    def devices(*lines, camera=None, **stage):
        config = demo_config(tmp_path, *lines)
        stage = StageSettings(
            driver="micromanager", config=config, origin_file=tmp_path / "o", **RANGE, **stage
        )
        return rig_devices(
            Rig(camera=CameraSettings(driver="micromanager", config=config, **camera or {}), stage=stage)
        )

    return devices


@pytest.fixture
def core(devices):
    """Keeps the demo stage switched on between connections, as a real one is."""
    with devices().stage._configuration.loaded(InputError) as core:
        yield core


def push(core, x_um, y_um):
    core.setXYPosition(x_um, y_um)
    core.waitForDevice("XY")


def test_calibration_finds_the_beads_scale_and_signs(tmp_path, monkeypatch):
    monkeypatch.setattr(procedure, "SETTLE_S", 0.15)
    monkeypatch.setattr(procedure, "FRAMES_IN_MOTION", 0)  # catching those depends on the computer's load
    calibration = beads_calibration(tmp_path)
    assert calibration.um_per_px == pytest.approx(1, abs=0.002)
    assert calibration.rotation_deg == pytest.approx(0, abs=0.1)
    assert not calibration.mirrored


def test_closing_the_camera_leaves_the_stage_working(devices):
    rig = devices()
    with rig.stage as stage:
        with rig.camera:
            assert rig.camera._core is stage._core
            stage.jog(Vector(30, 0))
        assert stage.read_position_um().x == pytest.approx(30, abs=0.1)


def test_the_origin_holds_only_where_the_stage_was_left(devices, core):
    push(core, 300, 300)
    with devices().stage as stage:
        assert not stage.has_origin
        stage.home(here=True)
        stage.move_to(Vector(60, 0))
    with devices().stage as stage:
        assert tuple(stage.read_position_um()) == pytest.approx((60, 0), abs=0.1)
        assert stage.has_origin
    push(core, 90, 300)
    with devices().stage as stage, pytest.raises(InputError, match="keeps_position"):
        stage.move_to(Vector())
    with devices(keeps_position=True).stage as stage:
        stage.move_to(Vector())
    assert core.getXYPosition() == pytest.approx([300, 300], abs=0.1)


def test_a_restart_does_not_bring_back_an_origin_that_was_found_void(devices, core):
    with devices().stage as stage:
        stage.home(here=True)
    for x_um in (90, 0):  # the joystick, then a power cycle
        push(core, x_um, 0)
        with devices().stage as stage:
            assert not stage.has_origin


def test_a_killed_process_leaves_no_origin_to_trust(devices, core):
    with devices().stage as killed:
        killed.home()
        killed.move_to(Vector(60, 0))
        push(core, 0, 0)  # as a power cycle would
        with devices().stage as stage:
            assert not stage.has_origin


def test_a_joystick_keeps_the_origin_and_a_jump_to_zero_does_not(devices, core):
    with devices().stage as stage:
        stage.home(here=True)
        push(core, 150, 0)
        assert (stage.read_position_um().x, stage.has_origin) == (pytest.approx(150, abs=0.1), True)
        push(core, 0, 0)
        with pytest.raises(StageError, match="restarted"):
            stage.read_position_um()
    with devices().stage as stage:
        assert not stage.has_origin


def test_a_move_that_ends_short_is_blocked(devices, core):
    with devices().stage as stage:
        stage.home(here=True)
        core.setProperty("XY", "Velocity", 0.1)
        stage.on_position = lambda time_s, position_um: core.stop("XY")
        with pytest.raises(StageBlockedError, match="limit switch") as blocked:
            stage.move_to(Vector(-9000, 0))
    assert blocked.value.directions == Vector(-1, 0)


@pytest.mark.parametrize(
    ("while_busy_um", "told_um"),
    [([100, 200], [0, 100, 200, 300]), ([300, 300], [0, None, None, 300]), ([0, 0], [0, None, None, 300])],
    ids=["live", "target", "stored"],
)
def test_positions_during_a_move_are_told_only_by_an_adapter_that_has_them(
    devices, core, monkeypatch, while_busy_um, told_um
):
    told, positions_um = [], [*while_busy_um, 300]
    with devices().stage as stage:
        stage._clock = VirtualClock()
        stage.home(here=True)
        monkeypatch.setattr(core, "deviceBusy", lambda device: len(positions_um) > 1)
        monkeypatch.setattr(core, "getXYPosition", lambda: (positions_um.pop(0), 0))
        stage.on_position = lambda time_s, position_um: told.append(position_um and position_um.x)
        stage.move_to(Vector(300, 0))
    assert told == told_um


def test_loading_the_library_leaves_the_level_of_logging_alone(core):
    assert logging.root.level == logging.WARNING


def test_devices_that_vanish_raise_their_own_errors(devices, core):
    rig = devices()
    with rig.stage as stage, rig.camera as camera:
        core.unloadDevice("XY")
        with pytest.raises(StageError, match="cable"):
            stage.read_position_um()
        core.stopSequenceAcquisition()
        with pytest.raises(CameraError, match="has stopped"):
            all(camera.grab(PATIENCE_S) for _ in range(1000))


@pytest.mark.parametrize(("pixel_type", "dtype"), [("16bit", np.uint16), ("32bitRGB", np.uint8)])
def test_settings_are_applied_and_frames_are_grey(devices, pixel_type, dtype):
    lines = "Property,Camera,Mode,Artificial Waves", f"Property,Camera,PixelType,{pixel_type}"
    with devices(*lines, camera={"binning": 2, "roi_px": (8, 8, 120, 100), "gain": 2}).camera as camera:
        image = camera.grab(PATIENCE_S).image
        assert [camera._core.getProperty("Camera", name) for name in ("Binning", "Gain")] == ["2", "2"]
    assert (image.shape, image.dtype) == ((100, 120), dtype)


def test_ids_keep_rising_through_a_change_and_a_refused_one(devices):
    with devices().camera as camera:
        first = camera.grab(PATIENCE_S)
        camera.adjust(exposure_ms=3)
        with pytest.raises(InputError, match="refused"):
            camera.adjust(gain=999)
        later = camera.grab(PATIENCE_S)
        assert (later.id, camera.info.exposure_s) == (first.id + 1 + later.lost_before, 0.003)


@pytest.mark.parametrize(
    ("line", "keys", "error", "message"),
    [
        ("", {"bit_depth": 12}, InputError, "gives 8 bits"),
        ("", {"binning": 3}, InputError, "refused a setting"),
        ("Property,Camera,PixelType,32bit", {}, InputError, "pixel type"),
        ("Property,Core,Camera,", {}, InputError, "has no camera"),
        ("Device,Stage,NoSuchAdapter,Stage", {}, CameraError, "NoSuchAdapter.*MICROMANAGER_PATH"),
    ],
)
def test_what_cannot_work_is_explained(devices, line, keys, error, message):
    with pytest.raises(error, match=message):
        devices(line, camera=keys).camera.open()


def test_a_missing_file_or_stage_is_explained(devices, tmp_path):
    stage = devices("Property,Core,XYStage,").stage
    with pytest.raises(InputError, match="has no XY stage"):
        stage.open()
    (tmp_path / "demo.cfg").unlink()
    with pytest.raises(InputError, match="no Micro-Manager configuration"):
        stage.open()
