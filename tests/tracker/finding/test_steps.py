import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays

from tracker.finding.found import Box
from tracker.finding.lighting import agar_of, contrast_of, shrink
from tracker.finding.shape import pieces, ribbon


@pytest.mark.parametrize("step_px", range(1, 13))
def test_shrinking_keeps_positions(step_px):
    frame = np.tile(np.arange(256, dtype=np.uint8), (48, 1))
    patch = shrink(frame, Box(7, 0, 20 * step_px, 4 * step_px), step_px)
    assert patch.pixels.shape == (4, 20)
    assert patch.pixels[2, 13] == pytest.approx(patch.point_in_frame(13, 2)[0], abs=1)


def test_evening_out_leaves_a_body_but_no_slope_or_step():
    light = np.tile(np.linspace(120, 240, 120), (60, 1))
    light[:, :30] /= 2
    light[28:33, 10:110] /= 2
    grey = light.astype(np.uint8)
    contrast = contrast_of(grey, agar_of(grey, width_px=5, bright=False), bright=False).astype(int)
    assert contrast[28:33, 10:110] == pytest.approx(128, abs=3)
    assert contrast[:28].max() <= 2


@given(arrays(bool, (12, 12)))
def test_pieces_are_the_connected_components(pixels):
    mask = pixels.view(np.uint8) * 255
    _, _, stats, _ = cv2.connectedComponentsWithStats(mask, connectivity=8)
    found = [[*piece.box, np.count_nonzero(piece.cut_from(mask))] for piece in pieces(mask)]
    assert sorted(found) == sorted(stats[1:].tolist())


def test_a_ring_measures_as_the_ribbon_that_it_is():
    distance = np.hypot(*np.mgrid[-50:51, -50:51])
    (ring,) = pieces((abs(distance - 35) < 5).view(np.uint8))
    assert ribbon(ring.area_px, ring.perimeter_px) == pytest.approx((2 * np.pi * 35, 10), rel=0.08)
