"""A model's file. Reading and checking it needs no PyTorch."""

from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from drivers.errors import InputError
from tracker.analysis.embedding.networks.facts import Facts
from tracker.analysis.embedding.networks.tensor_files import Tensors, read_tensors, write_tensors

KIND = "embedding model"
ADVICE = "Name a whole model from `wormtrack embed train`."


class StoredModel(NamedTuple):
    path: Path
    facts: Facts
    weights: Tensors


def write_model(path: Path, facts: Facts, weights: Tensors) -> None:
    write_tensors(path, KIND, weights, facts.model_dump())


def read_model(path: Path) -> StoredModel:
    weights, facts = read_tensors(path, KIND, ADVICE)
    try:
        return StoredModel(path, Facts.model_validate(facts), weights)
    except ValidationError as error:
        raise other_networks(path) from error


def other_networks(path: Path) -> InputError:
    return InputError(f"{path} does not hold the networks that wormtrack trains. {ADVICE}")
