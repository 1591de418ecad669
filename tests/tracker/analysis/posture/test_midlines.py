from itertools import islice

import av
import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hardware_sim.camera.body import OUTLINE
from tests.shared import DATA, needs_shared
from tests.tracker.analysis.posture import specimens
from tests.tracker.analysis.posture.specimens import (
    AGAR,
    crawl,
    crops_of,
    drawn,
    errors,
    exposed,
    film_of,
    is_backwards,
)
from tracker.analysis.posture.coils.choosing import Chooser, Options
from tracker.analysis.posture.coils.ring import slide_round
from tracker.analysis.posture.curves import lengths
from tracker.analysis.posture.linking import following
from tracker.analysis.posture.measuring import measure
from tracker.finding.found import Box


def one(crop):
    return measure(film_of([crop]))


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.floats(0, 6.3), st.integers(60, 700), st.integers(0, 23))
def test_length_and_width_hold_at_any_angle_and_size(angle_rad, length_px, frame):
    light, truth = drawn(crawl()[frame] * np.exp(1j * angle_rad), length_px, margin_px=length_px // 10)
    postures = one(exposed(light))
    assert lengths(postures.midline_px)[0] == pytest.approx(length_px, rel=0.012, abs=2.5)
    assert postures.width_px[0, 22:27].mean() == pytest.approx(length_px / 16, rel=0.03, abs=0.3)
    assert np.median(specimens.distances_to(truth, postures.midline_px[0])) < 0.1 + length_px / 2000
    assert np.ptp(np.abs(np.diff(postures.midline_px))) < 0.002 * length_px


def test_a_worm_of_thirty_pixels():
    crops, truths = crops_of(crawl(), length_px=30, margin_px=9)
    postures = measure(film_of(crops))
    assert postures.has_midline.mean() > 0.9
    assert np.nanmedian(errors(postures.midline_px, truths)) < 0.025


def test_a_straight_worm_that_fills_its_crop():
    light, truth = drawn(np.linspace(0, 1, 49) + 0j, 320, margin_px=10)
    midline_px = one(exposed(light[:, 7:-8])).midline_px[0] + 7
    assert errors(midline_px, truth) < 0.01


@pytest.mark.parametrize(("palest", "midlines"), [(150, 12), (135, 0)])
def test_a_crop_that_cuts_the_head_off_gives_no_midline(palest, midlines):
    crops, _ = crops_of(crawl()[:12], length_px=240)
    boxes = [Box(*cv2.boundingRect((cv2.blur(crop, (3, 3)) < palest).view(np.uint8))) for crop in crops]
    postures = measure(film_of([crop[box.slices].copy() for crop, box in zip(crops, boxes, strict=True)]))
    assert postures.has_midline.sum() == np.isfinite(postures.area_px).sum() == midlines
    assert np.isfinite(postures.centroid_px).all()
    assert lengths(postures.midline_px[postures.has_midline]) == pytest.approx(240, rel=0.04)


@pytest.mark.parametrize("slivers", [2, 6])
def test_crops_that_lie_within_the_body_spoil_no_others(slivers):
    crops, truths = crops_of(crawl()[:12])
    sliver = np.full((14, 40), 90, np.uint8)
    sliver[[-1, -1], [0, -1]] = 200
    postures = measure(film_of(crops + [sliver] * slivers))
    assert errors(postures.midline_px[:12], truths).max() < 0.01
    assert not postures.has_midline[12:].any()


def test_a_fragment_is_not_the_worm_among_crops_that_cut_it():
    light, _ = drawn(np.linspace(0, 1, 49) + 0j, 240)
    fragment, _ = drawn(np.linspace(0, 1, 49) + 0j, 130)
    assert not measure(film_of([exposed(light[:, 44:-44])] * 8 + [exposed(fragment)])).has_midline.any()


def test_crops_with_no_margin_keep_their_own_length():
    tight = [exposed(drawn(np.linspace(0, 1, 49) + 0j, 240)[0][:, 14:-13])] * 24
    length_px = lengths(measure(film_of(crops_of(crawl()[:12], length_px=210)[0] + tight)).midline_px)
    assert length_px[:12] == pytest.approx(210, rel=0.02)
    assert length_px[12:] == pytest.approx(240, rel=0.02)


def test_area_and_centroid():
    light, _ = drawn(crawl()[0], 400, 30)
    body, postures = light < AGAR * 0.8, one(exposed(light))
    assert postures.area_px[0] == pytest.approx(400 * 25 * np.trapezoid(*OUTLINE[::-1]), rel=0.02)
    assert postures.centroid_px[0] == pytest.approx(np.argwhere(body).mean(axis=0) @ (1j, 1), abs=2)


def test_brightness_does_not_depend_on_lamp_depth_or_polarity():
    light, _ = drawn(crawl()[0], 300, 30)
    for crop in (exposed(light), exposed(light / 2, 4095), exposed(0.25 / light)):
        assert one(crop).brightness[0, 20:29].mean() == pytest.approx(0.59, abs=0.04)


def test_a_bright_speck_that_comes_and_goes_in_dark_field():
    crops, truths = crops_of(crawl()[:9])
    crops = [(230 - crop) // 3 for crop in crops]
    for crop in crops[::3]:
        cv2.circle(crop, (5, 5), 3, 255, -1)
    assert errors(measure(film_of(crops)).midline_px, truths).max() < 0.01


def test_a_hot_pixel_does_not_coarsen_a_dim_16_bit_crop():
    crop = exposed(drawn(crawl()[0], 300, 30)[0], 400)
    clean = one(crop)
    crop[3, 5] = 65535
    assert one(crop).brightness == pytest.approx(clean.brightness, abs=0.01)
    assert one(crop).width_px == pytest.approx(clean.width_px, abs=0.2)


@pytest.mark.parametrize("rate_hz", [2, 10])
def test_through_a_coil(rate_hz):
    midlines = crawl(20 * rate_hz, rate_hz, seed=2, coils_per_min=8)[3 * rate_hz : 11 * rate_hz]
    crops, truths = crops_of(midlines)
    postures = measure(film_of(crops, rate_hz))
    coiled = postures.is_touching
    assert coiled.sum() >= rate_hz
    assert postures.has_midline[coiled].mean() > 0.8
    assert np.nanmedian(errors(postures.midline_px, truths)[coiled]) < 0.02
    assert not is_backwards(postures.midline_px, truths).any()


def test_the_line_that_follows_on_leads_a_cheaper_one():
    line, other = crawl()[0], crawl()[0].conj()
    chooser = Chooser()
    chooser.add(4, Options(0.0, [line], [0]))
    chooser.add(5, Options(0.1, [other, other[::-1], line], [0, 0, 3]))
    assert chooser.leaders() == [2]
    assert [chooser.choices()[row][0] for row in (4, 5)] == [0, 2]


def test_a_closed_ring_is_placed_by_its_brightness():
    crops, truths = crops_of(crawl(30, seed=21, coils_per_min=6)[14:], length_px=240)
    postures = measure(film_of(crops))
    assert postures.is_touching[10:13].all()
    assert postures.head_is_known[10:13].all()
    assert errors(postures.midline_px, truths)[10:13].max() < 0.035


@pytest.mark.parametrize("points", [-5, 0, 3])
def test_a_ring_is_slid_to_where_its_pale_head_is(points):
    along = np.arange(49)
    usual = np.interp(along, (0, 8, 12, 38, 48), (0.6, 0.7, 1.1, 1.1, 0.7))
    line, truth = (30 * np.exp(2j * np.pi * (along + slide) / 42) for slide in (0, points))
    seen = usual[3 + (along - points - 3) % 42]
    slide = slide_round(line, seen, usual)
    assert slide.points == pytest.approx(abs(points), abs=0.2)
    assert errors(slide.line, truth) < 0.005
    assert slide_round(line[::-1], seen[::-1], usual) is None


def test_a_ring_of_one_grey_is_touching_and_has_no_midline():
    crops, _ = crops_of(crawl()[:8])
    ring = np.full((70, 70), AGAR, np.float32)
    cv2.circle(ring, (35, 35), 21, 0.35, 8)
    postures = measure(film_of([*crops, *[exposed(ring)] * 3]))
    assert postures.is_touching.tolist() == [False] * 8 + [True] * 3
    assert postures.has_midline.tolist() == [True] * 8 + [False] * 3
    assert np.array_equal(postures.confidence >= 0.5, postures.has_midline)


def test_a_body_folded_in_two_is_not_taken_for_a_short_one():
    along = np.linspace(-0.5, 0.5, 49)
    postures = one(exposed(drawn(abs(along) + 0.022j * np.tanh(40 * along), 300)[0]))
    assert postures.is_touching[0]
    assert not postures.has_midline[0]


def test_an_egg_on_the_flank_does_not_bend_the_midline():
    crops, truths = crops_of(crawl()[:9], margin_px=25)
    egg = truths[4, 20] + 2.6j * (truths[4, 21] - truths[4, 20])
    cv2.circle(crops[4], (round(egg.real), round(egg.imag)), 5, 80, -1)
    postures = measure(film_of(crops))
    assert specimens.distances_to(truths[4], postures.midline_px[4, 2:-2]).max() < 1.2
    assert not postures.is_touching.any()


def test_a_contraction_is_followed():
    crops = crops_of(crawl()[:12])[0] + crops_of(crawl()[12:], length_px=130)[0]
    length_px = lengths(measure(film_of(crops * 2)).midline_px)
    assert np.nanmedian(length_px[12:24]) / np.nanmedian(length_px[:12]) == pytest.approx(130 / 150, abs=0.01)


def test_looks_give_the_head_of_a_still_worm():
    crops, truths = crops_of([crawl()[0]] * 20)
    postures = measure(film_of(crops))
    assert postures.head_is_known.all()
    assert not is_backwards(postures.midline_px, truths).any()


def plain_rod(midline):
    """A worm whose ends look alike."""
    light, line = drawn(midline)
    light[:] = AGAR
    points = (16 * np.c_[line.real, line.imag]).round().astype(np.int32)
    return cv2.polylines(exposed(light), [points], False, 90, 8, cv2.LINE_AA, 4), line


def test_movement_gives_the_head_when_the_ends_look_alike():
    crops, truths = zip(*map(plain_rod, crawl()), strict=True)
    postures = measure(film_of(crops))
    assert postures.head_is_known.all()
    assert not is_backwards(postures.midline_px, np.array(truths)).any()


def test_with_neither_the_head_is_unknown():
    postures = measure(film_of([plain_rod(crawl()[0])[0]] * 20))
    assert postures.has_midline.all()
    assert not postures.head_is_known.any()


@settings(max_examples=25, deadline=None)
@given(st.integers(-8, 8), st.complex_numbers(max_magnitude=1e4), st.floats(1, 1e3))
def test_a_slide_is_measured_wherever_the_worm_is(points, offset, scale):
    track = scale * np.cumsum(np.exp(0.8j * np.sin(np.arange(70) / 5.5)))
    lines = np.array([track[10:59], track[10 - points : 59 - points] + offset])
    pair = lines, np.array([0]), np.array([1]), np.array([0.5])
    (cost,), (slide,) = following(*pair, False)
    assert slide * 48 == pytest.approx(points, abs=0.1 + abs(points) / 4)
    assert following(*pair, True)[0][0] > cost + 4


@needs_shared
def test_a_real_worm_through_a_coil():
    crops, references = specimens.wormpose(range(95, 175))
    postures = measure(film_of(crops, 15))
    assert postures.is_touching.sum() > 25
    assert postures.has_midline.mean() > 0.95
    assert postures.head_is_known[postures.has_midline].all()
    assert not is_backwards(postures.midline_px, references).any()
    pairs = zip(postures.midline_px, references, strict=True)
    assert np.nanmedian([specimens.distances_to(*pair) for pair in pairs if np.isfinite(pair).all()]) < 0.6


@needs_shared
def test_a_real_omega_turn_is_not_taken_for_a_crossing():
    with av.open(str(DATA / "wormspy-tracking/clip.avi")) as video:
        frames = [frame.to_ndarray(format="gray").copy() for frame in islice(video.decode(video=0), 340, 410)]
    postures = measure(film_of(frames, 10))
    lines = postures.midline_px - postures.midline_px.mean(axis=1, keepdims=True)
    assert postures.is_touching[30:42].all()
    assert errors(lines[26:46], lines[25:45]).max() < 0.07
