"""Kills, crashes and power cuts at their full counts, and the cost of storing and opening a recording."""

import multiprocessing
import random
import statistics
import sys
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from drivers.clock import SystemClock, VirtualClock
from tests.benchmarks.report import report
from tests.tracker.recording import crashes
from tests.tracker.recording.samples import METADATA
from tracker.recording.reader import open_recording
from tracker.recording.saver import Saver
from tracker.recording.schema import Ending, FrameRow

KILLS = 1000
POWER_CUTS = 5000
INTACT = "no saved frame lost or wrong"


def noisy(height_px, width_px):
    return np.random.default_rng(0).normal(150, 3, (height_px, width_px)).astype(np.uint8)


@contextmanager
def promise_check(what):
    """The block appends what it covered, and raises AssertionError if the promise breaks."""
    covered = []
    try:
        yield covered
    except AssertionError as error:
        report(what, f"broken: {error}", INTACT, False)
    else:
        report(what, f"{', '.join(covered)}; all intact", INTACT, True)


def kills(folder):
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    rng, frames, endings = random.Random(0), 30, Counter()
    with promise_check("Random kills of a real process") as covered:
        for kill in range(KILLS):
            after_saved, delay_s = rng.randrange(frames), rng.uniform(0, 0.02)
            endings[
                crashes.check_kill(folder / f"{kill}.h5", context, frames, after_saved, delay_s).ending
            ] += 1
        covered.append(f"{KILLS} kills ({endings[Ending.FINISHED]} came after closing)")


def crash_at_each_write(folder):
    with promise_check("A crash before and inside each write") as covered:
        covered.append(f"{crashes.check_every_crash(folder, frames=60, tears=15)} crashes")


def power_cuts(folder):
    with promise_check("Power cuts that drop, tear or garble unsynced writes") as covered:
        crashes.check_power_cuts(folder, frames=20, cuts=POWER_CUTS, rng=random.Random(0))
        covered.append(f"{POWER_CUTS} cuts")


def power_cuts_with_no_sync(folder):
    try:
        disk = crashes.DiskWithNoFrameSync()
        crashes.check_power_cuts(folder, frames=20, cuts=POWER_CUTS, rng=random.Random(0), disk=disk)
    except AssertionError as error:
        report("The same with the sync removed", f"fails ({error})", "fails", True)
    else:
        report("The same with the sync removed", "passes", "fails", False)


def failures(folder):
    with promise_check("Each write and sync failing in turn") as covered:
        for name, persistent in ("once", False), ("for good", True):
            covered.append(f"{len(crashes.check_every_failure(folder, 60, persistent))} {name}")


def saved_lag(folder):
    clock, crop, rate_hz = SystemClock(), noisy(230, 330), 100
    saver = Saver(folder / "lag.h5", METADATA | {"rate_hz": rate_hz}, clock)
    start_s, added_s, lag_s = clock.now(), [], 0
    for number in range(10 * rate_hz):
        clock.sleep_until(start_s + number / rate_hz)
        assert saver.add_frame(FrameRow(number / rate_hz, True), crop)
        added_s.append(clock.now())
        if (oldest := saver.saved_frames) <= number:
            lag_s = max(lag_s, clock.now() - added_s[oldest])
    saver.close(Ending.FINISHED)
    report("Longest wait to be saved, at 100 frames/s", f"{lag_s:.2f} s", "≤ 1 s", lag_s <= 1)


def storing_rate(folder):
    clock = SystemClock()
    for width_px, height_px, frames, target_hz in (330, 230, 15_000, 1500), (900, 650, 4000, 500):
        path, crop = folder / "rate.h5", noisy(height_px, width_px)
        start_s = clock.now()
        saver = Saver(path, METADATA | {"rate_hz": target_hz}, clock)
        for number in range(frames):
            while not saver.add_frame(FrameRow(number / target_hz, True), crop.copy()) and not saver.error:
                clock.sleep(0.002)
        saver.close(Ending.FINISHED)
        rate_hz = frames / (clock.now() - start_s)
        path.unlink()
        what = f"Storing {width_px}×{height_px} crops, syncs and closing included"
        report(what, f"{rate_hz:.0f} frames/s", f"≥ {target_hz}", rate_hz >= target_hz)


def opening(folder):
    crop, times_s = noisy(60, 80), {600: [], 172_800: []}
    for frames in times_s:
        clock = VirtualClock()
        saver = Saver(folder / f"{frames}.h5", METADATA, clock)
        for number in range(frames):
            assert saver.add_frame(FrameRow(number / 2, True), crop, None if number % 120 else crop)
            if number % 100 == 0:
                clock.sleep(50)
        saver.close(Ending.FINISHED)
    rng = random.Random(0)
    for _ in range(100):
        for frames, taken_s in times_s.items():
            number, start_s = rng.randrange(frames), time.perf_counter()
            with open_recording(folder / f"{frames}.h5") as recording:
                row, image = recording.row(number), recording.crop(number)
            taken_s.append(time.perf_counter() - start_s)
            assert row.time_s == number / 2
            assert np.array_equal(image, crop)
    short_s, long_s = map(statistics.median, times_s.values())
    measured = f"{long_s / short_s:.2f}× ({long_s * 1e3:.1f} ms against {short_s * 1e3:.1f} ms)"
    report("Opening 172,800 frames and reading one, against 600", measured, "≤ 2×", long_s <= 2 * short_s)


def main():
    checks = kills, crash_at_each_write, power_cuts, power_cuts_with_no_sync, failures
    for benchmark in *checks, saved_lag, storing_rate, opening:
        # Not the system's temporary folder, which may be in memory, where a sync costs nothing.
        with tempfile.TemporaryDirectory(prefix=".durability-", dir=".") as folder:
            benchmark(Path(folder))


if __name__ == "__main__":
    main()
