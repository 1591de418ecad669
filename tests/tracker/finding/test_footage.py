import pytest

from tests.shared import needs_shared, shared_tool
from tests.tracker.finding.footage import CLIPS, draw_scene, read_clip, share_right
from tracker.finding.finder import WormFinder
from tracker.finding.search import search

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


def test_deep_tracks_are_neither_relief_nor_another_animal():
    frames, _ = read_clip(CLIPS[0])
    finder = WormFinder()
    assert not any(finder.find(frame).touches_other for frame in frames[520:630])
    assert not any(sighting.body.view.relief for sighting in search(frames[327] // 4, (128, 128), 0.2))


def test_a_bubble_at_the_edge_is_no_part_of_a_worm_that_the_edge_cuts():
    frames, reference = read_clip(CLIPS[0])
    assert share_right([frames[567] // 4], {0: reference[567]}) == 1
