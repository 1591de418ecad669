import math

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from drivers.geometry import Vector
from tests.tracker.finding import troubles
from tests.tracker.finding.drawing import SHAPE, Simulated, centroid, expose, plate, silhouette, worm
from tracker.finding.finder import WormFinder
from tracker.finding.found import Box


def assert_is(found, cover, within_px=1.0):
    """The crop holds the whole body with a margin, and the centroid is the body's."""
    body = Box(*cv2.boundingRect((cover > 0.5).view(np.uint8)))
    assert found is not None
    assert found.box.holds(body.grown(3, cover.shape))
    assert max(found.box[2:]) < 1.5 * max(body[2:]) + 24
    assert math.dist(found.centroid_px, centroid(cover)) < within_px


def crawled(finder, frames=12, x=160, y=120):
    for i in range(frames):
        cover = worm(x, y, phase=0.4 * i)
        assert_is(finder.find(expose(plate(), cover, seed=i)), cover)
    return finder


@settings(max_examples=30)
@given(
    length_px=st.integers(32, 280),
    phase=st.floats(0, math.tau),
    heading=st.floats(0, math.tau),
    bits=st.sampled_from([8, 10, 12, 16]),
    dark_field=st.booleans(),
    vignette=st.floats(0, 0.6),
)
def test_finds_any_worm_in_one_frame(length_px, phase, heading, bits, dark_field, vignette):
    shape = (300, 320)
    cover, light = worm(160, 150, length_px, phase, heading, shape), plate(shape=shape, vignette=vignette)
    frame = expose(0.1 * light + 0.6 * cover, bits=bits) if dark_field else expose(light, cover, bits=bits)
    found = WormFinder().find(frame)
    assert_is(found, cover, within_px=0.7 + length_px / 150)
    assert found.area_px == pytest.approx(cover.sum(), rel=0.25)
    assert not found.touches_edge
    assert not found.touches_other


def test_finds_a_worm_of_a_thousand_pixels():
    shape = (800, 1100)
    cover = worm(550, 400, 1000, shape=shape)
    assert_is(WormFinder().find(expose(plate(shape=shape), cover)), cover, within_px=4)


def test_a_pale_head_counts_in_full():
    cover = worm(160, 120, 220, heading=0)
    paleness = np.interp(np.arange(SHAPE[1]), (190, 220), (1, 0.4))
    found = WormFinder().find(expose(plate(), cover * paleness))
    assert_is(found, cover, within_px=1.5)
    assert math.dist(centroid(cover), centroid(cover * paleness)) > 5


def test_a_very_pale_head_is_in_the_crop():
    cover = worm(160, 120, 240, heading=0)
    paleness = np.interp(np.arange(SHAPE[1]), (205, 215), (1.2, 0.24))
    assert_is(WormFinder().find(expose(plate(), cover * paleness)), cover, within_px=5)


def test_a_head_that_was_hidden_at_first_is_taken_back():
    finder = WormFinder()
    for i in range(24):
        cover = worm(160, 120, 220, phase=0.3 * i, heading=0)
        paleness = np.interp(np.arange(SHAPE[1]), (186, 191), (1, 0.4 * (i >= 12)))
        found = finder.find(expose(plate(), cover * paleness, seed=i))
        if i >= 12:
            assert_is(found, cover, within_px=3)


@pytest.mark.parametrize("y", [120, 175])
def test_keeps_all_of_a_large_worm_in_steeply_falling_light(y):
    finder, light = WormFinder(), plate(vignette=0.9)
    for i in range(6):
        cover = worm(160, y, 340, phase=0.3 * i, heading=0)
        assert_is(finder.find(expose(light, 0.7 * cover, seed=i)), cover, within_px=4)


def test_finds_a_small_worm_on_the_edge_of_a_lawn():
    cover = worm(160, 120, 40, heading=0.8)
    edge = 0.6 * np.exp(-(((np.arange(SHAPE[0])[:, None] - 120) / 12) ** 2))
    shade = cv2.GaussianBlur(0.5 * cover, (0, 0), 1)
    assert_is(WormFinder().find(expose(plate(), edge, shade)), cover, within_px=2)


def test_a_coil_keeps_its_hole():
    cover = silhouette(160 + 120j + 30 * np.exp(1j * np.linspace(0, 7.2, 200)), 15)
    found = WormFinder().find(expose(plate(), cover))
    assert_is(found, cover)
    assert not found.mask()[120 - found.box.y, 160 - found.box.x]
    assert len(found.outlines_px()) == 2


