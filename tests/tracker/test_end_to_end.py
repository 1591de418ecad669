"""Whole recordings, through the interfaces that users have."""

import csv
import os
import subprocess
import sys

import h5py
import numpy as np
import pytest

import tracker
from drivers.cameras.settings import CameraSettings
from drivers.clock import SystemClock
from drivers.stages.settings import StageSettings
from drivers.stages.smc1n.stage import Smc1nStage
from hardware_sim.microscope import SimulatedMicroscope
from hardware_sim.pylon_emulator import EmulatedPylonCamera
from hardware_sim.serve import served_on_pty
from tests.commands import wormtrack
from tests.shared import DATA, needs_shared, shared_tool
from tests.simulation import rms, simulated_rig, watch_truth
from tracker.capture.recorder import Recorder
from tracker.capture.session import Session
from tracker.devices import Devices
from tracker.settings.plan import Plan


def exported(path):
    wormtrack("export", path, "--to", "csv", "--out", path.with_suffix(".csv"))
    with path.with_suffix(".csv").open() as file:
        rows = list(csv.DictReader(file))
    return {name: np.array([float(row[name] or "nan") for row in rows]) for name in rows[0]}


def test_the_default_simulated_recording_matches_the_truth(tmp_path):
    """With WORMTRACK_COMMAND set, as in CI, this checks that installed copy, for all five minutes."""
    duration_s, options = (300, []) if "WORMTRACK_COMMAND" in os.environ else (20, ["--duration", 20])
    wormtrack("record", "--sim", "--fast", *options, cwd=tmp_path)
    [path] = tmp_path.glob("*.h5")
    table = exported(path)
    assert table["time_s"] == pytest.approx(np.arange(2 * duration_s) / 2, abs=1e-6)
    assert table["found"].all()
    assert rms(np.hypot(table["x_um"] - table["true_x_um"], table["y_um"] - table["true_y_um"])) < 3.2
    assert np.hypot(np.ptp(table["x_um"]), np.ptp(table["y_um"])) > max(15 * duration_s, 800)
    assert path.stat().st_size < 2 * duration_s * 640 * 480 / 5


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="this system has no ptys")
def test_the_loop_closes_through_pypylon_and_pyserial(tmp_path):
    clock, rig = SystemClock(), simulated_rig(15, seed=3, worm={"speed_um_per_s": 300})
    microscope = SimulatedMicroscope(clock, rig.simulator, rig.camera)
    truths = watch_truth(microscope.camera)
    with served_on_pty(microscope.controller) as port:
        stage = Smc1nStage(StageSettings(driver="sim", port=port, reply_timeout_s=5), clock)
        devices = Devices(EmulatedPylonCamera(microscope.camera), stage, clock, rig)
        summary = Recorder(Session(devices, tracker.WormFinder())).record(
            tmp_path / "a.h5", Plan(duration_s=5)
        )
    assert summary.found == summary.frames == 10
    assert abs(truths[-1].centroid_um - truths[0].centroid_um) > 800  # far enough to have left a still view
    assert truths[-1].whole_worm_in_view


@needs_shared
def test_real_footage_gives_a_row_for_each_frame_and_crops_that_hold_the_worm(tmp_path):
    clip, scoring = DATA / "wormspy-tracking", shared_tool("score_crops")
    tracker.record(video=clip / "clip.avi", out=tmp_path / "a.h5")
    table = exported(tmp_path / "a.h5")
    assert table["time_s"] == pytest.approx(np.arange(830) / 10)
    assert np.isnan([table["x_um"], table["stage_x_um"]]).all()
    reference = scoring.read_reference(clip / "boxes.csv")
    assert (
        len(scoring.wrong_frames(reference, scoring.read_export(tmp_path / "a.csv"))) <= len(reference) / 100
    )


@needs_shared
def test_the_published_method_stores_exactly_the_published_crops(tmp_path):
    snapshots = []
    options = {"method": "published", "duration": 3, "on_frame": snapshots.append}
    tracker.record(rig=simulated_rig(10), fast=True, out=tmp_path / "a.h5", **options)
    with tracker.open_recording(tmp_path / "a.h5") as recording:
        assert [snapshot.frame for snapshot in snapshots] == list(range(6))
        for snapshot in snapshots:
            x, y, width, height = shared_tool("baselines").find(snapshot.image)
            assert recording.row(snapshot.frame)[2:6] == (x, y, width, height)
            assert np.array_equal(
                recording.crop(snapshot.frame), snapshot.image[y : y + height, x : x + width]
            )
        assert np.array_equal(recording.full_frame(0), snapshots[0].image)


def test_one_seed_gives_one_recording(tmp_path):
    tables = []
    for name, seed in (("a", 7), ("b", 7), ("c", 8)):
        out = tmp_path / f"{name}.h5"
        tracker.record(
            rig=simulated_rig(10), fast=True, seed=seed, duration=3, faults=["garbled-replies@1+1"], out=out
        )
        with tracker.open_recording(out) as recording:
            tables.append([(repr(recording.row(i)), recording.crop(i).tobytes()) for i in range(6)])
    assert tables[0] == tables[1] != tables[2]


def test_a_fixed_camera_with_a_scale_places_the_worm(tmp_path):
    rig = simulated_rig(stage=StageSettings(driver="none"))
    rig = rig.model_copy(update={"camera": CameraSettings(driver="sim", bit_depth=12)})
    tracker.record(rig=rig, fast=True, duration=1, out=tmp_path / "a.h5")
    with tracker.open_recording(tmp_path / "a.h5") as recording:
        row = recording.row(1)
        assert recording.crop(1).max() > 2000
    assert (row.stage_x_um, row.stage_y_um) == (0, 0)
    assert (row.x_um, row.y_um) == pytest.approx((row.true_x_um, row.true_y_um), abs=6)


def test_importing_the_api_loads_nothing_heavy():
    code = "import sys, tracker; [getattr(tracker, name) for name in tracker.__all__]; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "tracker.api" in loaded
    assert not {"PySide6", "pypylon", "harvesters", "numba", "sklearn", "torch"} & set(loaded.split())


def test_a_script_may_record_while_it_loops_over_its_own_hdf5_file(tmp_path):
    with h5py.File(tmp_path / "plan.h5", "w") as plan:
        plan["N2"] = 2
        for strain, seconds in plan.items():
            out = tmp_path / f"{strain}.h5"
            assert tracker.record(sim=True, fast=True, fps=2, duration=seconds[()], out=out).frames == 4
