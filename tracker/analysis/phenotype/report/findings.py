"""What stands out in the results, for the summary and the sections alike."""

import numpy as np

from tracker.analysis.phenotype.results import Clusters, Effects, Floats, Ints, Partition


def mistaken_for(confusion: Floats) -> tuple[Ints, Floats]:
    """For each strain, the wrong name that it gets most often, and how often."""
    wrong = np.nan_to_num(confusion) * ~np.eye(len(confusion), dtype=bool)
    return wrong.argmax(axis=1), wrong.max(axis=1)


def differences(effects: Effects, strain: int) -> Ints:
    """The features that count as different from the control, largest effect first."""
    found = np.flatnonzero(effects.q[strain] <= effects.false_discovery_rate)
    return found.take(np.argsort(-np.abs(effects.hedges_g[strain, found]), kind="stable"))


def compared_strains(effects: Effects) -> list[int]:
    return [int(strain) for strain in np.flatnonzero(np.isfinite(effects.q).any(axis=1))]


def telling_features(effects: Effects, strains: list[int], most: int) -> list[int]:
    """Each strain's largest difference, then each one's second, and so on."""
    ranked = [differences(effects, strain)[:most].tolist() for strain in strains]
    by_turns = [features[place] for place in range(most) for features in ranked if place < len(features)]
    return list(dict.fromkeys(by_turns))[:most]


def chosen_partitions(clusters: Clusters) -> list[tuple[Partition, list[str]]]:
    """Each with the rules that chose it. Where there are no clusters, the runner-up is noise."""
    choices = {
        "the gap statistic": clusters.k_gap,
        "the jump method": clusters.k_jump,
        "the jump method's runner-up": clusters.k_jump_runner_up if clusters.k_jump > 1 else None,
    }
    by_k = {partition.k: partition for partition in clusters.partitions}
    return [
        (by_k[k], [rule for rule, chosen in choices.items() if chosen == k])
        for k in dict.fromkeys(choices.values())
        if k is not None and k > 1
    ]
