"""Each fault of a stage, through the whole recorder, on the Zaber and GRBL controllers."""

import numpy as np
import pytest

from tests.simulation import simulate, simulated_rig
from tracker.settings.checking import changed


@pytest.fixture(params=["zaber", "grbl"])
def record(request, tmp_path):
    def record(fault=None, duration_s=7, stage=None, **options):
        rig = simulated_rig(10, seed=1, controller=request.param, faults=[fault] if fault else [])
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
    run = record(f"{fault}@2+2")
    unknown_s = run["time_s"][np.isnan(run["stage_x_um"])]
    assert (run.summary.frames, run.summary.found, run.summary.dropped) == (14, 14, 0)
    assert 1.4 < unknown_s.min() < unknown_s.max() < 6
    assert worst_error_um(run) < 8
    assert "stage lost" in [fault.kind for fault in run.summary.faults]
    assert run.kinds[-1] == "stage back"
    assert run.truths[-1].off_centre_um < 100


def test_split_replies_change_nothing(record):
    run = record("split-replies@1+2", 4)
    assert run.events == ()
    assert run.errors_um.max() < 8


def test_no_position_is_trusted_after_a_reboot(record):
    run = record("controller-reboot@2", 5)
    assert run.summary.frames == 10
    assert "origin lost" in run.kinds
    assert np.isnan(run["stage_x_um"][4:]).all()
    assert worst_error_um(run) < 8
    assert table_um(run, 2) == table_um(run, 60)


def test_a_stall_is_seen_in_the_picture_and_costs_the_origin(record):
    run = record("stall@2+99", 9)
    assert [fault.kind for fault in run.summary.faults] == ["stall"]
    assert np.isnan(run["stage_x_um"][-2:]).all()
    with run.devices.stage as stage:
        assert not stage.has_origin


def test_a_limit_switch_is_hit_once_and_costs_the_origin(record):
    run = record("limit-switch@2+99", 5)
    [fault] = run.summary.faults
    assert (fault.kind, "limit" in fault.message) == ("stage blocked", True)
    assert np.isnan(run["stage_x_um"][-2:]).all()
    assert table_um(run, fault.time_s + 0.5) == table_um(run, 60)


def test_the_stage_stops_at_the_end_of_the_range(record):
    run = record(duration_s=4, stage={"x_range_um": (-200, 200), "y_range_um": (-200, 200)})
    assert run.kinds == ["end of range"]
    assert np.abs([run["stage_x_um"], run["stage_y_um"]]).max() == pytest.approx(200, abs=2)


def test_a_camera_outage_stops_the_stage(record):
    run = record("camera-frozen@1+2", 4)
    assert run.kinds[:2] == ["camera lost", "camera back"]
    assert table_um(run, 1.5) == table_um(run, 3)


def test_a_turned_camera_ends_steering(record):
    run = record("camera-turned@1", 8)
    assert run.events[-1].kind == "wrong calibration"
    assert table_um(run, run.events[-1].time_s + 1) == table_um(run, 60)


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


def test_an_exception_stops_the_stage(record):
    seen = []

    def fail(snapshot):
        if snapshot.frame == 3:
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        record(prepare=seen.append, on_frame=fail)
    now_s = seen[0].clock.now()
    assert seen[0].camera._stage_um_at(now_s) == seen[0].camera._stage_um_at(now_s + 60)
