"""Features against Worm Tracker 2 and the simulator's truth, and how time and memory grow."""

import os
import subprocess
import tempfile
import time
import tracemalloc
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from tests.benchmarks.report import report, report_figure
from tests.commands import COMMAND
from tests.motif import animals
from tests.shared import DATA, SHARED
from tests.simulation import simulate, simulated_rig
from tests.tracker.analysis.features.scoring import score_reversals, wt2_track
from tests.tracker.analysis.features.tracks import crawling, rows
from tracker.analysis.features.batch import measure_all
from tracker.analysis.features.kinematics.eigenworm_file import read_eigenworms
from tracker.analysis.features.kinematics.eigenworms import built_in_eigenworms
from tracker.analysis.features.series import series_of
from tracker.analysis.features.table import FEATURES, measure_track
from tracker.analysis.features.worms import features_of, load_track

STRAINS = "N2", "goa-1", "egl-19", "nic-1", "unc-29", "unc-38", "unc-2", "unc-36"
FIRST_SEED = 7000  # the rules were set on seeds under 100
ROUNDS = 3
PUBLISHED = {
    "OpenWorm": DATA / "eigenworm-bases" / "openworm" / "master_eigen_worms_N2.mat",
    "WormPose": DATA / "eigenworm-bases" / "wormpose" / "EigenWorms.csv",
}


def compare(what, ours, theirs):
    difference = np.nanmean(ours) / np.nanmean(theirs) - 1
    report(f"{what} against Worm Tracker 2", f"{difference:+.1%}", "within 3%", abs(difference) <= 0.03)


def against_worm_tracker_2():
    track, theirs = wt2_track()
    features, their_length_um = measure_track(track), theirs["morphology"]["length"]
    compare("length", features["length_um_mean"], their_length_um)
    # That program counts the steps of a chain of pixels, which zigzags along any slanting line.
    segments_um = np.diff(track.midline_um)
    short_um, long_um = np.sort(np.abs([segments_um.real, segments_um.imag]), axis=0)
    compare(
        "length as a chain of pixels", (long_um + (np.sqrt(2) - 1) * short_um).sum(axis=1), their_length_um
    )
    their_speed = theirs["locomotion"]["velocity"]["midbody"]["speed"]
    compare("signed speed", features["signed_speed_um_per_s_mean"], their_speed)
    at_2_hz = [measure_track(rows(track, slice(first, None, 15))) for first in range(15)]
    compare("signed speed at 2 Hz", [one["signed_speed_um_per_s_mean"] for one in at_2_hz], their_speed)
    ours = series_of(track, read_eigenworms(PUBLISHED["OpenWorm"])).eigenworms_rad
    error_rad = np.nanmax(np.abs(ours.T - theirs["posture"]["eigenProjection"]))
    error = error_rad / np.nanstd(ours, axis=0).min()
    report("eigenworm amplitudes, in its basis", f"at most {error:.1%} apart", "within 3%", error <= 0.03)


def basis():
    ours = built_in_eigenworms()
    for name, path in PUBLISHED.items():
        shared = ((read_eigenworms(path)[:, :4].T @ ours[:, :4]) ** 2).sum() / 4
        report_figure(f"first four eigenworms, overlap with {name}'s", f"{shared:.1%}")
    angles_rad = np.concatenate([animal.angles_rad[~animal.is_filled][::15] for animal in animals()])
    held = ((angles_rad @ ours) ** 2).sum() / (angles_rad**2).sum()
    report_figure("posture variance of 24 other worms held by six modes", f"{held:.1%}")


def reversals(folder):
    for name, strains in (("wild type", ["N2"] * 8), ("seven mutants", STRAINS[1:] * 2)):
        counts = Counter()
        for seed, strain in enumerate(strains, FIRST_SEED):
            path = folder / f"{strain}-{seed}.h5"
            run = simulate(path, simulated_rig(fps=2, seed=seed, strain=strain), 300)
            behaviour = [truth.behaviour for truth in run.saved_truths]
            counts += score_reversals(series_of(load_track(path)), run["time_s"], behaviour)
        for what, kind in (("precision", "found"), ("recall", "true")):
            share = counts[f"{kind} matched"] / counts[kind]
            report(f"reversals, {name}: {what}", f"{share:.1%} of {counts[kind]}", "≥ 95%", share >= 0.95)


def redundancy(folder):
    measure_all(folder, folder / "cohort.csv", jobs=1)
    table = pd.read_csv(folder / "cohort.csv")[list(FEATURES)]
    constant = int((table.nunique() < 2).sum())
    report(f"constant features among {len(table)} simulated worms", constant, "0", not constant)
    closest = np.nanmax(np.abs(np.triu(table.corr(min_periods=8), 1)))
    report("greatest correlation of two features", f"{closest:.6f}", "under 1", closest < 1 - 1e-9)


def rates():
    """True midlines of the same lives, so that only the rate differs."""
    lives = [
        crawling(np.arange(9000) / 30, seed, coils_per_min=1)[0]
        for seed in range(FIRST_SEED, FIRST_SEED + 16)
    ]

    def table(rate_hz):
        return pd.DataFrame(measure_track(rows(life, slice(None, None, 30 // rate_hz))) for life in lives)

    usual = table(2)
    for rate_hz in (1, 3, 5, 30):
        shift = (table(rate_hz).mean() / usual.mean() - 1).abs().dropna()
        measured = (
            f"{(shift <= 0.05).sum()} of {len(shift)} within 5%; {shift.idxmax()} {shift.max():.0%} off"
        )
        report_figure(f"mean features of 16 worms at {rate_hz} Hz against 2 Hz", measured)


def cpu_s(job):
    """Of child processes too."""
    before = sum(os.times()[2:4]) + time.process_time()
    job()
    return sum(os.times()[2:4]) + time.process_time() - before


def peak_mb(job):
    tracemalloc.start()
    job()
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak_bytes / 1e6


def command(path):
    with tempfile.TemporaryDirectory() as folder:
        arguments = "features", path, "--out", Path(folder) / "features.csv"
        subprocess.run([*COMMAND, *arguments], check=True, capture_output=True)


def growth(folder):
    paths = folder / "usual.h5", folder / "long.h5"
    for path, duration_s in zip(paths, (300, 3000), strict=True):
        simulate(path, simulated_rig(fps=2, seed=FIRST_SEED), duration_s)
    tracks = [load_track(path) for path in paths]
    for name, job, inputs in (
        ("feature arithmetic", measure_track, tracks),
        ("features_of", features_of, paths),
        ("wormtrack features", command, paths),
    ):
        jobs = [partial(job, one) for one in inputs]
        usual_s, long_s = np.median([[cpu_s(one) for one in jobs] for _ in range(ROUNDS)], axis=0)
        measured = f"{long_s / usual_s:.1f}× ({usual_s:.3f} s, {long_s:.3f} s)"
        report(f"{name}: time at ten times the length", measured, "≤ 10×", long_s <= 10 * usual_s)
        if job is not command:
            usual_mb, long_mb = map(peak_mb, jobs)
            measured = f"{long_mb / usual_mb:.1f}× ({usual_mb:.0f} MB, {long_mb:.0f} MB)"
            report(f"{name}: memory at ten times the length", measured, "≤ 10×", long_mb <= 10 * usual_mb)


def main():
    if SHARED.is_dir():
        against_worm_tracker_2()
        basis()
    rates()
    with tempfile.TemporaryDirectory() as folder:
        reversals(Path(folder))
        redundancy(Path(folder))
        growth(Path(folder))


if __name__ == "__main__":
    main()
