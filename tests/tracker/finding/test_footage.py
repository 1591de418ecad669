import pytest

from tests.shared import needs_shared
from tests.tracker.finding.footage import CLIPS, draw_scene, read_clip, share_right

pytestmark = needs_shared


@pytest.mark.parametrize("name", CLIPS)
def test_real_clip(name):
    frames, reference = read_clip(name)
    assert share_right(frames, reference) >= 0.99
    assert share_right(frames, reference, slice(None, None, -5)) >= 0.97
    assert share_right([255 - frame for frame in frames], reference, slice(202, None, 5)) >= 0.97


@pytest.mark.parametrize("name", ["vignette-small", "lawn-edge", "fills-frame", "two-worms", "no-worm-rim"])
def test_hard_scene(name):
    assert share_right(*draw_scene(name, seed=0)) == 1
