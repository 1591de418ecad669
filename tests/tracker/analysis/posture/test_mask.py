import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from drivers.errors import InputError
from tests.shared import needs_shared, shared_tool
from tests.tracker.analysis.posture.specimens import AGAR, crawl, drawn, exposed, overlap, wormpose
from tracker.analysis.posture.mask import body_mask
from tracker.analysis.posture.pieces import likeliest_piece

ANY_CROP = arrays(st.sampled_from([np.uint8, np.uint16]), array_shapes(min_dims=2, max_dims=2, max_side=24))


def worm(**size):
    light, line = drawn(crawl()[3], **size)
    return light, light < AGAR * 0.8, line


@needs_shared
@settings(max_examples=40, deadline=None)
@given(ANY_CROP)
def test_the_published_mask_is_the_baselines(crop):
    assert np.array_equal(body_mask(crop, "published"), shared_tool("baselines").body_mask(crop))


@needs_shared
def test_the_published_mask_is_the_baselines_on_worms():
    baseline = shared_tool("baselines").body_mask
    for crop in [*wormpose(range(0, 1000, 70))[0], exposed(worm(margin_px=2)[0], 4095)]:
        assert baseline(crop).any()
        assert np.array_equal(body_mask(crop, "published"), baseline(crop))


@pytest.mark.parametrize(
    "expose",
    [
        exposed,
        lambda light: exposed(light, 1023),
        lambda light: exposed(light, 65535),
        lambda light: exposed(0.3 * light),
        lambda light: exposed(0.9 - light),
        lambda light: exposed(0.9 - light, 4095),
        lambda light: exposed(light * np.linspace(0.55, 1.1, light.shape[1])),
        lambda light: (light < AGAR * 0.8).astype(np.uint8) * 255,
    ],
    ids=["8 bits", "10 bits", "16 bits", "dim", "dark field", "12-bit dark field", "shaded", "a mask"],
)
def test_any_lighting(expose):
    light, truth, _ = worm()
    assert overlap(body_mask(expose(light)), truth) > 0.88


@pytest.mark.parametrize(("length_px", "margin_px", "least"), [(40, 9, 0.8), (1000, 120, 0.9), (300, 6, 0.9)])
def test_any_size_and_margin(length_px, margin_px, least):
    light, truth, _ = worm(length_px=length_px, margin_px=margin_px)
    assert overlap(body_mask(exposed(light)), truth) > least


def test_an_egg_and_burnt_in_text_are_left_out():
    light, truth, _ = worm(margin_px=40)
    crop = exposed(light)
    cv2.ellipse(crop, (20, 20), (7, 5), 0, 0, 360, 40, -1)
    cv2.putText(crop, "12:30", (2, len(crop) - 4), cv2.FONT_HERSHEY_SIMPLEX, 0.6, 0, 2)
    assert overlap(body_mask(crop), truth) > 0.88


def test_a_pale_gut_is_filled_and_the_agar_in_a_coil_is_not():
    light, line = drawn(np.exp(np.linspace(0, 7j, 49)) / 7, length_px=300)
    truth = light < AGAR * 0.8
    for start in range(12, 33, 7):
        gut = np.c_[line.real, line.imag][start : start + 5].round().astype(np.int32)
        cv2.polylines(light, [gut], False, AGAR, 5)
    assert overlap(body_mask(exposed(light)), truth) > 0.88


@settings(max_examples=40, deadline=None)
@given(ANY_CROP)
def test_any_crop_has_a_mask_of_its_size(crop):
    assert body_mask(crop).shape == crop.shape


def test_a_blank_crop_has_no_worm():
    assert not body_mask(np.full((40, 50), 200, np.uint8)).any()


@settings(max_examples=60, deadline=None)
@given(arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=9), elements=st.integers(0, 1)))
def test_a_piece_is_one_component_with_its_holes_counted(mask):
    body, area, centroid, holes = likeliest_piece(mask, 0j)
    assert area == np.count_nonzero(body)
    assert bool(area) == mask.any()
    if area:
        labels = cv2.connectedComponents(mask)[1]
        assert np.array_equal(body > 0, labels == labels[body > 0][0])
        assert centroid == pytest.approx(np.argwhere(body).mean(axis=0) @ (1j, 1))
        assert holes == cv2.connectedComponents(~np.pad(body, 1), connectivity=4)[0] - 2


@pytest.mark.parametrize("method", ["auto", "published"])
def test_a_colour_image_is_refused(method):
    with pytest.raises(InputError, match="grey"):
        body_mask(np.zeros((9, 9, 3), np.uint8), method)


def test_an_unknown_method_is_refused():
    with pytest.raises(InputError, match="'auto' or 'published'"):
        body_mask(np.zeros((9, 9), np.uint8), "best")


def test_a_frame_with_no_crop_is_refused():
    with pytest.raises(InputError, match="no worm"):
        body_mask(None)
