import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from tests.tracker.analysis.embedding.drawing import crop_of
from tracker.analysis.embedding.inputs.pictures import GREY, body_length_px, rough_mask, shrunk, upright


def picture_of(crop, mask):
    return upright(crop, mask, body_length_px([mask]))[0]


def likeness(one, other):
    """Either may be upside down."""
    return max(np.corrcoef(one.ravel(), turned.ravel())[0, 1] for turned in (other, other[::-1, ::-1]))


@settings(max_examples=25)
@given(st.floats(-7, 7), st.integers(60, 700))
def test_any_heading_and_magnification_give_one_picture_and_the_heading_is_kept(heading_rad, length_px):
    crop, mask = crop_of(heading_rad=heading_rad, length_px=length_px)
    usual, usual_rad = upright(*crop_of(heading_rad=0, length_px=300), 300)
    assert likeness(picture_of(crop, mask), picture_of(*crop_of(heading_rad=0, length_px=300))) > 0.9
    assert np.sin(upright(crop, mask, length_px)[1] - usual_rad - heading_rad) == pytest.approx(0, abs=0.02)
    moments = cv2.moments(GREY - usual)
    assert (moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]) == pytest.approx(
        (63.5,) * 2, abs=0.2
    )
    assert moments["mu02"] > 10 * moments["mu20"]
    assert abs(moments["mu11"]) < 0.01 * moments["mu02"]


@pytest.mark.parametrize(
    "lit",
    [
        lambda crop: 255 - crop,
        lambda crop: crop.astype(np.uint16) * 16,
        lambda crop: 60_000 - 9 * crop.astype(np.uint16),
    ],
    ids=["dark field", "12 bits", "faint 16-bit dark field"],
)
def test_lighting_and_depth_do_not_show(lit):
    crop, mask = crop_of()
    assert np.abs(picture_of(lit(crop), mask).astype(int) - picture_of(crop, mask)).max() <= 1


@pytest.mark.parametrize("length_px", [40, 100, 300])
def test_no_part_of_the_worm_is_cut_off_at_any_size(length_px):
    for curl_rad in range(8):
        _, mask = crop_of(curl_rad=curl_rad, length_px=length_px)
        ink = (GREY - upright(np.where(mask, 50, 200).astype(np.uint8), mask, length_px)[0]).sum()
        assert ink == pytest.approx(64 * mask.sum() * (120 / length_px) ** 2, rel=0.005)


def test_only_the_worm_is_kept():
    crop, mask = crop_of()
    dusty = crop.copy()
    dusty[:8, -8:] = 0
    assert np.array_equal(picture_of(dusty, mask), picture_of(crop, mask))


@pytest.mark.parametrize("curl_rad", [0, 2, 3.5, 5, 7])
def test_the_narrow_input_holds_all_of_a_curled_worm(curl_rad):
    picture = upright(*crop_of(curl_rad=curl_rad, length_px=200), 200)[0]
    assert 4 * (GREY - shrunk(picture, 64, 32)).sum() == pytest.approx((GREY - picture).sum(), rel=0.02)


@settings(max_examples=40)
@given(arrays(st.sampled_from([np.uint8, np.uint16]), st.tuples(st.integers(1, 9), st.integers(1, 9))))
def test_any_crop_gives_a_picture(crop):
    mask = rough_mask(crop)
    picture, angle_rad = upright(crop, mask, body_length_px([mask]))
    assert picture.shape == (128, 128)
    assert abs(angle_rad) <= np.pi / 2
