import pytest

from tests.shared import needs_shared, shared_tool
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


@pytest.mark.parametrize("worm_px", [0, 60])
def test_a_lawn_edge_that_fades_into_the_vignette_is_no_worm(worm_px):
    scenes = shared_tool("hard_scenes")
    scene = scenes.Scene(worm_px=worm_px, vignette=0.85, noise=0.025, extras=("edge",))
    frame, box = next(scenes.frames(scene, seed=1))
    assert share_right([frame], {0: box}) == 1
