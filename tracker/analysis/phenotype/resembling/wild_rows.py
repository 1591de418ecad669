"""Known rows with wild values, as from failed tracking. Beside a few, no new animal would seem odd."""

from collections import Counter

import numpy as np
import pandas as pd

from tracker.analysis.phenotype.resembling.reference import Reference, has_enough_animals
from tracker.analysis.phenotype.results import Floats, Ints
from tracker.analysis.tables.table import Texts
from tracker.analysis.tables.words import listed

FAR = 8  # times the distance from their strain's median that three quarters of the values are within
SHARE, FEWEST = 0.02, 2  # of the features; a wild row is far out in more, beyond twice its strain's usual
FEWEST_ROWS = 3  # of a strain, to tell which of them is the wild one


def without_wild_rows(reference: Reference) -> tuple[Reference, list[str]]:
    """With a note, if there were any. They stay if too few animals would be left."""
    labels = np.array(reference.labels)
    wild = _wild_rows(reference.values, labels)
    kept = np.setdiff1d(np.arange(len(labels)), wild)
    strains = np.unique(labels[kept], return_inverse=True)[1]
    animals, groups = reference.animals[kept], reference.groups[kept]
    if not len(wild) or not has_enough_animals(strains, animals, groups):
        return reference, []
    values, names = reference.values[kept], tuple(labels[kept].tolist())
    counts = listed([f"{count} of {strain}" for strain, count in Counter(labels[wild].tolist()).items()])
    note = f"Known rows with wild values, as from failed tracking, were left out of the comparison: {counts}."
    return Reference(reference.features, values, names, animals, groups), [note]


def _wild_rows(values: Floats, labels: Texts) -> Ints:
    frame = pd.DataFrame(values / 4)  # so that no sum overflows
    frame = frame[frame.groupby(labels).transform("size") >= FEWEST_ROWS]
    strains = labels[frame.index]
    distances = (frame - frame.groupby(strains).transform("median")).abs()
    usual = distances.quantile(0.75)
    far = (distances / FAR > usual.where(usual > 0)).sum(axis=1)
    allowed = 2 * far.groupby(strains).transform("median") + max(SHARE * values.shape[1], FEWEST)
    return np.asarray(frame.index[far > allowed])
