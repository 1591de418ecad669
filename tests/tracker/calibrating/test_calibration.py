import cmath

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drivers.cameras.settings import CameraSettings
from drivers.errors import InputError
from drivers.geometry import Vector
from drivers.stages.settings import StageSettings
from tests.benchmarks.calibration import errors, random_mount
from tests.simulation import simulated_rig
from tracker.calibrating.fit import Stop, fit_geometry
from tracker.calibrating.procedure import CalibrationError, measure_calibration
from tracker.calibrating.shift import View
from tracker.devices import rig_devices, with_simulator_calibrated
from tracker.settings.checking import changed
from tracker.settings.rig import SIMULATED_RIG


def calibrate(devices):
    with devices.stage, devices.camera:
        try:
            return measure_calibration(devices.camera, devices.stage, devices.clock)
        finally:
            assert devices.stage.read_position_um() == Vector()


def texture(seed=0):
    return cv2.GaussianBlur(
        np.random.default_rng(seed).normal(128, 40, (400, 500)).astype(np.float32), (0, 0), 2
    )


def shifted(image, x_px, y_px):
    return cv2.getRectSubPix(image, (320, 240), (250 - x_px, 200 - y_px))


@pytest.mark.parametrize("seed", [0, 2])
def test_a_random_mount_is_measured(seed):
    assert np.all(np.array(errors(random_mount(seed))) < (0.002, 0.1, 1, 1))


def test_a_slow_camera_and_a_slack_screw_are_measured():
    calibration = calibrate(rig_devices(simulated_rig(3, backlash_um=60), fast=True))
    assert calibration.um_per_px == pytest.approx(3.2, rel=0.002)
    assert calibration.backlash_um == pytest.approx((60, 60), abs=1)
    assert calibration.camera_delay_ms == pytest.approx(30, abs=1)


@pytest.mark.parametrize(
    "world", [{"texture": 0, "noise": 0.1}, {"faults": ["stall@0+999"]}], ids=["blank", "stuck"]
)
def test_a_view_that_shows_no_movement_is_refused(world):
    devices = rig_devices(simulated_rig(10, **world), fast=True)
    devices.camera.scene.worm.shift(11_000j)
    with pytest.raises(CalibrationError, match="blank, or does not move"):
        calibrate(devices)


def test_a_long_exposure_is_measured():
    camera = CameraSettings(driver="sim", frame_rate_hz=15, exposure_ms=60, gain=-21)
    calibration = calibrate(rig_devices(changed(simulated_rig(), camera=camera), fast=True))
    assert calibration.camera_delay_ms == pytest.approx(30, abs=3)


def test_a_wide_view_is_measured_with_no_origin():
    devices = rig_devices(simulated_rig(5, px_per_mm=40), fast=True)
    with devices.stage as stage, devices.camera as camera:
        stage.forget_origin()
        assert measure_calibration(camera, stage, devices.clock).um_per_px == pytest.approx(25, rel=0.002)


def test_backlash_too_large_to_take_up_is_named():
    with pytest.raises(CalibrationError, match="backlash"):
        calibrate(rig_devices(simulated_rig(10, backlash_um=200), fast=True))


def test_a_simulated_rig_that_cannot_be_calibrated_names_its_settings():
    with pytest.raises(InputError, match=r"backlash_um .* under \[simulator\]"):
        with_simulator_calibrated(changed(SIMULATED_RIG, simulator={"backlash_um": 500}))


def test_too_little_room_is_named():
    stage = StageSettings(driver="sim", x_range_um=(0, 9000))
    with pytest.raises(InputError, match="need more room"):
        calibrate(rig_devices(simulated_rig(10, stage), fast=True))


def test_a_grid_is_refused_as_ambiguous():
    devices = rig_devices(simulated_rig(10), fast=True)

    def grid(corner_px, width_px, height_px):
        rows, columns = np.mgrid[:height_px, :width_px]
        waves = np.cos((columns + corner_px.real) / 5) + np.cos((rows + corner_px.imag) / 5)
        return (150 + 30 * waves).astype(np.float32)

    devices.camera.scene._plate.view = grid
    with pytest.raises(CalibrationError, match="ambiguous"):
        calibrate(devices)


@pytest.mark.parametrize("shift_px", [(20.3, -11.8), (-70.5, 45.25)])
def test_a_shift_is_measured_through_dust_on_the_sensor(shift_px):
    dust = 1 - 3 * cv2.GaussianBlur((texture(1)[:240, :320] > 143).astype(np.float32), (0, 0), 2).clip(0, 0.2)
    before, after = (View(shifted(texture(), *shift) * dust) for shift in ((0, 0), shift_px))
    assert tuple(before.shift_px(after)) == pytest.approx(shift_px, abs=0.1)


@given(st.floats(0.2, 30), st.floats(-179, 179), st.booleans(), st.floats(0, 50))
def test_the_fit_recovers_any_mount(um_per_px, angle_deg, mirrored, backlash_um):
    stops = []
    for corner in (1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j):
        for position, direction in ((400 * corner, corner), (200 * corner, -corner)):
            seen = (position - direction * backlash_um / 2) / cmath.rect(um_per_px, np.radians(angle_deg))
            points = position, direction, -(seen.conjugate() if mirrored else seen)
            stops.append(Stop(*(Vector(point.real, point.imag) for point in points)))
    fit = fit_geometry(stops)
    assert fit.um_per_px == pytest.approx(um_per_px, rel=1e-5)
    assert (fit.rotation_deg, *fit.backlash_um) == pytest.approx(
        (angle_deg, backlash_um, backlash_um), abs=0.06
    )
    assert (fit.mirrored, fit.residual_px) == (mirrored, 0)
