"""Records a cohort of the eight simulated strains, and goes through to the phenotype report.

    python docs/examples/cohort.py FOLDER [WORMS [SECONDS]]

The defaults are the paper's size, 797 worms for 300 s each, which takes 20 GB. Run it again to carry on after
an interruption. This tests the code, and does not reproduce the biology.
"""

import sys
from pathlib import Path

from joblib import Parallel, delayed

import tracker
from tracker.analysis import measure_all
from tracker.analysis.phenotype.api import phenotype

PAPER = {
    "N2": 100,
    "goa-1": 100,
    "egl-19": 100,
    "nic-1": 100,
    "unc-29": 98,
    "unc-38": 100,
    "unc-2": 99,
    "unc-36": 100,
}


def record(folder, strain, number, duration_s):
    out = folder / f"{strain}_{number}.h5"
    if out.exists():
        with tracker.open_recording(out) as recording:
            if recording.ending == "finished":
                return
        out.unlink()  # it was cut short
    seed = 1000 * list(PAPER).index(strain) + number
    tracker.record(
        sim=True, fast=True, fps=2, seed=seed, strain=strain, worm=str(number), duration=duration_s, out=out
    )


def main(folder, worms=797, duration_s=300):
    recordings = folder / "recordings"
    recordings.mkdir(parents=True, exist_ok=True)
    animals = [(strain, number) for number in range(100) for strain in PAPER if number < PAPER[strain]]
    Parallel(n_jobs=-1, verbose=1)(
        delayed(record)(recordings, *animal, duration_s) for animal in animals[:worms]
    )
    measure_all(recordings, folder / "features.csv")
    phenotype(folder / "features.csv", folder / "phenotype")
    print(f"Open {folder / 'phenotype' / 'report.html'}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
