"""Results with every part filled in, made without the analysis so that the report can be tested alone."""

import numpy as np

from tracker.analysis.features.table import FEATURES
from tracker.analysis.phenotype import results as r


def made_up(strains, each=6, features=tuple(FEATURES)[:12]):
    """The first strain is the control. One recording in three of the last is mistaken for it."""
    rng = np.random.default_rng(0)
    count, width, last = len(strains), len(features), len(strains) - 1
    strain_of_row = np.repeat(np.arange(count), each)
    centres = 2 * rng.normal(size=(count, width))
    values = centres[strain_of_row] + rng.normal(size=(count * each, width))
    confusion = np.eye(count)
    confusion[last, [0, last]] = 1 / 3, 2 / 3
    predicted = np.where((strain_of_row == last) & (np.arange(count * each) % 3 == 0), 0, strain_of_row)
    accuracy = r.Accuracy(0.9, (0.7, 0.97), 0.9, confusion, predicted)
    counts, ks = np.arange(1, width + 1), np.arange(1, 4)
    sizes = np.vstack([np.full(width, np.nan), centres[1:] - centres[0]])
    q = np.where(np.isnan(sizes), np.nan, np.where(np.abs(sizes) > 1.5, 0.001, 0.5))
    partitions = tuple(
        r.Partition(k, strain_of_row % k, centres[:k, :3], each * np.eye(k, dtype=int)[np.arange(count) % k])
        for k in ks.tolist()
    )
    matches = tuple(r.Match(strain, 1 / 2 ** (rank + 1), 1.2, 0.3) for rank, strain in enumerate(strains[:3]))
    return r.Results(
        source="features.csv",
        label="strain",
        seed=0,
        row_names=tuple(f"worm-{row}.h5" for row in range(count * each)),
        strains=tuple(strains),
        strain_of_row=strain_of_row,
        animal_of_row=np.arange(count * each),
        features=tuple(features),
        values=values,
        left_out={"plate": "a name or an id"},
        notes=("A note.",),
        components=r.Components(0.5**counts, values[:, :3], np.eye(3, width)),
        scalings=r.Scalings(
            counts, {"min-max": 0.6 / counts, "z-score": 0.5 / counts, "sigmoid": 0.4 / counts}
        ),
        prototypes=r.Prototypes(
            centres,
            centres[:, :3],
            np.linalg.norm(centres[:, None, :12] - centres[:, :12], axis=2),
            each * np.eye(count, dtype=int),
        ),
        selection=r.Selection(
            *(counts[::-1] - 1, np.array([[0, 1]]), counts[None] - 1, counts),
            *(0.5 / counts, 0.01 / counts, 0.2 / counts, 3, confusion, confusion),
        ),
        validation=r.Validation(accuracy, accuracy, "a classifier", 1 / count, 5, 2, "animal"),
        clusters=r.Clusters(ks, 100, 9 / ks, np.log(ks), 0.1 / ks, ks / 3, 2, 3, 2, partitions),
        effects=r.Effects(strains[0], centres, sizes, sizes - 1, sizes + 1, q, q, 0.05),
        resemblances=(
            r.Resemblance("worm-0.h5", 0, None, matches, strains[1]),
            r.Resemblance("worm-1.h5", 1, None, matches, None),
        ),
    )
