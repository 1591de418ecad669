"""Calibration against the simulator's true mount."""

import sys

import numpy as np

import tracker
from hardware_sim.settings import SimSettings
from tests.benchmarks.report import report
from tracker.settings.checking import changed
from tracker.settings.rig import SIMULATED_RIG


def random_mount(seed):
    rng = np.random.default_rng(seed)
    return SimSettings(
        seed=seed,
        px_per_mm=rng.uniform(100, 600),
        rotation_deg=rng.uniform(-180, 180),
        mirrored=bool(rng.integers(2)),
        backlash_um=rng.uniform(0, 20),
        delay_ms=rng.uniform(5, 120),
    )


def errors(world):
    """Of scale (a share), angle (degrees), backlash (µm) and delay (ms)."""
    measured = tracker.calibrate(changed(SIMULATED_RIG, simulator=world))
    assert measured.mirrored == world.mirrored
    return (
        abs(measured.um_per_px * world.px_per_mm / 1000 - 1),
        abs((measured.rotation_deg - world.rotation_deg + 180) % 360 - 180),
        max(abs(backlash_um - world.backlash_um) for backlash_um in measured.backlash_um),
        abs(measured.camera_delay_ms - world.delay_ms),
    )


def main(mounts=100):
    scale, angle, backlash, delay = np.max([errors(random_mount(1000 + i)) for i in range(mounts)], axis=0)
    report(f"Calibration, worst scale of {mounts} random mounts", f"{scale:.3%}", "≤ 0.2%", scale <= 0.002)
    measured = f"{angle:.3f}°; backlash within {backlash:.1f} µm, delay within {delay:.1f} ms"
    report("Calibration, worst angle", measured, "≤ 0.1°", angle <= 0.1)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
