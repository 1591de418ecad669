"""Reading WCON, and the exports: their truth, and their cost at the usual size and ten times it."""

import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np

import tracker
from tests.benchmarks.cost import cost_of_command
from tests.benchmarks.report import report
from tests.shared import SHARED
from tests.simulation import simulate, simulated_rig
from tests.tracker.analysis.formats.as_tierpsy import speeds_um_per_s
from tests.tracker.analysis.formats.spec_files import REAL, spec_files, verdict
from tracker.analysis.features.worms import features_of
from tracker.analysis.formats.exporting import FORMATS
from tracker.analysis.formats.wcon.reader import read_wcon

USUAL_S = 300
GROWTH = 12  # ten times the job, with room for the noise of timing


def main():
    if SHARED.is_dir():
        _spec()
    with tempfile.TemporaryDirectory() as name:
        usual, long = Path(name) / "usual.h5", Path(name) / "long.h5"
        run = simulate(usual, simulated_rig(fps=2, seed=1), USUAL_S)
        _truth(usual, run)
        tracker.record(sim=True, fast=True, seed=1, fps=2, duration=10 * USUAL_S, out=long)
        for to in FORMATS:
            _cost(to, usual, long)


def _spec():
    counts = Counter(map(verdict, spec_files()))
    (real,) = read_wcon(REAL)
    counts["read" if (len(real.time_s), real.head_is_known.sum()) == (820, 482) else "wrong"] += 1
    measured = f"{counts['read']} read right, {counts['refused']} refused for a real defect"
    report(f"{counts.total()} WCON files", measured, "every one", not counts["wrong"])


def _truth(path, run):
    tracker.export(path, masked := path.with_name("truth.hdf5"), to="tierpsy")
    true_steps_um = abs(np.diff(run["true_x_um"] + 1j * run["true_y_um"]))
    error = np.nanmean(speeds_um_per_s(masked)) / np.mean(true_steps_um / np.diff(run["time_s"])) - 1
    report(
        "Mean speed from the masked video, against the truth", f"{error:+.2%}", "within 3%", abs(error) < 0.03
    )
    tracker.export(path, wcon := path.with_name("truth.wcon"), to="wcon")
    direct, back = (np.array(list(features_of(source).values())) for source in (path, wcon))
    same = np.isclose(back, direct, rtol=0.01, atol=0, equal_nan=True)
    report(
        "Features of the WCON within 1% of the recording's", f"{same.sum()} of {same.size}", "all", same.all()
    )


def _cost(to, usual, long):
    out = usual.with_name(f"out{FORMATS[to].suffix}")
    started_s = time.process_time()
    tracker.export(usual, out, to=to)
    api_s = time.process_time() - started_s
    costs = [_command_cost(source, to, out) for source in (usual, long)]
    (usual_s, usual_mb), (long_s, long_mb) = costs
    measured = (
        f"API {api_s:.1f} s; command {usual_s:.1f} s and {usual_mb:.0f} MB; "
        f"ten times as long, {long_s / usual_s:.1f}× the time and {long_mb / usual_mb:.2f}× the memory"
    )
    is_met = long_s <= GROWTH * usual_s and long_mb <= 2 * usual_mb
    report(f"Export of 600 frames to {to}", measured, f"≤ {GROWTH}× and ≤ 2×", is_met)


def _command_cost(source, to, out):
    for earlier in out.parent.glob("out*"):
        earlier.unlink()
    return cost_of_command("export", source, "--to", to, "--out", out)


if __name__ == "__main__":
    main()