def test_the_mask_and_outline_lie_on_the_body():
    cover = worm(150, 110, 220)
    found = WormFinder().find(expose(plate(), cover))
    body, mask = cover[found.box.slices] > 0.5, found.mask()
    assert (body & mask).sum() / (body | mask).sum() > 0.88
    x, y = max(found.outlines_px(), key=len).T
    assert 0.3 < cover[y, x].mean() < 0.95


def distraction(name):
    shade = np.zeros(SHAPE, np.float32)
    if name == "rim":
        cv2.circle(shade, (-300, 120), 680, 1.7, 180)
    elif name == "lawn edge":
        shade = cv2.GaussianBlur(cv2.circle(shade, (-20, 260), 130, 0.7, 14), (0, 0), 5)
    elif name == "track":
        x = np.arange(SHAPE[1])
        offset = np.arange(SHAPE[0])[:, None] - 40 - 15 * np.sin(x / 25)
        shade = 0.25 * np.exp(-(((abs(offset) - 6) / 2.5) ** 2)) - 0.12 * np.exp(-((offset / 3) ** 2))
    elif name == "eggs":
        for x, y, angle in ((40, 40, 10), (70, 190, 80), (270, 60, 120), (250, 200, 45)):
            cv2.ellipse(shade, (x, y), (8, 5), angle, 0, 360, 1, cv2.FILLED)
    elif name == "mark":
        shade = cv2.GaussianBlur(
            cv2.ellipse(shade, (70, 200), (36, 10), 20, 0, 360, 1, cv2.FILLED), (0, 0), 2
        )
    elif name == "text":
        text = cv2.putText(np.zeros(SHAPE, np.uint8), "2031-08-26 09:35:52", (8, 28), 0, 0.7, 255, 2)
        shade = text / 255 * 2
    return cv2.GaussianBlur(shade, (0, 0), 0.6)


@pytest.mark.parametrize("name", ["dust", "rim", "lawn edge", "track", "eggs", "mark", "text"])
def test_is_not_fooled_by(name):
    assert WormFinder().find(expose(plate(), distraction(name))) is None
    cover = worm(170, 130)
    assert_is(WormFinder().find(expose(plate(), distraction(name), cover)), cover)


@pytest.mark.parametrize("text", ["N2 day 1", "fps: 30.0", "x=1203 y=884", "Frame 1234"])
@pytest.mark.parametrize("dark_field", [False, True])
def test_burnt_in_text_is_no_worm(text, dark_field):
    ink = cv2.putText(np.zeros(SHAPE, np.uint8), text, (20, 40), 0, 0.8, 255, 1, cv2.LINE_AA) / 255
    frame = expose(0.1 * plate() + 0.85 * ink) if dark_field else expose(plate(), 1.9 * ink)
    assert WormFinder().find(frame) is None


def test_finds_a_pale_worm_among_darker_eggs():
    cover, eggs = worm(160, 120, 120, heading=0), np.zeros(SHAPE, np.float32)
    for centre in ((125, 88), (160, 153), (200, 90), (195, 150)):
        cv2.ellipse(eggs, centre, (11, 7), 30, 0, 360, 1.2, cv2.FILLED)
    assert_is(WormFinder().find(expose(plate(), 0.4 * cover, eggs)), cover)


@pytest.mark.parametrize(("start_px", "chosen"), [(None, 0), ((250, 60), 1), ((10, 230), 2)])
def test_starts_on_the_worm_nearest_the_point(start_px, chosen):
    covers = worm(150, 125, 70), worm(255, 50, 100), worm(60, 195, 80)
    assert_is(WormFinder(start_px=start_px).find(expose(plate(), *covers)), covers[chosen])


def test_follow_changes_animal_even_to_a_far_smaller_one():
    adult, larva = worm(150, 130, 240), worm(270, 30, 36)
    frame, finder = expose(plate(), adult, larva), WormFinder()
    assert_is(finder.find(frame), adult, within_px=2)
    finder.follow(centroid(larva))
    for _ in range(110):
        assert_is(finder.find(frame), larva)
    finder.follow(None)
    assert_is(finder.find(frame), adult, within_px=2)


@pytest.mark.parametrize("heading", [0.9, 2.4])
def test_stays_with_its_animal_while_an_equal_one_crosses_it(heading):
    finder, touching = crawled(WormFinder()), []
    for i in range(70):
        own = worm(160 + 0.3 * i, 120, phase=4.8 + 0.15 * i)
        place = 170 + 120j + 2.6 * (i - 35) * np.exp(1j * heading)
        other = worm(place.real, place.imag, phase=-0.3 * i, heading=heading)
        found = finder.find(expose(plate(), np.maximum(own, other), seed=i))
        assert math.dist(found.centroid_px, centroid(own)) < 15
        if (own * other).max() > 0.9:
            assert found.touches_other
        touching.append(found.touches_other)
    assert_is(found, own)
    assert any(touching)
    assert not any(touching[:8] + touching[-8:])


