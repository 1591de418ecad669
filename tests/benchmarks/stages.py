"""Steering on the simulated Zaber and GRBL controllers, and calibration on Micro-Manager's demo devices.

The seeded runs are in virtual time, where a stand-in frames Zaber's messages. One run is in real time,
through zaber-motion and a pty or socket.
"""

import os
import sys
import tempfile
from functools import partial
from pathlib import Path

import cv2
import numpy as np

import tracker
from drivers.cameras.settings import CameraSettings
from drivers.clock import SystemClock
from drivers.stages.settings import StageSettings
from hardware_sim.microscope import SimulatedMicroscope
from hardware_sim.serve import served_on_pty, served_on_socket
from tests.benchmarks.report import report
from tests.benchmarks.steering import DURATION_S, FIRST_SEED, UM_PER_PX, run
from tests.hardware import RANGE, demo_config
from tests.simulation import rms, simulated_rig
from tracker.capture.recorder import Recorder
from tracker.capture.session import Session
from tracker.devices import Devices, rig_stage
from tracker.settings.plan import Plan
from tracker.settings.rig import Rig

FAST_CAMERA_HZ = 100
TIMED_S = 20


def count_corrections(devices, times_s):
    """Notes each move that follows both a new frame and a new position from the controller."""
    news, stage = set(), devices.stage

    def watch(device, name, before=lambda: None):
        action = getattr(device, name)

        def watched(*arguments):
            before()
            if result := action(*arguments):
                news.add(name)
            return result

        setattr(device, name, watched)

    def count():
        times_s.extend([devices.clock.now()] if {"grab", "_read_report"} <= news else [])
        news.clear()

    watch(devices.camera, "grab")
    watch(stage, "_read_report")
    watch(stage, "glide_to", count)
    watch(stage, "move_to", count)


def corrections_per_s(seed):
    times_s = []
    prepare = partial(count_corrections, times_s=times_s)
    run(seed, TIMED_S, fps=FAST_CAMERA_HZ, world={"controller": "zaber"}, prepare=prepare)
    return len(times_s) / TIMED_S


def through_the_library(folder):
    """Corrections a second, and the position's RMS error in pixels."""
    clock, rig = SystemClock(), simulated_rig(FAST_CAMERA_HZ, seed=FIRST_SEED, controller="zaber")
    microscope, times_s = SimulatedMicroscope(clock, rig.simulator, rig.camera), []
    with (served_on_pty if hasattr(os, "openpty") else served_on_socket)(microscope.controller) as port:
        keys = {"x_range_um": rig.stage.x_range_um, "y_range_um": rig.stage.y_range_um, "um_per_step": 0.2}
        settings = StageSettings(driver="zaber", port=port, origin_file=folder / "origin", **keys)
        camera, stage = microscope.camera, rig_stage(Rig(stage=settings), clock)
        devices = Devices(
            camera, stage, clock, rig, homes_here=True, true_centroid_um=lambda: camera.truth.centroid_um
        )
        count_corrections(devices, times_s)
        Recorder(Session(devices, tracker.WormFinder())).record(folder / "a.h5", Plan(duration_s=TIMED_S))
    with tracker.open_recording(folder / "a.h5") as recording:
        errors_um = np.hypot(
            *(recording.column(f"{axis}_um") - recording.column(f"true_{axis}_um") for axis in "xy")
        )
    return len(times_s) / TIMED_S, rms(errors_um) / UM_PER_PX


def following(controller, seeds):
    in_view, lost, blurred, off_centre_um, errors_um = [], 0, 0, [], []
    for seed in seeds:
        result = run(seed, DURATION_S, world={"controller": controller})
        in_view += [truth.whole_worm_in_view for truth in result.truths]
        lost += "worm lost" in result.kinds or bool(result.summary.faults)
        blurred += sum(result.truths[index].blur_px > 1 for index in result["camera_frame_id"])
        off_centre_um += [truth.off_centre_um for truth in result.truths]
        errors_um += list(result.errors_um)
    measured = (
        f"{np.mean(in_view):.3%} of frames; {lost} of {len(seeds)} runs lost or faulted; "
        f"{rms(off_centre_um):.1f} µm RMS from the centre"
    )
    report(
        f"{controller}: whole worm in view",
        measured,
        "≥ 99.9%; none lost",
        np.mean(in_view) >= 0.999 and not lost,
    )
    report(
        f"{controller}: saved frames blurred by over a pixel",
        f"{blurred} of {len(errors_um)}",
        "0",
        not blurred,
    )
    report_position(f"{controller}: position on the plate, 2 Hz", errors_um)


def every_frame(controller, seeds):
    results = (run(seed, 60, rate_hz=30, world={"controller": controller}) for seed in seeds)
    pairs = [
        (error, truth.blur_px > 0)
        for r in results
        for error, truth in zip(r.errors_um, r.truths, strict=False)
    ]
    report_position(
        f"{controller}: position, frames at rest", [error for error, moving in pairs if not moving]
    )
    report_position(
        f"{controller}: position, frames during moves", [error for error, moving in pairs if moving]
    )


def report_position(what, errors_um):
    error_px = rms(errors_um) / UM_PER_PX
    report(what, f"{error_px:.2f} px RMS over {len(errors_um)} frames", "≤ 1", error_px <= 1)


def beads_calibration(folder):
    config = demo_config(folder)
    stage = StageSettings(driver="micromanager", config=config, origin_file=folder / "beads", **RANGE)
    return tracker.calibrate(Rig(camera=CameraSettings(driver="micromanager", config=config), stage=stage))


def main(runs=10):
    cv2.setNumThreads(1)
    seeds = range(FIRST_SEED, FIRST_SEED + runs)
    rates = [corrections_per_s(seed) for seed in seeds[:5]]
    measured = f"{np.mean(rates):.1f}, and {min(rates):.1f} in the slowest of {len(rates)} runs"
    report("zaber: corrections a second, virtual time", measured, "≥ 50", min(rates) >= 50)
    with tempfile.TemporaryDirectory() as folder:
        rate, error_px = through_the_library(Path(folder))
        measured = f"{rate:.1f}; position {error_px:.2f} px RMS"
        report("zaber: corrections a second, real time through zaber-motion", measured, "≥ 50", rate >= 50)
        beads = beads_calibration(Path(folder))
    is_right = abs(beads.um_per_px - 1) <= 0.002 and abs(beads.rotation_deg) <= 0.1 and not beads.mirrored
    measured = f"{beads.um_per_px:.5f} µm/px, {beads.rotation_deg:.3f}°, mirrored: {beads.mirrored}"
    report("micromanager: calibration on the demo beads", measured, "1 µm/px, 0°, not mirrored", is_right)
    for controller in ("zaber", "grbl"):
        following(controller, seeds)
        every_frame(controller, seeds[:5])


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
