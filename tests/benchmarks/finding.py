"""How often the finder's crop is right, how near its centroid is to the truth, and how fast it is."""

import math
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

from drivers.geometry import Vector
from tests.benchmarks.report import report
from tests.shared import SHARED, shared_tool
from tests.simulation import simulate, simulated_rig
from tests.tracker.finding import troubles
from tests.tracker.finding.drawing import Simulated, centroid
from tests.tracker.finding.footage import CLIPS, draw_scene, read_clip, share_right
from tracker.finding.finder import WormFinder

SEEDS = range(10)
TROUBLE_SEEDS = range(200, 220)
OTHER_ANIMALS = {
    "just like it": (1, 1),
    "15% longer": (1.15, 1),
    "20% paler": (1, 0.8),
    "half as long": (0.5, 1),
}
SPEED_CASES = (((480, 640), 340, 10), ((1200, 1920), 500, 40), ((2048, 3088), 900, 120))
PUBLISHED_SPEED = 15
ROUNDS = 9


def frames_right():
    for name in CLIPS:
        share = share_right(*read_clip(name))
        report(f"frames right, {name}", f"{share:.2%}", "≥ 99%", share >= 0.99)
    for name in shared_tool("hard_scenes").SCENES:
        share = np.mean([share_right(*draw_scene(name, seed)) for seed in SEEDS])
        report(f"frames right, {name}, {len(SEEDS)} seeds", f"{share:.2%}", "≥ 99%", share >= 0.99)


def centroid_and_crop():
    errors_px, crop_shares = [], []
    for seed in SEEDS:
        finder = WormFinder()
        for frame, truth in Simulated(seed).followed(300, period_s=1):
            found = finder.find(frame)
            errors_px.append(abs(Vector(*found.centroid_px) - truth.centroid_px) if found else math.inf)
            crop_shares.append(frame[found.box.slices].size / frame.size if found else 0)
    rms_px, share = np.sqrt(np.mean(np.square(errors_px))), np.mean(crop_shares)
    measured = f"{rms_px:.2f} px RMS, median {np.median(errors_px):.2f}"
    report("centroid of the simulated worm", measured, "≤ 0.5 px RMS", rms_px <= 0.5)
    report("crop's share of the simulated frame", f"{share:.1%}", "≤ one third", share <= 1 / 3)


def crops_in_trouble():
    for scene in (troubles.relief, troubles.pale_head, troubles.cut_in_two):
        wholes = []
        for seed in TROUBLE_SEEDS:
            finder = WormFinder()
            wholes += [troubles.is_whole(finder.find(frame), cover) for frame, cover in scene(seed)]
        report(f"frames right, {scene.__name__}", f"{np.mean(wholes):.1%}", "≥ 99%", np.mean(wholes) >= 0.99)


def meetings():
    for name, (size, darkness) in OTHER_ANIMALS.items():
        kept, flags = 0, []
        for seed in TROUBLE_SEEDS:
            finder = WormFinder()
            for frame, own, other in troubles.meeting(seed, size, darkness):
                found = finder.find(frame)
                if (own * other).max() > 0.5:
                    flags.append(bool(found and found.touches_other))
            kept += bool(found and math.dist(found.centroid_px, centroid(own)) < 5)
        measured = f"kept in {kept} of {len(TROUBLE_SEEDS)}; touching frames marked: {np.mean(flags):.0%}"
        report(f"the animal, crossed by one {name}", measured, "always kept", kept == len(TROUBLE_SEEDS))


def seconds_per_frame(find, frames):
    start_s = time.process_time()
    for frame in frames:
        find(frame)
    return (time.process_time() - start_s) / len(frames)


def compare_speed(name, method, frames, target):
    there_and_back = (frames + frames[::-1]) * 2  # the worm never jumps, and never stands still
    find, baseline = WormFinder(method).find, shared_tool("baselines").find
    assert all(find(frame) for frame in there_and_back)
    # In turns, so that other work on the computer slows both alike.
    rounds = [
        (seconds_per_frame(find, there_and_back), seconds_per_frame(baseline, frames[::6]))
        for _ in range(ROUNDS)
    ]
    own_s, baseline_s = np.min(rounds, axis=0)
    ratio = baseline_s / own_s
    measured = f"{ratio:.1f}× ({own_s * 1e3:.3f} ms against {baseline_s * 1e3:.1f} ms)"
    report(f"{method} finder {name}", measured, f"≥ {target}×", ratio >= target)


def steered_frames(seed):
    """The camera's frames in the third second of a recording on the default simulator."""
    images = []

    def keep_images(devices):
        grab = devices.camera.grab

        def kept_grab(timeout_s):
            if frame := grab(timeout_s):
                images.append(frame.image.copy())
            return frame

        devices.camera.grab = kept_grab

    with tempfile.TemporaryDirectory() as folder:
        simulate(Path(folder) / "a.h5", simulated_rig(seed=seed), 3, prepare=keep_images)
    return images[-30:]


def speed():
    scenes = shared_tool("hard_scenes")
    for shape, worm_px, auto_target in SPEED_CASES:
        frames = [frame for frame, _ in scenes.frames(scenes.Scene(shape, worm_px, vignette=0.05), seed=0)]
        for method, target in (("auto", auto_target), ("published", PUBLISHED_SPEED)):
            compare_speed(f"at {shape[1]}×{shape[0]}", method, frames, target)
    for seed in SEEDS[:3]:
        compare_speed(
            f"on the simulator at 640×480, seed {seed}", "auto", steered_frames(seed), SPEED_CASES[0][2]
        )


def main():
    cv2.setNumThreads(1)
    centroid_and_crop()
    crops_in_trouble()
    meetings()
    if SHARED.is_dir():
        frames_right()
        speed()
    else:
        print("../shared is absent, so the finder's footage and baseline are not measured.")


if __name__ == "__main__":
    main()
