"""Computes the built-in eigenworms. `python -m tests.eigenworm_basis` writes them into the package.

Only measured skeletons are used. The larger motif-5strains set is stored as amplitudes of another basis,
so its principal components could only give that basis back.
"""

import json

import h5py
import numpy as np
from scipy.interpolate import CubicSpline
from scipy.io import loadmat

from tests.shared import DATA
from tracker.analysis.features.kinematics.eigenworms import BUILT_IN, MODES
from tracker.analysis.features.kinematics.shape import tangent_angles_rad
from tracker.analysis.track import POINTS

CREDIT = """\
Eigenworms: 48 tangent angles from the head (rows) by 6 modes (columns). Format 1.
The principal components of {count} real skeletons of three worms, each worm weighted equally:
github.com/aexbrown/modes2movement (MIT; Eric Keaveny and Andre Brown),
github.com/openworm/movement_cloud (MIT; OpenWorm Foundation; recorded in the Schafer lab),
github.com/iteal/wormpose_data (BSD-3-Clause; Okinawa Institute of Science and Technology)."""


def wt2_features():
    return loadmat(DATA / "wt2-features" / "short_worm_features.mat", simplify_cells=True)


def real_skeletons():
    """For each worm, its skeletons from the head."""
    wt2 = wt2_features()["worm"]["posture"]["skeleton"]
    [owmd] = json.loads((DATA / "owmd-wcon" / "example.wcon").read_bytes())["data"]
    with h5py.File(DATA / "wormpose-sample" / "features.h5") as file:
        wormpose = file["skeletons"][:] @ [1, 1j]
    for worm in (
        (wt2["x"] + 1j * wt2["y"]).T,
        [np.array(x, float) + 1j * np.array(y, float) for x, y in zip(owmd["x"], owmd["y"], strict=True)],
        wormpose,
    ):
        yield np.array([_evenly(points) for points in worm if len(points) > 1 and np.isfinite(points).all()])


def _evenly(points):
    along = np.append(0, np.abs(np.diff(points)).cumsum())
    return CubicSpline(along, points)(np.linspace(0, along[-1], POINTS))


def computed_eigenworms():
    """No mean posture is taken off, which is the same as adding each skeleton's mirror image."""
    worms = [tangent_angles_rad(skeletons) for skeletons in real_skeletons()]
    moments = sum(angles.T @ angles / (angles**2).sum() for angles in worms)
    modes = np.linalg.eigh(moments).eigenvectors[:, ::-1][:, :MODES]
    return modes * np.sign(modes[0]), sum(map(len, worms))


if __name__ == "__main__":
    modes, count = computed_eigenworms()
    np.savetxt(BUILT_IN, modes, "%.6f", ",", header=CREDIT.format(count=count), encoding="utf-8")
