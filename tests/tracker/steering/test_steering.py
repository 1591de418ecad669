"""Following, searching and checking moves, in closed loop with the simulator."""

import threading
from itertools import islice, pairwise

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drivers.cameras.settings import CameraSettings
from drivers.geometry import Rectangle, Vector
from drivers.stages.settings import StageSettings
from tests.simulation import rms, simulate, simulated_rig
from tracker.settings.calibration import Calibration
from tracker.settings.checking import changed
from tracker.settings.rig import SearchSettings
from tracker.steering.checks.crawl import CrawlCheck
from tracker.steering.checks.leap import LeapCheck, Look
from tracker.steering.checks.plate import PlateCheck
from tracker.steering.motion import WormMotion
from tracker.steering.search import search_stops
from tracker.steering.stage_path import Place, StagePath
from tracker.steering.verdict import Verdict

FIELD_UM = 480 * 3.2
STRAIGHT_ON = {"reversals_per_min": 0, "pauses_per_min": 0, "coils_per_min": 0, "escapes_per_min": 0}


def watch_moves(moves):
    def prepare(devices):
        move_to = devices.stage.move_to

        def watched(target_um, cancel):
            moves.append((devices.clock.now(), target_um))
            return move_to(target_um, cancel)

        devices.stage.move_to = watched

    return prepare


@pytest.mark.parametrize("rate_hz", [2, 5])
def test_an_escaping_worm_stays_centred_and_saved_frames_stay_sharp(tmp_path, rate_hz):
    run = simulate(tmp_path / "a.h5", simulated_rig(seed=5, worm={"escapes_per_min": 30}), 10, rate_hz)
    assert all(truth.whole_worm_in_view for truth in run.truths)
    assert rms([truth.off_centre_um for truth in run.truths]) < 50
    assert max(run.truths[index].blur_px for index in run["camera_frame_id"]) <= 1
    assert not run["blurred"].any()
    assert run.events == ()


def test_frames_during_moves_are_placed_to_a_pixel_and_flagged(tmp_path):
    run = simulate(tmp_path / "a.h5", simulated_rig(seed=6, backlash_um=5), 6, rate_hz=30)
    blurs_px = np.array([truth.blur_px for truth in run.truths[:180]])
    assert (blurs_px > 1.2).sum() > 20
    assert rms(run.errors_um[blurs_px > 0]) < 3.2
    assert run["blurred"][blurs_px > 1.2].all()
    assert not run["blurred"][blurs_px < 0.8].any()


@pytest.mark.parametrize("fps", [2, 30])
def test_a_worm_faster_than_any_real_one_is_not_taken_for_a_fault(tmp_path, fps):
    run = simulate(tmp_path / "a.h5", simulated_rig(fps, worm={"speed_um_per_s": 850, **STRAIGHT_ON}), 6)
    assert run.summary.faults == ()
    assert run["found"].all()


def test_a_lost_worm_is_searched_for_found_and_flagged(tmp_path):
    moves = []
    stop, rig = threading.Event(), simulated_rig(10, seed=2, faults=["worm-moved@2"])
    doubted = []

    def on_frame(snapshot):
        doubted.append(snapshot.row.maybe_other_animal and snapshot.row.found)
        all(doubted[-6:]) and stop.set()

    run = simulate(tmp_path / "a.h5", rig, 45, prepare=watch_moves(moves), on_frame=on_frame, stop=stop)
    assert run.kinds[:2] == ["worm lost", "searching"]
    assert run.summary.faults == ()
    assert run.truths[-1].off_centre_um < 100
    assert run["maybe_other_animal"][-1]
    assert not run["maybe_other_animal"][:6].any()
    assert not [time_s for time_s, _ in moves if 2.4 < time_s < 3]  # it waits first
    assert max(abs(after[1] - before[1]) for before, after in pairwise(moves)) < FIELD_UM


def test_a_search_keeps_to_its_radius_range_and_time(tmp_path):
    moves = []
    stage = StageSettings(driver="sim", x_range_um=(-700, 9000))
    search = SearchSettings(radius_um=2500, time_limit_s=8)
    rig = simulated_rig(5, stage, search)

    def prepare(devices):
        devices.camera.scene.worm.shift(11_000j)
        watch_moves(moves)(devices)

    run = simulate(tmp_path / "a.h5", rig, 14, prepare=prepare)
    assert run.kinds == ["searching", "search ended"]
    assert 2000 < max(abs(target_um) for _, target_um in moves) <= 2501
    assert min(target_um.x for _, target_um in moves) == -700
    assert moves[-1][0] < 11
    assert abs(moves[-1][1]) < 0.2 * FIELD_UM


