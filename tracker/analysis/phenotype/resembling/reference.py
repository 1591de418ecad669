"""Known strains, kept as their feature values in JSON. A model is fitted on them at each comparison."""

import json
from dataclasses import dataclass
from io import BufferedWriter
from pathlib import Path
from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat, ValidationError, model_validator

from drivers.errors import InputError
from tracker.analysis.phenotype.preparing.cohort import Cohort
from tracker.analysis.phenotype.preparing.folds import can_be_tested
from tracker.analysis.phenotype.results import Floats, Ints
from tracker.recording.files import new_file, open_to_read

FILE_NAME = "reference.json"
FORMAT = "wormtrack-reference"
VERSION = 1
FEWEST_ANIMALS = 4  # in strains that have more than one


@dataclass(frozen=True)
class Reference:
    features: tuple[str, ...]
    values: Floats
    labels: tuple[str, ...]  # each row's strain
    animals: Ints
    groups: Ints  # held out together when measuring how far a known animal lies from its strain
    source: str = ""  # the name of the file that it was read from

    def save(self, path: Path) -> None:
        values = np.where(np.isnan(self.values), np.array(None), self.values).tolist()
        rows = [
            {"strain": label, "animal": animal, "group": group, "values": row}
            for label, animal, group, row in zip(
                self.labels, self.animals.tolist(), self.groups.tolist(), values, strict=True
            )
        ]
        content = {"format": FORMAT, "version": VERSION, "features": self.features, "rows": rows}
        with new_file(path) as file, BufferedWriter(file) as buffered:
            buffered.write(json.dumps(content, separators=(",", ":")).encode())


def reference_of(cohort: Cohort) -> Reference | None:
    """The labelled rows, unless they are too few to show how much a strain varies."""
    rows = cohort.is_labelled
    strains, animals = cohort.strains[rows], cohort.animals[rows]
    if cohort.features:
        for groups in cohort.groups[rows], animals:
            if has_enough_animals(strains, animals, groups):
                labels = tuple(cohort.strain_names[strain] for strain in strains)
                return Reference(cohort.features, cohort.values[rows], labels, animals, groups)
    return None


def has_enough_animals(strains: Ints, animals: Ints, groups: Ints) -> bool:
    return len(strains) > 0 and len(np.unique(animals[can_be_tested(strains, groups)])) >= FEWEST_ANIMALS


def load_reference(path: str | Path) -> Reference:
    """From the file, or from the output folder that holds it."""
    path = Path(path) / FILE_NAME if Path(path).is_dir() else Path(path)
    advice = f"Give the {FILE_NAME} that `wormtrack phenotype` wrote, or its folder."
    with open_to_read(path) as file:
        try:
            content = json.load(file)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path} is not a reference of strains, or it is cut short. {advice}") from error
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError(f"{path} is not a reference of strains. {advice}")
    if content.get("version") != VERSION:
        raise InputError(
            f"{path} has version {content.get('version')}, and this wormtrack reads version {VERSION}. "
            "Update wormtrack, or make the reference again."
        )
    try:
        stored = _Stored.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        where = " ".join(map(str, (*first["loc"], first["msg"])))
        raise InputError(f"{path} is damaged ({where}). Make the reference again.") from error
    return Reference(
        tuple(stored.features),
        np.array([row.values for row in stored.rows], np.float64),
        tuple(row.strain for row in stored.rows),
        np.array([row.animal for row in stored.rows]),
        np.array([row.group for row in stored.rows]),
        "/".join(path.absolute().parts[-2:]) if path.name == FILE_NAME else path.name,
    )


class _Row(BaseModel):
    strain: Annotated[str, Field(min_length=1)]
    animal: Annotated[int, Field(ge=0, lt=2**31)]
    group: Annotated[int, Field(ge=0, lt=2**31)]
    values: list[FiniteFloat | None]


class _Stored(BaseModel):
    features: Annotated[list[str], Field(min_length=1)]
    rows: Annotated[list[_Row], Field(min_length=FEWEST_ANIMALS)]

    @model_validator(mode="after")
    def _rows_fit(self) -> Self:
        if any(len(row.values) != len(self.features) for row in self.rows):
            raise ValueError("each row must have one value for each feature")
        return self
