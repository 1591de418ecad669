"""A simulated day, and ten real minutes at 100 frames/s. Needs Linux and 10 GB of disk."""

import resource
import statistics
import sys
import tempfile
import time
import zlib
from pathlib import Path

import numpy as np

import tracker
from tests.benchmarks.report import report

HOUR_FRAMES = 7200
EARLY_FRAMES = 100  # the last snapshots come only after the file is closed, and closing is timed apart


def resident_mb():
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 1e6


def open_and_read_s(path):
    start_s = time.perf_counter()
    with tracker.open_recording(path) as recording:
        recording.crop(len(recording) // 2)
    return time.perf_counter() - start_s


def day(folder):
    """Processor time, over that of a fixed task done now and then, since a shared machine's speed varies."""
    marks, fixed_s = [], 0
    image = np.random.default_rng(0).integers(0, 255, (240, 320), np.uint8)

    def on_frame(snapshot):
        nonlocal fixed_s
        if snapshot.frame % 50 == 0:
            start_s = time.thread_time()
            zlib.compress(image, 1)
            sorted(map(str, range(5000)))
            fixed_s += time.thread_time() - start_s
        if snapshot.frame == 0 or (snapshot.frame + EARLY_FRAMES) % HOUR_FRAMES == 0:
            marks.append((time.process_time() - fixed_s, fixed_s, resident_mb()))

    options = {"sim": True, "fast": True, "fps": 2, "seed": 1001}
    summary = tracker.record(duration=86_400, out=folder / "day.h5", on_frame=on_frame, **options)
    closing_s = time.process_time() - fixed_s - marks[-1][0]
    print(f"Closing the day's file, with its last {EARLY_FRAMES} frames: {closing_s:.1f} s")
    measured = f"{summary.frames} frames, {summary.found} with the worm, {len(summary.faults)} faults"
    report("A simulated day", measured, "172800 frames", summary.frames == 172_800 and not summary.faults)
    times_s, fixed_times_s, memories_mb = zip(*marks, strict=True)
    growth = max(memories_mb[1:]) / memories_mb[1] - 1
    report(
        "Memory over the first hour's", f"{growth:+.1%} of {memories_mb[1]:.0f} MB", "≤ 10%", growth <= 0.1
    )
    hours = np.diff(times_s) / np.diff(fixed_times_s)
    last, slowest = hours[-1] / hours[0] - 1, max(hours) / hours[0] - 1
    measured = f"last hour {last:+.1%}, slowest {slowest:+.1%}"
    report("Time per frame over the first hour's", measured, "≤ 10%", slowest <= 0.1)
    short = tracker.record(out=folder / "short.h5", **options)
    pairs_s = [(open_and_read_s(summary.path), open_and_read_s(short.path)) for _ in range(50)]
    long_s, short_s = map(statistics.median, zip(*pairs_s, strict=True))
    report(
        "Opening it and reading a frame, against five minutes",
        f"{long_s / short_s:.2f}×",
        "≤ 2×",
        long_s <= 2 * short_s,
    )


def real_time(folder):
    lags = []

    def on_frame(snapshot):
        nonlocal start_s
        start_s = min(start_s, time.perf_counter() - snapshot.row.time_s)
        if snapshot.row.time_s < 599:  # the last snapshots are handed over only after the file is closed
            lags.append(time.perf_counter() - start_s - snapshot.saved_frames / 100)

    start_s = float("inf")
    summary = tracker.record(
        sim=True, seed=1001, rate=100, duration=600, out=folder / "fast.h5", on_frame=on_frame
    )
    measured = f"{summary.frames} frames, {summary.dropped} dropped, {len(summary.faults)} faults"
    report(
        "Ten real minutes at 100 frames/s",
        measured,
        "none dropped",
        summary.frames == 60_000 and not summary.dropped,
    )
    report("Longest that saved trailed live", f"{max(lags):.2f} s", "≤ 1 s", max(lags) <= 1)


def main(*names):
    for part in (day, real_time):
        if part.__name__ in names or not names:
            with tempfile.TemporaryDirectory() as folder:
                part(Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
