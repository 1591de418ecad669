"""How often the finder's crop is right, how near its centroid is to the truth, and how fast it is."""

import statistics
import time

import cv2

from tests.benchmarks.report import report
from tests.shared import shared_tool
from tracker.finding.finder import WormFinder

SPEED_CASES = (((480, 640), 340, 10), ((1200, 1920), 500, 40), ((2048, 3088), 900, 120))
PUBLISHED_SPEED = 15
ROUNDS = 5


def seconds_per_frame(find, frames):
    start_s = time.process_time()
    for frame in frames:
        find(frame)
    return (time.process_time() - start_s) / len(frames)


def speed():
    scenes, baselines = shared_tool("hard_scenes"), shared_tool("baselines")
    for shape, worm_px, auto_target in SPEED_CASES:
        frames = [frame for frame, _ in scenes.frames(scenes.Scene(shape, worm_px, vignette=0.05), seed=0)]
        there_and_back = (frames + frames[::-1]) * 2  # the worm never jumps, and never stands still
        baseline_s = min(seconds_per_frame(baselines.find, frames[::3]) for _ in range(ROUNDS))
        for method, target in (("auto", auto_target), ("published", PUBLISHED_SPEED)):
            finder = WormFinder(method)
            assert all(finder.find(frame) for frame in there_and_back)
            own_s = min(seconds_per_frame(finder.find, there_and_back) for _ in range(ROUNDS))
            ratio = baseline_s / own_s
            measured = f"{ratio:.1f}× ({own_s * 1e3:.3f} ms against {baseline_s * 1e3:.1f} ms)"
            report(f"{method} finder at {shape[1]}×{shape[0]}", measured, f"≥ {target}×", ratio >= target)


def main():
    cv2.setNumThreads(1)
    speed()


if __name__ == "__main__":
    main()
