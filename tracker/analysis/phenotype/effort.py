"""How much work the analysis does. A table of the paper's size meets none of the bounds."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Effort:
    # The paper's.
    starts: int = 10_000  # of k-means, for each k, on the data and on each of the gap's reference sets
    trials: int = 50  # of the cross-validation behind each 1-NN error

    repeats: int = 5  # of the recommended classifier's cross-validation; fewer above 400 rows

    # Bounds. The results' notes name each one that was met.
    most_clustered_rows: int = 1_000
    most_tested_rows: int = 1_000  # for an error curve; ten times as many for a confusion table
    most_pair_rows: int = 300  # of each strain
    most_pair_features: int = 600
    most_pairs: int = 500
    most_pair_work: float = 2e9  # pairs × rows in a pair × features²


USUAL = Effort()
