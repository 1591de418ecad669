"""Each fault of a stage, through the whole recorder."""

import numpy as np
import pytest

from tests.simulation import simulate, simulated_rig
from tracker.settings.checking import changed


def only_on(*controllers):
    return pytest.mark.parametrize("controller", controllers)


@pytest.fixture(params=["smc1n", "zaber", "grbl"])
def controller(request):
    return request.param


@pytest.fixture
def record(controller, tmp_path):
    def record(fault=None, duration_s=7, stage=None, **options):
        rig = simulated_rig(10, seed=1, controller=controller, faults=[fault] if fault else [])
        return simulate(
            tmp_path / "a.h5", changed(rig, stage=changed(rig.stage, **stage or {})), duration_s, **options
        )

    return record


def table_um(run, time_s):
    return run.devices.camera._stage_um_at(time_s)


def worst_error_um(run):
    """Of frames that show the whole worm: the centroid of a part of it is off, whatever the stage says."""
    is_whole = np.array([run.truths[index].whole_worm_in_view for index in run["camera_frame_id"]])
    return np.nanmax(run.errors_um[is_whole])


@pytest.mark.parametrize("fault", ["cable-pulled", "garbled-replies", "late-replies", "missing-replies"])
def test_a_bad_serial_line_costs_positions_but_no_frames(record, fault):
    run = record(f"{fault}@1+1.5", 6)
    unknown_s = run["time_s"][np.isnan(run["stage_x_um"])]
    assert (run.summary.frames, run.summary.found, run.summary.dropped) == (12, 12, 0)
    assert 0.4 < unknown_s.min() < unknown_s.max() < 4.6
    assert worst_error_um(run) < 8
    assert "stage lost" in [fault.kind for fault in run.summary.faults]
    assert run.kinds[-1] == "stage back"
    assert run.truths[-1].off_centre_um < 100


def test_split_replies_change_nothing(record):
    run = record("split-replies@0.5+2", 3)
    assert run.events == ()
    assert run.errors_um.max() < 8


def test_no_position_is_trusted_after_a_reboot(record):
    run = record("controller-reboot@1", 4)
    assert run.summary.frames == 8
    assert "origin lost" in run.kinds
    assert np.isnan(run["stage_x_um"][2:]).all()
    assert worst_error_um(run) < 8
    assert table_um(run, 1) == table_um(run, 60)


def test_a_stall_is_seen_in_the_picture_and_costs_the_origin(record):
    run = record("stall@2+99", 6)
    assert {fault.kind for fault in run.summary.faults} == {"stall"}
    assert "steering has stopped" in run.summary.faults[-1].message
    assert run.errors_um[0] <= np.nanmax(run.errors_um) < 8
    assert np.isnan(run["stage_x_um"][-2:]).all()
    with run.devices.stage as stage:
        assert not stage.has_origin


@pytest.mark.parametrize(
    ("controller", "fps", "seed", "stall_s"), [("grbl", 30, 1, 6), ("smc1n", 2, 1, 6), ("smc1n", 2, 2, 5)]
)
def test_a_stall_in_the_last_moments_leaves_no_wrong_place(tmp_path, controller, fps, seed, stall_s):
    rig = simulated_rig(fps, seed=seed, controller=controller, faults=[f"stall@{stall_s}+99"])
    run = simulate(tmp_path / "a.h5", rig, 7)
    assert np.isfinite(run["x_um"][:6]).all()
    assert np.nanmax(run.errors_um) < 8


def test_an_escape_in_the_last_moments_costs_no_place(tmp_path):
    assert simulate(tmp_path / "a.h5", simulated_rig(seed=2180), 11).events == ()


@only_on("smc1n")
def test_a_limit_switch_is_hit_once_per_direction(record):
    run = record("limit-switch@1+99", duration_s=5)
    blocked = [event.message for event in run.events if event.kind == "stage blocked"]
    assert 1 <= len(blocked) == len(set(blocked)) <= 2
    assert "limit switch" in blocked[0]


@only_on("zaber", "grbl")
def test_a_limit_switch_is_hit_once_and_costs_the_origin(record):
    run = record("limit-switch@2+99", 5)
    [fault] = run.summary.faults
    assert (fault.kind, "limit" in fault.message) == ("stage blocked", True)
    assert np.isnan(run["stage_x_um"][-2:]).all()
    assert table_um(run, fault.time_s + 0.5) == table_um(run, 60)


def test_the_stage_stops_at_the_end_of_the_range(record):
    run = record(duration_s=4, stage={"x_range_um": (-200, 200), "y_range_um": (-200, 200)})
    assert run.kinds == [fault.kind for fault in run.summary.faults] == ["end of range"]
    assert np.abs([run["stage_x_um"], run["stage_y_um"]]).max() == pytest.approx(200, abs=2)


@only_on("zaber", "grbl")
def test_a_camera_outage_stops_the_stage(record):
    run = record("camera-frozen@1+2", 4)
    assert run.kinds[:2] == ["camera lost", "camera back"]
    assert table_um(run, 1.5) == table_um(run, 3)


@only_on("zaber", "grbl")
def test_a_turned_camera_ends_steering(record):
    run = record("camera-turned@1", 6)
    [fault] = run.summary.faults
    assert fault.kind == "wrong calibration"
    assert not (run.errors_um > 8).any()
    assert table_um(run, fault.time_s + 1) == table_um(run, 60)


@only_on("zaber", "grbl")
def test_a_killed_process_leaves_the_stage_at_rest_within_a_field(record):
    def prepare(devices):
        port = getattr(devices.stage, "_line", None) or devices.stage._link
        write = port._port.write

        def write_until_killed(data):
            if not killed_s:
                write(data)
            if not killed_s and devices.clock.now() > 4 and (b"move" in data or b"$J" in data):
                killed_s.append(devices.clock.now())

        port._port.write = write_until_killed

    killed_s = []
    run = record("worm-moved@1", 5, prepare=prepare)  # so that it is searching, with its longest moves
    assert 0 < abs(table_um(run, 600) - table_um(run, killed_s[0])) < 480 * 3.2


@only_on("zaber", "grbl")
def test_an_exception_stops_the_stage(record):
    seen = []

    def fail(snapshot):
        if snapshot.frame == 3:
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        record(prepare=seen.append, on_frame=fail)
    now_s = seen[0].clock.now()
    assert seen[0].camera._stage_um_at(now_s) == seen[0].camera._stage_um_at(now_s + 60)