@pytest.mark.parametrize(
    ("seed", "period_s", "size", "darkness", "dark_field"),
    [(216, 0.2, 1.15, 1, False), (15, 0.5, 1, 0.8, False), (15, 0.5, 1, 1.25, True)],
)
def test_knows_its_animal_by_size_or_tone_after_a_tangle(seed, period_s, size, darkness, dark_field):
    finder = WormFinder()
    for frame, own, other in troubles.meeting(seed, size, darkness, period_s):
        if dark_field:
            frame = expose(0.1 * plate() + 0.5 * np.maximum(own, darkness * other), bits=12)
        found = finder.find(frame)
    assert_is(found, own)


def test_a_larva_that_touches_is_another_animal():
    finder, own = crawled(WormFinder(), frames=6), worm(160, 120, phase=2)
    larva = silhouette(np.linspace(160 + 115j, 165 + 155j, 50), 3.2)
    assert larva.sum() < 0.3 * own.sum()
    found = finder.find(expose(plate(), np.maximum(own, larva)))
    assert found.touches_other
    assert math.dist(found.centroid_px, centroid(own)) < 2
    assert not finder.find(expose(plate(), own)).touches_other


def test_a_blurred_worm_is_not_two():
    finder = crawled(WormFinder(), frames=6)
    blurred = cv2.blur(worm(160, 120, phase=2), (1, 9))
    assert not finder.find(expose(plate(), 1.3 * blurred)).touches_other


@pytest.mark.parametrize("scene", [troubles.relief, troubles.pale_head, troubles.cut_in_two])
@pytest.mark.parametrize("seed", [0, 9])
def test_the_crop_holds_all_of_the_worm_in(scene, seed):
    finder = WormFinder()
    for frame, cover in scene(seed, frames=3):
        assert troubles.is_whole(finder.find(frame), cover)


def test_a_worm_in_relief_is_placed_between_its_flanks():
    frame, cover = next(troubles.relief(seed=0))
    assert math.dist(WormFinder().find(frame).centroid_px, centroid(cover)) < 4


@pytest.mark.parametrize("y", [138, 132], ids=["beside", "touching"])
def test_an_egg_does_not_move_the_body(y):
    cover = silhouette(np.linspace(40 + 120j, 280 + 120j, 200), 20)
    egg = cv2.ellipse(np.zeros(SHAPE, np.float32), (240, y), (5, 6), 0, 0, 360, 1, cv2.FILLED)
    assert_is(WormFinder().find(expose(plate(), cover, egg)), cover, within_px=0.5)


def test_picks_the_worm_up_at_once_after_a_jump_a_gap_or_a_change_of_light():
    finder = crawled(WormFinder())
    cover = worm(60, 50)
    assert_is(finder.find(expose(plate(), cover)), cover)
    assert_is(finder.find(expose(0.3 * plate(), cover)), cover)
    for seed in range(7):
        assert finder.find(expose(plate(seed), distraction("eggs"), distraction("track"))) is None
    cover = worm(250, 190)
    assert_is(finder.find(expose(plate(), cover)), cover)
    cover = worm(160, 120, 240)
    assert_is(finder.find(expose(0.1 * plate() + 0.5 * cover)), cover, within_px=2)


def test_knows_its_animal_by_a_third_of_it_at_the_edge():
    finder = crawled(WormFinder())
    assert finder.find(expose(plate())) is None
    found = finder.find(expose(plate(), worm(-12, 60)))
    assert found.touches_edge
    assert found.box.x == 0
    assert found.centroid_px[0] < 20


def test_leaves_a_fibre_once_a_real_worm_is_there():
    fibre = silhouette(np.linspace(20 + 20j, 50 + 45j, 50), 3)
    finder = WormFinder()
    assert_is(finder.find(expose(plate(), fibre / 2)), fibre)
    cover = worm(190, 140, 220)
    frame = expose(plate(), fibre / 2, cover)
    assert_is([finder.find(frame) for _ in range(100)][-1], cover, within_px=2)


