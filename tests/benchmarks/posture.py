"""Posture's speed against a plain implementation, and its midlines and heads against known ones."""

import tempfile
import time
import tracemalloc
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

import tracker
from hardware_sim.settings import WormTraits
from tests.benchmarks.report import report
from tests.shared import DATA, SHARED, shared_tool
from tests.simulation import simulate, simulated_rig
from tests.tracker.analysis.posture import specimens
from tracker.analysis.features.worms import features_of
from tracker.analysis.posture.curves import lengths
from tracker.analysis.posture.mask import body_mask
from tracker.analysis.posture.measuring import measure
from tracker.analysis.posture.reading import postures_of, track_of

SEEDS = 101, 102, 103
REPEATS, BASELINE_EVERY = 5, 10


def cpu_s(work):
    start_s = time.process_time()
    work()
    return time.process_time() - start_s


def simulated(folder, seed, duration_s=300, **traits):
    """The file, its track and the true midlines."""
    path = folder / f"{seed}.h5"
    run = simulate(path, simulated_rig(fps=2, seed=seed, worm=WormTraits(**traits)), duration_s)
    with tracker.open_recording(path) as recording:
        return path, track_of(recording), np.array([truth.midline_um for truth in run.saved_truths])


def speed_ratio(path):
    """The two take turns, and the baseline gets every tenth crop."""
    posture = shared_tool("baselines").posture
    with tracker.open_recording(path) as recording:
        crops = list(recording.crops(range(0, len(recording), BASELINE_EVERY)))

    def baseline():
        for crop in crops:
            posture(crop)

    features_of(path)
    turns = [(cpu_s(baseline), cpu_s(partial(features_of, path))) for _ in range(REPEATS)]
    return np.median([BASELINE_EVERY * theirs_s / ours_s for theirs_s, ours_s in turns])


def on_the_simulator(folder):
    usual = [simulated(folder, seed) for seed in SEEDS]
    coilers = [simulated(folder, seed + 100, coils_per_min=6) for seed in SEEDS[:2]]
    if SHARED.is_dir():
        for what, worms in (("wild type", usual), ("coilers", coilers)):
            ratios = [speed_ratio(path) for path, _, _ in worms]
            each = ", ".join(f"{ratio:.1f}×" for ratio in ratios)
            report(f"features_of against baselines.posture, {what}", each, "≥ 13×", min(ratios) >= 13)

    tracks = [(track, truths) for _, track, truths in usual + coilers]
    errors = np.concatenate([specimens.errors(t.midline_um, truths)[t.is_touching] for t, truths in tracks])
    median, worst = np.nanquantile(errors, (0.5, 0.95))
    measured = (
        f"{median:.2%} (95th percentile {worst:.1%}); {np.isfinite(errors).sum()} of {len(errors)} have one"
    )
    report("midline on simulated coils", measured, "median ≤ 2% of the length", median <= 0.02)

    wrong = np.concatenate([specimens.is_backwards(t.midline_um, truths) for t, truths in tracks])
    known = np.concatenate([track.head_is_known for track, _ in tracks])
    for what, frames in (("wild type", slice(600 * len(usual))), ("with the coilers", slice(None))):
        right = (known & ~wrong)[frames]
        misses = f"{(known & wrong)[frames].sum()} wrong, {(~known[frames]).sum()} marked as doubtful"
        measured = f"{right.mean():.2%} of {len(right)} frames; {misses}"
        report(f"head right at 2 Hz, {what}", measured, "≥ 99.5%", right.mean() >= 0.995)


def on_a_long_recording(folder):
    """Ten times the frames, of the same worm."""

    def cost(frames):
        path = folder / f"long-{frames}.h5"
        simulate(path, simulated_rig(fps=2, seed=SEEDS[0]), frames / 2)
        with tracker.open_recording(path) as recording:
            time_s = cpu_s(partial(track_of, recording))
            tracemalloc.start()
            track_of(recording)
            peak_bytes = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
        return time_s, peak_bytes

    (short_s, short_bytes), (long_s, long_bytes) = cost(600), cost(6000)
    measured = f"{long_s / short_s:.1f}× the time; {(long_bytes - short_bytes) / 5400e3:.1f} kB more a frame"
    report("track_of on ten times the frames", measured, "≤ 12× the time", long_s <= 12 * short_s)


