"""Smooth steering, on the simulated Zaber stage."""

import numpy as np

from tests.benchmarks.stages import count_corrections
from tests.simulation import rms, simulate, simulated_rig
from tracker.settings.checking import changed


def test_it_corrects_fifty_times_a_second_and_holds_the_worm_close(tmp_path):
    corrections = []
    rig = simulated_rig(100, seed=1, controller="zaber")
    run = simulate(tmp_path / "a.h5", rig, 2, prepare=lambda devices: count_corrections(devices, corrections))
    assert len(corrections) / 2 >= 50
    assert rms([truth.off_centre_um for truth in run.truths[50:200]]) < 12
    assert run.errors_um.max() < 5


def test_saved_frames_stay_sharp_when_following_would_blur_them(tmp_path):
    rig = simulated_rig(seed=1, controller="zaber", worm={"speed_um_per_s": 400})
    rig = changed(rig, camera=changed(rig.camera, exposure_ms=12, gain=-7.6))
    run = simulate(tmp_path / "a.h5", rig, 6)
    blur_px = np.array([truth.blur_px for truth in run.truths])
    assert np.mean(blur_px > 1) > 0.3
    assert blur_px[run["camera_frame_id"]].max() <= 1
    assert not run["blurred"].any()


def test_a_changed_zoom_is_noticed_without_stopping(tmp_path):
    run = simulate(
        tmp_path / "a.h5", simulated_rig(10, seed=1, controller="zaber", faults=["zoom-changed@2"]), 11
    )
    assert run.kinds == ["wrong calibration", "positions withdrawn"]
    assert not (run.errors_um > 8).any()