@settings(max_examples=40)
@given(
    st.lists(
        arrays(st.sampled_from([np.uint8, np.uint16]), array_shapes(min_dims=2, max_dims=2, max_side=50)),
        max_size=3,
    ),
    st.integers(1, 5),
)
def test_any_frames_give_a_crop_inside_them_or_none(frames, zoom):
    finder = WormFinder()
    assert finder.find(expose(plate(shape=(60, 60)), worm(25, 25, 45, shape=(60, 60))))
    for small in frames:
        frame = small.repeat(zoom, axis=0).repeat(zoom, axis=1)
        if found := finder.find(frame):
            assert Box.of_frame(frame.shape).holds(found.box)
            assert found.mask().shape == frame[found.box.slices].shape


def test_takes_frames_that_are_views_and_leaves_them_unchanged():
    cover = worm(150, 110)
    frame = expose(plate(), cover)
    frame.flags.writeable = False
    assert_is(WormFinder().find(frame.T[::-1]), cover.T[::-1].copy())


def test_simulated_worm_is_placed_to_a_fraction_of_a_pixel():
    finder, errors_px, crop_shares = WormFinder(), [], []
    for frame, truth in Simulated(seed=1).followed(40, period_s=1):
        found = finder.find(frame)
        errors_px.append(abs(Vector(*found.centroid_px) - truth.centroid_px))
        crop_shares.append(frame[found.box.slices].size / frame.size)
    assert np.sqrt(np.mean(np.square(errors_px))) < 0.5
    assert np.mean(crop_shares) < 0.28


def test_simulated_tracks_are_no_worm():
    world, finder = Simulated(seed=2), WormFinder()
    places_um = [truth.centroid_um for frame, truth in world.followed(20, 2) if finder.find(frame)]
    assert len(places_um) == 20
    world.scene.worm.shift(30000)
    for place_um in places_um:
        frame, _ = world.frame_at(40, place_um)
        assert finder.find(frame) is None
        assert WormFinder().find(frame) is None


def test_a_faint_track_that_runs_out_of_view_is_no_worm():
    assert WormFinder().find(expose(plate(), 0.19 * worm(70, 120, 200))) is None
    assert WormFinder().find(expose(plate(), 0.19 * worm(160, 120, 200)))


@pytest.mark.parametrize("zoom", [1.3, 1.8])
def test_a_change_of_zoom_is_no_second_animal(zoom):
    finder = crawled(WormFinder())
    for i in range(12, 18):
        cover = worm(160, 120, 90 * zoom, phase=0.4 * i)
        found = finder.find(expose(plate(), cover, seed=i))
        assert_is(found, cover)
        assert not found.touches_other
    assert finder.find(
        expose(plate(), np.maximum(cover, worm(160, 120, 90 * zoom, heading=1.9)))
    ).touches_other


def test_two_that_come_to_lie_side_by_side_are_no_change_of_zoom():
    both = np.maximum(worm(160, 120), worm(160, 125))
    assert crawled(WormFinder()).find(expose(plate(), both)).touches_other


@pytest.mark.parametrize(("x", "is_cut"), [(180, False), (235, True)])
def test_a_very_pale_head_that_leaves_the_frame_touches_the_edge(x, is_cut):
    cover = worm(x, 120, 220, heading=0)
    paleness = np.interp(np.arange(SHAPE[1]) - x, (35, 45), (1.2, 0.15))
    assert cover[:, -1].any() == is_cut
    assert WormFinder().find(expose(plate(), cover * paleness)).touches_edge == is_cut


def test_a_coil_is_kept_when_the_frames_become_smaller():
    finder = crawled(WormFinder())
    cover = silhouette(150 + 115j + 7 * np.exp(1j * np.linspace(0, 7, 200)), 9, shape=(135, 170))
    assert finder.find(expose(plate(shape=cover.shape), cover))


def test_a_dark_worm_is_not_joined_to_its_track_in_relief():
    cover = worm(220, 120, 150, heading=0)
    groove = cv2.GaussianBlur(worm(85, 120, 150, phase=2, heading=0), (0, 0), 2)
    assert_is(WormFinder().find(expose(0.8 * plate() * (1 + 1.2 * np.gradient(groove)[0]), cover)), cover, 2)


def test_a_part_that_comes_to_lie_along_the_edge_is_seen():
    line = np.concatenate([np.linspace(160 + 40j, 160 + 222j, 130), np.linspace(160 + 222j, 30 + 222j, 100)])
    finder = WormFinder()
    for shift in (-14j, -12j, 14j):
        cover = silhouette(line + shift, 22)
        found = finder.find(expose(plate(), cover))
    assert_is(found, cover, within_px=3)
    assert found.touches_edge