def on_wormpose():
    crops, references = specimens.wormpose(range(1000))
    postures = measure(specimens.film_of(crops, 15))
    lines = postures.midline_px
    both = postures.has_midline & np.isfinite(references[:, 0])
    aside_px = np.median(
        [specimens.distances_to(*pair) for pair in zip(lines[both], references[both], strict=True)]
    )
    measured = f"{aside_px:.2f} px over {both.sum()} frames"
    report("from WormPose's points to our midline", measured, "median ≤ 1 px", aside_px <= 1)
    by_number_px = np.median(np.abs(lines - references)[both])
    longer = np.median(lengths(lines[both]) / lengths(references[both])) - 1
    measured = f"{by_number_px:.2f} px; ours reach the tips and are {longer:.1%} longer"
    report("between points of the same number", measured, "median ≤ 1 px", by_number_px <= 1)

    overlaps = np.zeros(len(crops))
    for row in np.flatnonzero(postures.has_midline):
        body = specimens.redrawn(lines[row], postures.width_px[row], crops[row].shape)
        overlaps[row] = specimens.overlap(body, body_mask(crops[row]))
    right = (overlaps >= 0.8).mean()
    report("frames whose redrawn body has IoU ≥ 0.8", f"{right:.1%}", "≥ 95%", right >= 0.95)
    wrong, jumps = specimens.is_backwards(lines, references).sum(), flips(postures)
    measured = (
        f"{wrong} against the references, {jumps} between frames; known in {postures.head_is_known.sum()}"
    )
    report("head flips on that set", measured, "none", wrong + jumps == 0)


def flips(postures):
    """Between neighbouring frames."""
    lines = postures.midline_px - postures.midline_px.mean(axis=1, keepdims=True)
    return int(specimens.is_backwards(lines[1:], lines[:-1]).sum())


def recorded(folder, video, **options):
    """Its postures, and which frames show the whole worm alone."""
    path = folder / f"{video.parent.name}.h5"
    tracker.record(video=video, out=path, **options)
    with tracker.open_recording(path) as recording:
        spoiled = recording.column("touches_edge") | recording.column("touches_other")
        return postures_of(recording), recording.column("found") & ~spoiled


def on_real_footage(folder):
    for video in sorted(DATA.glob("wormruler-masks/*/*.gif")):
        ours = lengths(recorded(folder, video, fps=15)[0].midline_px)
        theirs = np.genfromtxt(next(video.parent.glob("*.txt")))
        # The light is on from 5 s to 15 s, and the worm takes 2 s to respond.
        our_change, change = (np.nanmedian(px[105:225]) / np.nanmedian(px[:75]) - 1 for px in (ours, theirs))
        measured = (
            f"{our_change:+.1%} against {change:+.1%}; lengths {np.nanmedian(ours / theirs):.3f} of theirs"
        )
        report(f"length change, {video.parent.name}", measured, "within 3%", abs(our_change - change) <= 0.03)
    for video in (DATA / "wormspy-tracking/clip.avi", DATA / "wenlab-darkfield/clip.mp4"):
        postures, is_whole = recorded(folder, video)
        lines = f"midlines in {postures.has_midline.sum()} of the {is_whole.sum()} frames with a whole worm"
        heads = f"head known in {postures.head_is_known.sum()}; {flips(postures)} flips"
        print(f"       {video.parent.name}: {lines}; {heads}")


def main():
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as name, threadpool_limits(1):
        on_the_simulator(Path(name))
        on_a_long_recording(Path(name))
        if SHARED.is_dir():
            on_wormpose()
            on_real_footage(Path(name))


if __name__ == "__main__":
    main()
