"""The number of clusters by the jump method. `within` holds the sum of squares for each k."""

from typing import NamedTuple

import numpy as np

from tracker.analysis.phenotype.clustering.clouds import Clouds, errors_to_be_sure
from tracker.analysis.phenotype.results import Floats

JUMP_POWER = -7


class Jump(NamedTuple):
    k: int
    k_published: int
    runner_up: int | None
    curve: Floats
    power: float


def count_by_jump(within: Floats, within_references: Floats, clouds: Clouds) -> Jump:
    """The largest jump. If clouds gain as much from that cluster, the largest where they clearly do not."""
    power = jump_power(within_references)
    curve = jumps(within, power)
    ks = (np.argsort(-curve, kind="stable") + 1).tolist()
    k_published = ks[0]
    if k_published > 1:
        gains, by_chance = -np.diff(np.log(within)), -np.diff(np.log(clouds.within[1:]))
        needed = by_chance.mean(axis=0) + errors_to_be_sure() * by_chance.std(axis=0, ddof=1)
        borne_out = [k for k in ks if k == 1 or gains[k - 2] > needed[k - 2]]
        ks = ks if k_published in borne_out else borne_out
    return Jump(ks[0], k_published, ks[1] if len(ks) > 1 else None, curve, power)


def jump_power(within_references: Floats) -> float:
    """The paper's, unless the table has too few rows or features for it.

    Too strong a power always picks the most clusters. This is at most half of the one that would make
    the jumps of the reference sets, which have no clusters, all alike.
    """
    fall = np.log(within_references[:, 0] / within_references[:, -1]).mean()
    return float(max(JUMP_POWER, -np.log(within_references.shape[1]) / max(fall, 1e-9) / 2))


def jumps(distortions: Floats, power: float) -> Floats:
    """Differences of the transformed distortion (Sugar & James 2003), as shares of the largest."""
    differences = np.diff((distortions / distortions.min()) ** power, prepend=0)
    return np.asarray(differences / differences.max())
