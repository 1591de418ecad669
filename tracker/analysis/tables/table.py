"""A table of features, a row for each recording, whoever made it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tracker.analysis.track import Reals

type Texts = NDArray[np.str_]


@dataclass(frozen=True)
class Table:
    values: Reals  # rows × features; NaN where missing, never infinite; constant columns are kept
    features: tuple[str, ...]
    labels: Texts | None  # None where no row has one; "" for a row without
    groups: Texts  # equal for the rows of one animal (or of a chosen column's value), never empty
    names: Texts  # what to call each row in a report
    details: dict[str, Texts] = field(default_factory=dict)  # the columns that are not features
    left_out: dict[str, str] = field(default_factory=dict)  # why each of those is not one
    notes: tuple[str, ...] = ()  # sentences on what else the reader left out, merged or assumed
    label_column: str = "strain"
    group_column: str | None = None  # None where a group is an animal
    source: str = ""  # the file's name
    animals: Texts | None = None  # as `groups` would be with no column chosen; None where they are `groups`
    days: Texts | None = None  # when each row was recorded, where the table says; "" for a row without

    def __len__(self) -> int:
        return len(self.values)


def table_of(
    values: ArrayLike,
    labels: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    features: Sequence[str] | None = None,
) -> Table:
    """From arrays. Without `groups`, each row is its own animal."""
    numbers = np.asarray(values, np.float64)
    names = np.array([f"row {number}" for number in range(1, len(numbers) + 1)])
    return Table(
        np.where(np.isfinite(numbers), numbers, np.nan),
        tuple(features or (f"feature_{number}" for number in range(1, numbers.shape[1] + 1))),
        None if labels is None else np.asarray(labels).astype(str),
        names if groups is None else np.asarray(groups).astype(str),
        names,
    )
