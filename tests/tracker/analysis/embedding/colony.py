"""The benchmark's recordings: simulated strains, replayed real postures and real footage."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.interpolate import PchipInterpolator

import tracker
from hardware_sim.animal.strains import STRAINS
from tests import motif
from tests.shared import DATA
from tests.simulation import Run, simulated_rig, watch_truth
from tracker.capture.recorder import Recorder
from tracker.capture.session import Session
from tracker.devices import rig_devices
from tracker.settings.plan import Experiment, Plan

BLOCK = 9  # frames of the real postures, 0.3 s
STRETCH, JOIN = 67, 8  # blocks: 20 s of real postures, then 2.4 s that are not recorded
STRETCHES = 10  # in a recording
FOOTAGE = {
    "wormpose-sample": {"video": DATA / "wormpose-sample", "fps": 15},
    "wormspy": {"video": DATA / "wormspy-tracking" / "clip.avi"},
    "darkfield": {"video": DATA / "wenlab-darkfield" / "clip.mp4"},
}


class Member(NamedTuple):
    path: Path
    kind: str  # simulated, replayed or footage
    strain: str
    worm_id: str
    is_held_out: bool

    def true_midlines(self):
        return np.load(self.path.with_suffix(".npy"))


def colony(folder):
    """Recordings that are already in the folder are used again."""
    members = []
    for number, strain in enumerate([*STRAINS] * 8):
        member = Member(folder / f"simulated-{number}.h5", "simulated", strain, f"s{number}", number >= 48)
        members.append(_recorded(member, 300, seed=number, strain=strain))
    for number, animal in enumerate(motif.animals()):
        for part, angles_rad in enumerate(_replays(animal, np.random.default_rng(number))):
            path = folder / f"replayed-{number}-{part}.h5"
            member = Member(path, "replayed", animal.strain, animal.worm_id, int(animal.worm_id) >= 2)
            np.save(folder / "postures.npy", angles_rad)
            stretch_s, join_s = (blocks * BLOCK / motif.RATE_HZ for blocks in (STRETCH, JOIN))
            starts_s = np.arange(1, STRETCHES) * (stretch_s + join_s) - join_s
            joins = [f"camera-frozen@{start_s}+{join_s}" for start_s in starts_s]
            world = {"seed": 100 + 3 * number + part, "replay": folder / "postures.npy", "faults": joins}
            members.append(_recorded(member, len(angles_rad) / motif.RATE_HZ, **world))
    for name, source in FOOTAGE.items():
        members.append(Member(folder / f"{name}.h5", "footage", "", name, True))
        if not members[-1].path.exists():
            tracker.record(**source, worm=name, out=members[-1].path)
    return members


def _replays(animal, rng):
    """Up to three series of postures, in which the authors' filled gaps cannot show.

    Every animal keeps one measured frame, drawn by chance, in each block, and the rest are interpolated.
    Every series has as many stretches, of one length. Size and plate do not depend on the strain.
    """
    blocks = len(animal.is_filled) // BLOCK
    chances = rng.uniform(1, 2, blocks * BLOCK) * ~animal.is_filled[: blocks * BLOCK]
    kept = np.arange(blocks) * BLOCK + chances.reshape(blocks, BLOCK).argmax(axis=1)
    starts, start = [], 0
    while start + STRETCH <= blocks:
        is_whole = not animal.is_filled[kept[start : start + STRETCH]].any()
        starts += [start] * is_whole
        start += STRETCH if is_whole else 1
    for part in range(min(len(starts) // STRETCHES, 3)):
        chosen = starts[part * STRETCHES : (part + 1) * STRETCHES]
        frames = np.array([kept[start : start + STRETCH] for start in chosen])
        shifts = (np.arange(STRETCHES) * (STRETCH + JOIN) - chosen) * BLOCK
        due = (frames + shifts[:, None]).ravel()
        yield PchipInterpolator(due, animal.angles_rad[frames.ravel()])(np.arange(due[-1]).clip(due[0]))


def _recorded(member, duration_s, **world):
    if not member.path.with_suffix(".npy").exists():
        member.path.unlink(missing_ok=True)
        devices = rig_devices(simulated_rig(fps=2, **world), fast=True)
        truths = watch_truth(devices.camera)
        plan = Plan(
            duration_s=duration_s, experiment=Experiment(strain=member.strain, worm_id=member.worm_id)
        )
        summary = Recorder(Session(devices, tracker.WormFinder())).record(member.path, plan)
        with tracker.open_recording(member.path) as recording:
            columns = {name: recording.column(name) for name in ("true_x_um", "true_y_um")}
        saved = Run(summary, columns, (), truths, devices).saved_truths
        np.save(member.path.with_suffix(".npy"), [truth.midline_um for truth in saved])
    return member