@pytest.mark.parametrize(("fps", "start_s", "duration_s"), [(2, 0, 7), (2, 3, 10), (30, 0, 3), (30, 2, 5)])
def test_a_turned_camera_stops_steering(tmp_path, fps, start_s, duration_s):
    moves = []
    rig = simulated_rig(fps, seed=1, faults=[f"camera-turned@{start_s}"])
    run = simulate(tmp_path / "a.h5", rig, duration_s, prepare=watch_moves(moves))
    [fault] = run.summary.faults
    assert "push the worm away" in fault.message
    assert moves[-1][0] < fault.time_s + 0.5 < start_s + 6
    assert np.isnan(run["x_um"][run["time_s"] > fault.time_s]).all()
    assert not (run.errors_um > 8).any()
    assert run.summary.frames == 2 * duration_s


def test_a_changed_zoom_empties_the_plate_columns_and_keeps_the_worm(tmp_path):
    run = simulate(tmp_path / "a.h5", simulated_rig(10, seed=1, faults=["zoom-changed@0"]), 8)
    [fault] = run.summary.faults
    assert "zoom" in fault.message
    assert np.isnan(run["x_um"]).all()
    assert run.summary.unknown_position == run.summary.frames
    assert run.truths[-1].off_centre_um < 100


@pytest.mark.parametrize(("fps", "seconds"), [(2, 0.7), (2, 1.5), (2, 3), (30, 0.7), (30, 3)])
def test_a_passing_stall_is_reported_and_costs_the_origin(tmp_path, fps, seconds):
    run = simulate(tmp_path / "a.h5", simulated_rig(fps, faults=[f"stall@2+{seconds}"], worm=STRAIGHT_ON), 7)
    assert "stall" in [fault.kind for fault in run.summary.faults]
    assert np.isnan(run["x_um"][4:]).all()
    assert not (run.errors_um > 8).any()
    with run.devices.stage as stage:
        assert not stage.has_origin


@pytest.mark.parametrize("controller", ["smc1n", "zaber", "grbl"])
def test_on_blank_agar_the_worm_shows_a_passing_stall(tmp_path, controller):
    rig = simulated_rig(
        15, seed=1, controller=controller, texture=0, faults=["stall@3+0.6"], worm=STRAIGHT_ON
    )
    run = simulate(tmp_path / "a.h5", rig, 6)
    assert {fault.kind for fault in run.summary.faults} == {"stall"}
    assert run.errors_um[:3].max() <= np.nanmax(run.errors_um) < 8


@pytest.mark.parametrize(
    ("gain", "delay_s", "noise_um", "verdict"),
    [
        (1, 0, 0.5, None),
        (1, 0, 4, None),
        (1, 0.03, 0.5, None),
        (1.25, 0, 0.5, Verdict.SCALE_IS_OFF),
        (0.8, 0, 0.5, Verdict.SCALE_IS_OFF),
        (np.exp(0.25j), 0, 0.5, Verdict.SCALE_IS_OFF),
        (0, 0, 0.5, Verdict.SLIPPED),
    ],
)
def test_a_crawl_shows_what_steps_do_to_the_picture(gain, delay_s, noise_um, verdict):
    def table_um(time_s):
        return 35 * np.floor(time_s / 0.2)

    check, noise = CrawlCheck(3.2, 30), np.random.default_rng(0).normal(0, noise_um, (450, 2)) @ (1, 1j)
    for time_s, error_um in zip(np.arange(450) / 30 + 0.01, noise, strict=True):
        seen_um = 175 * time_s + 8j * np.sin(3 * time_s) - gain * table_um(time_s - delay_s) + error_um
        check.see(time_s, Vector(table_um(time_s), 0), Vector(seen_um.real, seen_um.imag))
    assert check.judge() is verdict


