import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import ndimage

from tests.shared import needs_shared, shared_tool
from tests.tracker.finding.drawing import expose, plate, worm
from tracker.finding.finder import WormFinder

find = WormFinder("published").find


@st.composite
def sparse_frames(draw):
    """Mostly background, with few grey levels, so that ties and touching pieces are common."""
    dtype = draw(st.sampled_from([np.uint8, np.uint16]))
    shape = draw(array_shapes(min_dims=2, max_dims=2, max_side=40))
    background = draw(st.integers(1, np.iinfo(dtype).max))
    rng = np.random.default_rng(draw(st.integers(0, 2**16)))
    frame = np.full(shape, background, dtype)
    levels = draw(st.lists(st.integers(0, background), min_size=1, max_size=2))
    for _ in range(draw(st.integers(0, frame.size // 25 + 1))):
        y, x = rng.integers(0, shape)
        frame[y : y + rng.integers(1, 3), x : x + rng.integers(1, 3)] = rng.choice(levels)
    return frame


frames = sparse_frames() | arrays(np.uint16, array_shapes(min_dims=2, max_dims=2, max_side=12))


@settings(max_examples=100)
@given(frames)
def test_is_the_largest_component_at_or_below_three_sigma(frame):
    labels, count = ndimage.label(frame <= frame.mean() - 3 * frame.std(), np.ones((3, 3)))
    found = find(frame)
    if not count or frame.min() == frame.max():
        assert found is None
        return
    body = labels == max(range(1, count + 1), key=lambda label: (labels == label).sum())
    y, x = np.nonzero(body)
    assert found.box == (x.min(), y.min(), np.ptp(x) + 1, np.ptp(y) + 1)
    assert found.centroid_px == pytest.approx((x.mean(), y.mean()))
    assert found.area_px == len(x)
    assert (found.mask() == body[found.box.slices]).all()


@needs_shared
@settings(max_examples=100)
@given(frames.filter(lambda frame: frame.min() < frame.max()))
def test_equals_the_baseline(frame):
    found = find(frame)
    assert (found and found.box) == shared_tool("baselines").find(frame)


@pytest.mark.parametrize(("dtype", "dark", "light"), [(np.uint8, 0, 100), (np.uint16, 65525, 65535)])
def test_a_pixel_exactly_at_the_limit_counts(dtype, dark, light):
    frame = np.full((2, 5), light, dtype)
    frame[1, 3] = dark  # one in ten lies exactly 3σ from the mean
    assert find(frame).box == (3, 1, 1, 1)


def test_a_piece_inside_a_ring_is_apart_from_it():
    frame = np.full((100, 100), 200, np.uint8)
    frame[10:40, 10:40] = 0
    frame[11:39, 11:39] = 200
    frame[20:31, 20:31] = 0
    frame[70:80, 70:80] = 0
    found = find(frame)
    assert (found.box, found.area_px, found.touches_edge) == ((20, 20, 11, 11), 121, False)


def test_flags_the_edge():
    assert find(expose(plate(vignette=0), worm(10, 120))).touches_edge
