"""How quickly the whole loop runs, and how much it stores."""

import dataclasses
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2

import tracker
from drivers.cameras.settings import CameraSettings
from hardware_sim.settings import SimSettings
from tests.benchmarks.report import report
from tests.commands import COMMAND
from tests.shared import shared_tool
from tracker.capture.recorder import Recorder
from tracker.capture.session import Session
from tracker.devices import rig_devices, with_simulator_calibrated
from tracker.settings.checking import changed
from tracker.settings.plan import Plan
from tracker.settings.rig import SIMULATED_RIG

# Width, height, worm length, frames, target.
SIZES = (640, 480, 340, 3000, 3), (1920, 1200, 500, 1000, 10), (3088, 2048, 900, 500, 20)
CAMERA_RATE_HZ = 500
REPEATS = 3


def seconds(action, *arguments, **options):
    start_s = time.perf_counter()
    action(*arguments, **options)
    return time.perf_counter() - start_s


def sustained(folder, width_px, height_px, worm_px, count):
    """Frames are drawn in one closed-loop run and replayed from memory in others, which steer alike."""
    world = SimSettings(seed=1001, width_px=width_px, height_px=height_px, px_per_mm=worm_px / 1.15)
    rig = with_simulator_calibrated(changed(SIMULATED_RIG, simulator=world))
    camera = CameraSettings(driver="sim", frame_rate_hz=CAMERA_RATE_HZ, exposure_ms=1, gain=14)
    rig, images = changed(rig, camera=camera), {}

    def run():
        devices = dataclasses.replace(rig_devices(rig, fast=True), true_centroid_um=None)
        draw = devices.camera._expose

        def remembered(start_s):
            if start_s not in images:
                images[start_s] = draw(start_s)
            return images[start_s]

        devices.camera._expose = remembered
        path, plan = folder / "sustained.h5", Plan(rate_hz=CAMERA_RATE_HZ, duration_s=count / CAMERA_RATE_HZ)
        start_s = time.perf_counter()
        summary = Recorder(Session(devices, tracker.WormFinder())).record(path, plan)
        elapsed_s = time.perf_counter() - start_s
        assert (summary.found, summary.dropped, summary.faults) == (count, 0, ())
        path.unlink()
        return elapsed_s

    run()
    ours_s = statistics.median(run() for _ in range(REPEATS)) / count
    find = shared_tool("baselines").find
    return ours_s, statistics.median(seconds(find, image) for image in list(images.values())[:: count // 30])


def command_s(folder, *arguments, repeats=REPEATS, **environment):
    options = {"cwd": folder, "env": os.environ | environment, "capture_output": True, "check": True}
    return statistics.median(seconds(subprocess.run, arguments, **options) for _ in range(repeats))


def report_sustained(folder):
    for width_px, height_px, worm_px, count, target in SIZES:
        ours_s, baseline_s = sustained(folder, width_px, height_px, worm_px, count)
        what = f"Find, steer and store at {width_px}×{height_px}"
        measured = f"{baseline_s / ours_s:.1f}× ({1 / ours_s:.0f} frames/s)"
        report(what, measured, f"≥ {target}×", baseline_s >= target * ours_s)


def report_simulated(folder):
    """Returns one of its recordings."""
    paths = [folder / f"{seed}.h5" for seed in range(1001, 1001 + REPEATS)]
    options = {"sim": True, "fast": True, "fps": 2}
    api_s = statistics.median(
        seconds(tracker.record, seed=int(path.stem), out=path, **options) for path in paths
    )
    report("Five simulated minutes at 2 frames/s, API", f"{300 / api_s:.0f}× real time", "≥ 100×", api_s <= 3)
    record = folder, *COMMAND, "record", "--sim", "--fast"
    cli_s = command_s(*record, "--fps", "2")
    report("The same by command, start-up included", f"{300 / cli_s:.0f}× real time", "≥ 100×", cli_s <= 3)
    share = statistics.mean(path.stat().st_size for path in paths) / (600 * 640 * 480)
    report("Bytes stored against the raw frame", f"{share:.3f}", "≤ 0.2", share <= 0.2)

    default_s = command_s(*record, repeats=1)
    print(f"       Five minutes at 30 frames/s, by command: {300 / default_s:.0f}× real time")
    first_s, second_s = (
        command_s(*record, "--duration", "30", repeats=1, NUMBA_CACHE_DIR=str(folder / "compiled"))
        for _ in "12"
    )
    print(f"       30 s of that: {second_s:.1f} s, and {first_s:.1f} s with nothing compiled yet")
    return paths[0]


def report_start_up(folder, recording):
    h5py_s = command_s(folder, sys.executable, "-c", "import h5py", repeats=9)
    for arguments in (["--help"], ["info", recording]):
        ratio = command_s(folder, *COMMAND, *arguments, repeats=9) / h5py_s
        report(f"`wormtrack {arguments[0]}` against importing h5py", f"{ratio:.1f}×", "≤ 3×", ratio <= 3)


def main():
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        report_sustained(folder)
        report_start_up(folder, report_simulated(folder))


if __name__ == "__main__":
    main()