@pytest.mark.parametrize(
    ("shifts_px", "noise", "verdict"),
    [
        ((60, 60, 60, 60), 40, None),
        ((66, 66, 66, 66), 40, Verdict.SCALE_IS_OFF),
        ((60, 60, 85, 60), 40, None),  # as when one wave of the worm's track matches the next
        ((60, 60, 85, 60), 4, Verdict.SLIPPED),
    ],
)
def test_faint_texture_faults_a_move_only_by_missing_alike_again_and_again(shifts_px, noise, verdict):
    rng, check = np.random.default_rng(0), PlateCheck(Calibration(um_per_px=1), 240)
    plate = 128 + cv2.GaussianBlur(rng.normal(0, 28, (240, 700)), (0, 0), 1.5)
    verdicts = []
    for look, left_px in enumerate(np.cumsum((0, *shifts_px))):
        image = plate[:, left_px : left_px + 320] + rng.normal(0, noise, (240, 320))
        verdicts.append(check.see(look, Vector(60 * look, 0), image, None))
    assert verdicts == [None] * 4 + [verdict]
    assert (check.glanced_right_s == 4, check.is_clear) == (verdict is None, noise == 4)


def test_a_second_slip_stops_steering(tmp_path):
    rig = simulated_rig(2, faults=["stall@2+0.5", "stall@7+0.5"], worm=STRAIGHT_ON)
    first, second = simulate(tmp_path / "a.h5", rig, 12).summary.faults
    assert (first.message, second.message) == (Verdict.SLIPPED.value[1], Verdict.STALLED.value[1])


def test_a_doubt_that_the_end_leaves_unsettled_costs_only_the_positions_since_the_last_good_move(tmp_path):
    run = simulate(tmp_path / "a.h5", simulated_rig(2, faults=["stall@5+99"], worm=STRAIGHT_ON), 6.5)
    assert run.kinds == ["positions withdrawn"]
    assert run.errors_um[:6].max() <= np.nanmax(run.errors_um) < 8


def test_blur_is_judged_over_the_whole_exposure(tmp_path):
    camera = CameraSettings(driver="sim", frame_rate_hz=10, exposure_ms=100, gain=-26)
    run = simulate(tmp_path / "a.h5", changed(simulated_rig(), camera=camera), 6, rate_hz=10)
    is_smeared = np.array([truth.blur_px for truth in run.truths[:60]]) > 1.5
    assert is_smeared.sum() > 15
    assert run["blurred"][is_smeared].all()
    assert run.summary.faults == ()


def test_motion_is_predicted_through_sway():
    motion = WormMotion()
    for time_s in np.arange(0, 3, 1 / 30).tolist():
        motion.see(time_s, Vector(200 * time_s, 8 * np.sin(2 * time_s)))
    assert tuple(motion.predict_um(3.2)) == pytest.approx((640, 0), abs=3)


@given(st.floats(2000, 9000), st.floats(500, 2000), st.floats(0, 1), st.floats(0, 2 * np.pi))
def test_a_search_passes_over_every_place_within_its_radius(radius_um, field_um, share, angle):
    place = share * (radius_um - field_um) * np.exp(1j * angle)
    everywhere = Rectangle((-1e5, 1e5), (-1e5, 1e5))
    count = round(24 * (radius_um / field_um) ** 2) + 10
    stops = [complex(stop) for stop in islice(search_stops(Vector(), radius_um, field_um, everywhere), count)]
    way = np.interp(np.arange(0, count - 1, 0.1), np.arange(count), stops)
    assert np.abs(way - place).min() < 0.5 * field_um
    assert np.abs(stops).max() <= radius_um + 1e-6


def test_a_path_joins_reports_and_leaves_gaps_unknown():
    path = StagePath(backlash_um=(10, 0))
    for time_s, x_um in ((0, 0), (1, 100), (2, 96), (3, None), (4, 50), (5, 50)):
        path.add(time_s, None if x_um is None else Vector(x_um, 0))
    assert path.at(0.5).reported_um.x == 50
    assert path.at(2).table_um.x == 95  # four microns back is within the play
    assert [path.at(time_s) for time_s in (-1, 2.5, 3.5, 6)] == [None] * 4
    assert path.at(6, at_rest_since=True).table_um.x == 55


def test_one_slip_of_the_finder_is_not_taken_for_a_turned_camera():
    check, verdicts = LeapCheck(um_per_px=3.2), []

    def see(time_s, stage_x_um, worm_x_um):
        place = Place(Vector(stage_x_um, 0), Vector(stage_x_um, 0))
        verdicts.append(check.see(place, Look(time_s, place, Vector(worm_x_um - stage_x_um, 0), 5000)))

    for start_s in (0, 1):
        see(start_s, 0, 100)
        see(start_s + 0.1, 100, 400)
        assert check.retreat_um == Vector()
        see(start_s + 0.3, 0, 100)
        see(start_s + 0.5, 100, 100)
        see(start_s + 0.7, 0, 100)
    assert not any(verdicts)
    assert not check.has_doubts
