from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drivers.camera import CameraInfo
from drivers.cameras.genicam.controls import Controls
from drivers.cameras.genicam.device import tick_rate_hz
from drivers.cameras.settings import CameraSettings
from drivers.cameras.stream.pixel_formats import PixelFormat
from drivers.errors import CameraError, InputError
from tests.drivers.cameras.fake_camera import FakeCamera, FakeDevice, OldGigeNodes


def applied(nodes, **keys):
    controls = Controls(FakeDevice(nodes), CameraSettings(driver="pylon", **keys))
    controls.apply()
    return controls.info()


def test_old_names_are_set_and_read_back():
    info = applied(OldGigeNodes(), exposure_ms=1, gain=400, frame_rate_hz=80, binning=4, bit_depth=12)
    assert info == CameraInfo("Old 7", 320, 256, 12, frame_rate_hz=60, exposure_s=0.00098, gain=400)


def test_what_another_program_left_is_undone():
    nodes = OldGigeNodes()
    info = applied(nodes)
    assert (info.width_px, info.height_px, info.bit_depth, info.frame_rate_hz) == (1280, 1024, 8, 30)
    assert set(nodes.triggers.values()) == {"Off"}
    assert not nodes.values["ReverseX"]


def test_a_long_exposure_limits_the_rate():
    assert applied(OldGigeNodes(), exposure_ms=350).frame_rate_hz == pytest.approx(1 / 0.35)


@given(st.integers(0, 700), st.integers(0, 600), st.integers(1, 700), st.integers(1, 600), st.integers(1, 4))
def test_a_region_is_rounded_down_to_the_increments_or_refused(x, y, width, height, binning):
    nodes = OldGigeNodes()
    apply = partial(applied, nodes, roi_px=(x, y, width, height), binning=binning)
    if 16 <= width <= 1280 // binning - x and 8 <= height <= 1024 // binning - y:
        info = apply()
        assert (info.width_px, info.height_px) == (width // 16 * 16, height // 2 * 2)
        assert (nodes.values["OffsetX"], nodes.values["OffsetY"]) == (x // 4 * 4, y // 2 * 2)
    else:
        with pytest.raises(InputError, match=r"roi_px .* from (16|8) to \d+"):
            apply()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"exposure_ms": 2000}, "exposure_ms is 2000, but Old 7 takes 0.035 to 1000"),
        ({"gain": 0}, "gain is 0, but Old 7 takes 300 to 850"),
        ({"frame_rate_hz": 101}, "takes 1 to 100"),
        ({"binning": 5}, "takes 1 to 4"),
        ({"bit_depth": 16}, "offers 8, 12"),
    ],
)
def test_a_setting_out_of_range_is_refused_with_the_range(keys, message):
    camera = FakeCamera(**keys)
    with pytest.raises(InputError, match=message):
        camera.open()
    assert camera.device.released


@pytest.mark.parametrize(
    ("key", "value", "names"),
    [
        ("exposure_ms", 5, ["ExposureTimeAbs"]),
        ("gain", 400, ["GainRaw"]),
        ("binning", 2, ["BinningHorizontal", "BinningVertical"]),
        ("frame_rate_hz", 30, ["AcquisitionFrameRateAbs", "ResultingFrameRateAbs"]),
    ],
)
def test_a_missing_feature_matters_only_if_its_key_is_set(key, value, names):
    assert applied(OldGigeNodes(without=names)).width_px == 1280
    with pytest.raises(InputError, match=f"{key} cannot be set"):
        applied(OldGigeNodes(without=names), **{key: value})


def test_binning_along_one_axis_only_is_refused():
    with pytest.raises(InputError, match="2 × 1"):
        applied(OldGigeNodes(without=["BinningVertical"]), binning=2)


@pytest.mark.parametrize(
    ("offered", "keys", "chosen"),
    [
        (["RGB8", "BayerRG8", "Mono8"], {}, "Mono8"),
        (["YUV422_8", "RGB8Packed", "BayerGB8"], {}, "BayerGB8"),
        (["Mono16", "Mono12p"], {}, "Mono12p"),
        (["Mono12p", "Mono12", "Mono8"], {"bit_depth": 12}, "Mono12"),
    ],
)
def test_the_best_pixel_format_is_chosen(offered, keys, chosen):
    nodes = OldGigeNodes(formats=offered)
    applied(nodes, **keys)
    assert nodes.values["PixelFormat"] == chosen


def test_a_camera_with_no_readable_format_is_refused():
    with pytest.raises(CameraError, match="YUV422_8"):
        applied(OldGigeNodes(formats=["YUV422_8"]))


@pytest.mark.parametrize(
    ("name", "red_at"),
    [("BayerRG8", (0, 0)), ("BayerGR8", (0, 1)), ("BayerGB8", (1, 0)), ("BayerBG8", (1, 1))],
)
def test_red_light_on_a_mosaic_is_weighted_as_red(name, red_at):
    mosaic = np.zeros((8, 8), np.uint8)
    mosaic[red_at[0] :: 2, red_at[1] :: 2] = 200
    np.testing.assert_allclose(PixelFormat.parse(name).to_grey(mosaic), 60, atol=1)


@pytest.mark.parametrize(
    ("name", "red"), [("RGB8", [200, 0, 0]), ("BGR8Packed", [0, 0, 200]), ("RGBa8", [200, 0, 0, 255])]
)
def test_red_pixels_are_weighted_as_red(name, red):
    assert PixelFormat.parse(name).to_grey(np.array([[red]], np.uint8)) == 60


def test_the_tick_is_a_nanosecond_unless_stated():
    nodes = OldGigeNodes()
    assert tick_rate_hz(nodes) == 1e9
    nodes.values["GevTimestampTickFrequency"] = 125_000_000
    assert tick_rate_hz(nodes) == 125e6
