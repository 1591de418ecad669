"""Everything that the analysis yields. A part is None where the table does not allow it; `notes` say why.

Rows are the table's, in its order. Strains index `Results.strains`, and features `Results.features`.
Errors, accuracies and shares run from 0 to 1.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Ints = NDArray[np.intp]

NO_STRAIN = -1


class MethodNote(str):
    """A note on how a method was bounded or adapted. The report keeps these out of its summary."""


@dataclass(frozen=True)
class Components:
    """Principal components of the sigmoid-scaled features."""

    variance_share: Floats  # for each component, largest first
    scores: Floats  # rows × 3; zeros where there are fewer components
    loadings: Floats  # 3 × features


@dataclass(frozen=True)
class Scalings:
    """Cross-validated 1-NN error on the leading principal components, for each way of scaling."""

    component_counts: Ints
    errors: dict[str, Floats]  # "min-max", "z-score" and "sigmoid": one error for each count


@dataclass(frozen=True)
class Prototypes:
    """Each strain's mean in the sigmoid-scaled features."""

    centres: Floats  # strains × features
    scores: Floats  # strains × 3, as `Components.scores`
    distances: Floats  # strains × strains
    nearest: Ints  # strains × strains: how many rows of a strain lie nearest to each prototype


@dataclass(frozen=True)
class Selection:
    """The paper's feature selection. It sees every row, so its errors flatter."""

    ranking: Ints  # every feature, best first
    pairs: Ints  # pairs × 2: the pairs of strains that were ranked
    pair_rankings: Ints  # pairs × features, best first
    feature_counts: Ints  # rising, from 1 to all
    errors: Floats  # 1-NN error among all strains, on that many of the best features
    error_sds: Floats  # between trials
    pair_errors: Floats  # 1-NN error between two strains at a time, averaged over `pairs`
    kept: int  # the count at the first significant dip: the subset is ranking[:kept]
    confusion_all: Floats  # true × predicted strain: shares of each true strain; NaN if it was not tested
    confusion_kept: Floats


@dataclass(frozen=True)
class Accuracy:
    """From nested cross-validation: no step has seen the animal that it is tested on."""

    accuracy: float  # the share of rows named rightly
    interval: tuple[float, float]  # 95%, from the number of animals, or of each strain's groups
    balanced: float  # the mean of the strains' own accuracies
    confusion: Floats  # as in `Selection`
    predicted: Ints  # for each row, the strain most often given to it; NO_STRAIN if it was not tested


@dataclass(frozen=True)
class Validation:
    published: Accuracy  # the paper's 1-NN on its selected features
    recommended: Accuracy
    classifier: str  # the recommended one, in words
    chance: float  # the accuracy of always naming the commonest strain
    folds: int
    repeats: int  # of the recommended classifier's cross-validation
    kept_together: str  # what never spans two folds: "animal", "day", or the name of a column


@dataclass(frozen=True)
class Partition:
    """The best k-means clustering for one k. Clusters count from 0, largest first."""

    k: int
    cluster_of_row: Ints
    scores: Floats  # k × 3: the centres, as `Components.scores`
    by_strain: Ints | None  # strains × k: counts of rows


@dataclass(frozen=True)
class Clusters:
    ks: Ints  # 1, 2, ...: the arrays below and `partitions` have an entry for each
    starts: int  # for each k
    within: Floats  # sum of squared distances to the centres
    gap: Floats
    gap_error: Floats  # s(k)
    jump: Floats  # as a share of the largest
    k_gap: int
    k_jump: int
    k_jump_runner_up: int | None
    partitions: tuple[Partition, ...]
    jump_power: float = -7  # nearer to 0 for a table with few rows or features
    # The counts before they are checked against clouds that have the table's correlations.
    k_gap_published: int | None = None
    k_jump_published: int | None = None
    is_gap_against_clouds: bool = False  # `gap` and `gap_error` are, where that check lowered the count


@dataclass(frozen=True)
class Effects:
    """Each strain against the control, with one value for each animal.

    Arrays are strains × features, and NaN for the control and where there are too few animals.
    """

    control: str
    means: Floats  # in the feature's own unit; the control has them too
    hedges_g: Floats  # the difference from the control, in standard deviations
    g_low: Floats  # its 95% interval
    g_high: Floats
    p: Floats
    q: Floats  # p, adjusted for false discoveries over all strains and features
    false_discovery_rate: float  # a difference counts where q is at most this


@dataclass(frozen=True)
class Match:
    """How one animal compares with one known strain."""

    strain: str
    probability: float  # that it is this strain, if it is any of the known ones
    distance: float  # from the strain's centre; 1 is usual for a known animal
    typicality: float  # the share of known animals that lie at least as far from their own strain


@dataclass(frozen=True)
class Resemblance:
    """Which known strains one row or recording resembles."""

    name: str  # its file, else its worm id, else its row number
    row: int
    strain: str | None  # what it is labelled as
    matches: tuple[Match, ...]  # best first; at most 10
    verdict: str | None  # a known strain, or None for "none of these"


@dataclass(frozen=True)
class Results:
    source: str  # the table's file name
    label: str  # the name of the column of strains
    seed: int
    row_names: tuple[str, ...]  # file, else worm id, else row number
    strains: tuple[str, ...]  # empty without labels
    strain_of_row: Ints  # NO_STRAIN for a row with no label
    animal_of_row: Ints  # equal for rows of one animal
    features: tuple[str, ...]  # those analysed
    values: Floats  # rows × features as given, NaN where missing
    left_out: dict[str, str]  # feature columns not analysed, with the reason
    notes: tuple[str, ...]  # whole sentences, for the user
    components: Components | None = None
    scalings: Scalings | None = None
    prototypes: Prototypes | None = None
    selection: Selection | None = None
    validation: Validation | None = None
    clusters: Clusters | None = None
    effects: Effects | None = None
    # Of every row to a reference that was given, or else of the unlabelled rows to the labelled ones.
    resemblances: tuple[Resemblance, ...] = ()
    compared_with: str | None = None  # the file name of that reference
    may_be_the_day: bool = False  # days go with strains, in a way that the tests could not allow for
