"""Writes the real postures of tests/motif.py as WCON files in which only posture can tell the strain."""

import json

import numpy as np

from tests.motif import RATE_HZ, animals

LENGTH_UM = 1000


def write_motif_wcon(folder, every=5):
    """One file for each animal; returns their paths.

    All get one length, and the duration of the shortest. Gap-filled frames are left out. The origin is
    null, since no position is known. Keeping `every` fifth frame (6 Hz) makes the files quick to read.
    """
    cohort = animals()
    frames = np.arange(0, min(len(animal.angles_rad) for animal in cohort), every)
    paths = []
    for animal in cohort:
        kept = frames[~animal.is_filled[frames]]
        segments_um = np.exp(1j * animal.angles_rad[kept]) * LENGTH_UM / animal.angles_rad.shape[1]
        midline_um = np.pad(segments_um.cumsum(axis=1), ((0, 0), (1, 0)))
        midline_um = (midline_um - midline_um.mean(axis=1, keepdims=True)).round(2)
        record = {
            "id": animal.worm_id,
            "head": "L",
            "t": (kept / RATE_HZ).round(4).tolist(),
            "x": midline_um.real.tolist(),
            "y": midline_um.imag.tolist(),
            **dict.fromkeys(("ox", "oy"), [None] * len(kept)),
        }
        units = {"t": "s", **dict.fromkeys(("x", "y", "ox", "oy"), "um")}
        paths.append(folder / f"{animal.strain}_{animal.worm_id}.wcon")
        content = {"units": units, "metadata": {"strain": animal.strain}, "data": [record]}
        paths[-1].write_text(json.dumps(content), "utf-8")
    return paths
