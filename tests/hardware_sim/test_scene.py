"""The simulated worm and what the camera makes of it."""

import cv2
import numpy as np
import pytest

from drivers.cameras.settings import CameraSettings
from drivers.clock import VirtualClock
from drivers.errors import InputError
from drivers.geometry import Vector
from hardware_sim.animal.worm import Worm
from hardware_sim.camera.body import OUTLINE, Body
from hardware_sim.faults import Fault, FaultKind
from hardware_sim.microscope import SimulatedMicroscope
from hardware_sim.settings import SimSettings, WormTraits

STILL = WormTraits(speed_um_per_s=0, escapes_per_min=0)


def first_frame(**world):
    with SimulatedMicroscope(VirtualClock(), SimSettings(**world)).camera as camera:
        return camera.grab(1), camera.truth


def test_a_worm_has_a_wild_type_s_size_speed_and_repertoire():
    worm, centroids, bouts = Worm(WormTraits(), seed=4), [], set()
    for time_s in np.arange(0, 900, 0.5):
        midline_um = worm.midline_um(time_s)
        assert np.abs(np.diff(midline_um)).sum() == pytest.approx(worm.length_um, rel=0.02)
        centroids.append(midline_um.mean())
        bouts.add(worm.bout.name)
    speeds = np.abs(np.diff(centroids)) / 0.5
    assert 1000 < worm.length_um < 1300
    assert 100 < np.median(speeds) < 260
    assert 550 < speeds.max() < 720
    assert bouts == {"forward", "backward", "pause", "omega", "coil"}
    assert np.abs(centroids).max() < 16_000


def test_the_tail_crawls_where_the_head_has_been():
    worm = Worm(WormTraits(reversals_per_min=0, pauses_per_min=0, coils_per_min=0, escapes_per_min=0), seed=1)
    before, after = worm.midline_um(10), worm.midline_um(12)
    assert abs(after[-1] - before[-1]) > 200
    assert np.abs(after[60:, None] - before).min(axis=1).max() < 7


def test_a_seed_gives_the_same_life_at_any_frame_rate():
    often, seldom = Worm(WormTraits(), seed=2), Worm(WormTraits(), seed=2)
    for time_s in np.arange(0, 40, 1 / 30):
        often.midline_um(time_s)
    assert np.array_equal(often.midline_um(40), seldom.midline_um(40))


def test_the_truth_is_the_centroid_of_what_is_drawn():
    frame, truth = first_frame(seed=3, noise=0, vignette=0, texture=0)
    moments = cv2.moments((frame.image < 160).astype(np.uint8))
    centroid_px = moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]
    assert centroid_px == pytest.approx(tuple(truth.centroid_px), abs=1)


def test_a_coiled_body_is_drawn_whole_and_no_further():
    turns = np.linspace(0, 7.5, 49)
    midline_px = 70 + 60j + (45 - turns) * np.exp(1j * turns)
    light = np.ones((120, 140), np.float32)
    Body(24, np.random.default_rng(0)).draw(light, midline_px)
    along, (rows, columns) = np.linspace(0, 48, 400), np.indices(light.shape)
    distances_px = abs((columns + 1j * rows)[..., None] - np.interp(along, range(49), midline_px))
    depths_px = (12 * np.interp(along / 48, *OUTLINE) - distances_px).max(axis=2)
    assert light[depths_px > 1].max() < 0.85
    assert light[depths_px < -1.2].min() == 1


def test_noise_and_vignetting_are_as_set():
    clean = first_frame(noise=0, texture=0)[0].image.astype(float)
    assert (first_frame(texture=0)[0].image - clean).std() == pytest.approx(0.012 * 255, rel=0.03)
    assert clean[0, 0] / first_frame(noise=0, texture=0, vignette=0)[0].image[0, 0] == pytest.approx(
        0.85, abs=0.01
    )


@pytest.mark.parametrize(
    ("rotation_deg", "mirrored", "shift_px"),
    [(0, False, (-50, -25)), (0, True, (-50, 25)), (90, False, (-25, 50))],
)
def test_the_picture_follows_the_stage_through_the_mount(rotation_deg, mirrored, shift_px):
    world = SimSettings(rotation_deg=rotation_deg, mirrored=mirrored, backlash_um=0, worm=STILL)
    microscope = SimulatedMicroscope(VirtualClock(), world)
    with microscope.stage as stage, microscope.camera as camera:
        camera.grab(1)
        before = camera.truth
        stage.move_to(Vector(160, 80))
        blurs_px = [camera.grab(1) and camera.truth.blur_px for _ in range(12)]
    assert tuple(camera.truth.centroid_px - before.centroid_px) == pytest.approx(shift_px, abs=0.5)
    assert max(blurs_px) > 2
    assert blurs_px[-1] == 0


def test_faint_texture_moves_by_fractions_of_a_pixel():
    world = SimSettings(rotation_deg=0, noise=0)
    scene = SimulatedMicroscope(VirtualClock(), world).camera.scene
    left, between, right = (scene.render(0, *[Vector(x_um, 0)] * 2)[0][:50] for x_um in (1.6, 2.4, 4.8))
    assert between == pytest.approx(0.75 * left + 0.25 * right, abs=0.01)


def test_frames_arrive_late_by_the_delay():
    clock = VirtualClock()
    camera_settings = CameraSettings(driver="sim", exposure_ms=10, bit_depth=12)
    with SimulatedMicroscope(clock, SimSettings(delay_ms=70), camera_settings).camera as camera:
        frame = camera.grab(1)
    assert frame.time_s == clock.now() == pytest.approx(0.08)
    assert frame.image.max() == 4095  # twice the exposure saturates


def test_faults_are_read_from_their_names():
    assert Fault.parse(" Cable_Pulled@10+2.5") == Fault(FaultKind.CABLE_PULLED, 10, 2.5)
    with pytest.raises(InputError, match="Choose from: cable-pulled"):
        Fault.parse("gremlins")
    for text in ("stall@-1", "stall@inf"):
        with pytest.raises(InputError, match="Cannot read the times"):
            Fault.parse(text)
    assert SimSettings(faults="stall@1").faults == (Fault(FaultKind.STALL, 1),)
