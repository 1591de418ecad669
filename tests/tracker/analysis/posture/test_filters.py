import cv2
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from tracker.analysis.posture.filters import depths_in
from tracker.analysis.posture.look import background
from tracker.finding.lighting import background_of

ANY_IMAGE = arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=40))


@settings(max_examples=40, deadline=None, derandomize=True)
@given(ANY_IMAGE, st.floats(1, 9), st.booleans())
def test_the_background_is_the_finders(grey, width_px, bright):
    expected = background_of(grey, width_px, bright, at_edge=True)
    assert np.array_equal(background(grey, width_px, bright), expected)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(ANY_IMAGE, st.integers(1, 20))
def test_depths_are_distances_from_the_outline(grey, reach_px):
    mask = np.pad(grey > 127, 1)
    inward, outward = (
        cv2.distanceTransform(side.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
        for side in (mask, ~mask)
    )
    expected = ((inward + outward).clip(0, min(reach_px, 15)) - 0.4) * np.where(mask, 1, -1)
    depths = depths_in((grey > 127).view(np.uint8), reach_px)
    assert np.allclose(depths, expected[1:-1, 1:-1], atol=1e-4)
