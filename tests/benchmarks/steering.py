"""Keeping and finding the worm, on the simulator's default rig."""

import sys
import tempfile
import threading
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from tests.benchmarks.report import report
from tests.simulation import rms, simulate, simulated_rig, watch_truth
from tracker.devices import rig_devices
from tracker.finding.finder import WormFinder

FIRST_SEED = 1000  # nothing was tuned on these
DURATION_S = 300
UM_PER_PX = 3.2
CONTROLLERS = "smc1n", "zaber", "grbl"


def run(seed, duration_s, rate_hz=2, fps=30, world=None, **options):
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as folder:
        rig = simulated_rig(fps, seed=seed, **world or {})
        return simulate(Path(folder, "run.h5"), rig, duration_s, rate_hz, **options)


def following(seed):
    result = run(seed, DURATION_S)
    return {
        "in_view": np.mean([truth.whole_worm_in_view for truth in result.truths]),
        "lost": "worm lost" in result.kinds or bool(result.summary.faults),
        "off_centre_um": rms([truth.off_centre_um for truth in result.truths]),
        "plain_off_centre_um": plain_following(seed),
        "error_um": rms(result.errors_um),
        "blurred": sum(result.truths[index].blur_px > 1 for index in result["camera_frame_id"]),
    }


def plain_following(seed):
    """Move by the whole error at each saved frame."""
    rig = simulated_rig(seed=seed)
    devices, finder = rig_devices(rig, fast=True), WormFinder()
    truths = watch_truth(devices.camera)
    with devices.stage as stage, devices.camera as camera:
        position_um = stage.read_position_um()
        for index in range(30 * DURATION_S):
            image = camera.grab(1).image
            if index % 15 == 0 and (found := finder.find(image)):
                error_um = rig.calibration.from_middle_um(found.centroid_px, image.shape)
                position_um = stage.move_to(position_um + error_um)
    return rms([truth.off_centre_um for truth in truths])


def errors_with_every_frame_saved(seed):
    result = run(seed, 60, rate_hz=30)
    return result.errors_um, np.array([truth.blur_px > 0 for truth in result.truths[: len(result.errors_um)]])


def seconds_to_find_again(seed):
    stop, seen = threading.Event(), []

    def on_frame(snapshot):
        row = snapshot.row
        is_held = np.hypot(row.stage_x_um - row.true_x_um, row.stage_y_um - row.true_y_um) < 150 and row.found
        seen.append(row.time_s > 4 and is_held)
        if all(seen[-4:]):
            stop.set()

    result = run(seed, 310, world={"faults": ["worm-moved@3"]}, on_frame=on_frame, stop=stop)
    return result["time_s"][-1] - 4.5 if stop.is_set() else np.inf


def raises_false_alarm(seed):
    """Eighteen seeds in a row take each controller with each camera and each faint agar."""
    fps, texture = (2, 10, 30)[seed // 3 % 3], (0, 0.1)[seed // 9 % 2]
    world = {"controller": CONTROLLERS[seed % 3], "texture": texture}
    return bool(run(seed, DURATION_S, fps=fps, world=world).summary.faults)


def leaves_wrong_positions(seed, fault):
    """On blank agar. A zoom that goes unnoticed spoils sizes, however little it shifts positions."""
    stop, world = threading.Event(), {"controller": CONTROLLERS[seed % 3], "texture": 0, "faults": [fault]}
    result = run(seed, 90, world=world, stop=stop, on_event=lambda event: event.is_fault and stop.set())
    return not result.summary.faults if "zoom" in fault else (result.errors_um > 10 * UM_PER_PX).any()


def report_checks(pool, seeds):
    alarms = sum(pool.map(raises_false_alarm, seeds))
    report("Healthy runs on faint agar with a fault", f"{alarms} of {len(seeds)}", "0", not alarms)
    for what, fault in (("A stall of 0.5 s", "stall@10+0.5"), ("A changed zoom", "zoom-changed@10")):
        missed = sum(pool.map(partial(leaves_wrong_positions, fault=fault), seeds))
        report(f"{what} on blank agar, unnoticed", f"{missed} of {len(seeds)}", "0", not missed)


def main(runs=100):
    seeds = range(FIRST_SEED, FIRST_SEED + runs)
    with ProcessPoolExecutor() as pool:
        results = list(pool.map(following, seeds))
        every = {key: np.array([result[key] for result in results]) for key in results[0]}
        in_view, lost = every["in_view"].mean(), every["lost"].sum()
        measured = f"{in_view:.3%} of frames; {lost} of {runs} runs lost or faulted"
        report("Whole worm in view", measured, "≥ 99.9%; none lost", in_view >= 0.999 and not lost)
        ours, plain = rms(every["off_centre_um"]), rms(every["plain_off_centre_um"])
        measured = f"{ours / plain:.3f} ({ours:.1f} against {plain:.1f} µm)"
        report("RMS distance from the centre, against plain moves", measured, "≤ 0.333", ours <= plain / 3)
        blurred = every["blurred"].sum()
        report("Saved frames blurred by over a pixel", f"{blurred} of {600 * runs}", "0", not blurred)
        error_px = rms(every["error_um"]) / UM_PER_PX
        report("Position on the plate, 2 Hz", f"{error_px:.2f} px RMS", "≤ 1", error_px <= 1)

        errors_um, moving = map(
            np.concatenate, zip(*pool.map(errors_with_every_frame_saved, seeds[:20]), strict=True)
        )
        for what, chosen in (("every camera frame", errors_um), ("frames during moves", errors_um[moving])):
            error_px = rms(chosen) / UM_PER_PX
            report(f"Position on the plate, {what}", f"{error_px:.2f} px RMS", "≤ 1", error_px <= 1)

        times_s = np.array(list(pool.map(seconds_to_find_again, seeds)))
        found = np.isfinite(times_s)
        measured = f"{found.sum()} of {runs}; median {np.median(times_s):.0f} s"
        measured += f", longest {times_s[found].max():.0f} s"
        report("Found again after being put within 5 mm", measured, "≥ 99 of 100", found.mean() >= 0.99)
        report_checks(pool, seeds[:36])


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
