"""Trains a model on recordings, or carries on where an earlier call stopped."""

import json
from dataclasses import asdict, dataclass, replace
from functools import partial
from importlib.metadata import version
from pathlib import Path

import numpy as np
import torch

from drivers.errors import InputError
from tracker.analysis.embedding import stages
from tracker.analysis.embedding.model import Facts, Model, best_device, explaining_gpu_faults, write_model
from tracker.analysis.embedding.presets import PAPER, PRESETS, SMALL, Preset
from tracker.analysis.embedding.reading import OnProgress
from tracker.analysis.embedding.steps import (
    DEFAULT_STEP_S,
    LONGEST_STEP_S,
    NEAR,
    SHORTEST_STEP_S,
    WINDOW,
    Rows,
    period_s,
    sequences,
)
from tracker.analysis.embedding.store import Store, chosen_steps, fill_store, open_store
from tracker.analysis.embedding.survey import Fates, Survey, animals_of, surveys_of
from tracker.analysis.embedding.workshop import INDEX, MODEL, check_new, workshop, workshop_of
from tracker.analysis.sources import Paths
from tracker.analysis.track import Flags

ANIMALS_PER_HELD_OUT = 10
FEWEST_ANIMALS_TO_SPLIT = 5


@dataclass(frozen=True)
class Training:
    out: Path
    preset: str
    time_step_s: float
    recordings: int
    frames: int  # that the pose network learned from
    sequences: int  # likewise; they overlap
    held_out: list[tuple[str, str]]  # the strain and id of each animal that was kept for validation
    error_ratio: float | None  # on those, at the masked steps, to that of repeating the last visible step
    fates: Fates


def train_embedding(
    paths: Paths,
    out: str | Path,
    preset: str | None = None,
    epochs: int | None = None,
    *,
    time_step_s: float | None = None,
    seed: int = 0,
    jobs: int | None = None,
    on_progress: OnProgress = lambda stage, done, total: None,
) -> Training:
    """A bad file is listed in the result, and the rest are used. `on_progress` may raise, to stop."""
    out, device, fates = Path(out), best_device(), Fates()
    plan = _plan(preset or (PAPER if device.type == "cuda" else SMALL).name, epochs)
    _check(time_step_s, seed)
    check_new(out)
    surveys = surveys_of(paths, fates)
    step_s = time_step_s or _usual_step_s(surveys)
    chosen = chosen_steps(surveys, step_s, plan.most_steps_read, seed)
    if not any(len(steps.windows(overlap=True)) for steps in chosen):
        raise _no_sequence(surveys, step_s, fates)
    settings = json.dumps(
        [version("wormtrack"), repr(plan), step_s, seed, [survey.key for survey in surveys]]
    )

    model = Model(Facts(shape=plan.shape, time_step_s=step_s), seed)
    gpus = range(torch.cuda.device_count())
    with (
        explaining_gpu_faults(
            f"--preset small needs least memory; first delete {workshop_of(out)}, if any. "
        ),
        workshop(out) as folder,
        torch.random.fork_rng(gpus),
        torch.backends.cudnn.flags(True, deterministic=True),
    ):
        model.to(device)
        if not (folder / INDEX).exists():
            fill_store(folder, [survey.path for survey in surveys], chosen, plan, settings, jobs, on_progress)
        store = open_store(folder, plan.shape, settings)
        fates.failed |= {surveys[number].path: reason for number, reason in store.failed.items()}
        windows = store.steps.windows(overlap=True)
        if not len(windows):
            (folder / INDEX).unlink()
            raise _no_sequence(surveys, step_s, fates)
        owners = store.recording[store.steps.position[windows].astype(int)]
        for number in np.setdiff1d(store.recording, owners):
            fates.note_no_sequence(surveys[number], step_s)
        held_out, is_held = _split(surveys, owners, seed)
        rows, learned, tested = np.flatnonzero(~is_held[store.recording]), *_parted(windows, is_held[owners])

        stages.train_pose(model, store, rows, plan, seed, on_progress)
        pose = stages.encoded(model, store, on_progress)
        stages.train_behaviour(model, store, pose, learned, plan, seed, on_progress)
        counts = len(np.unique(store.recording)), len(rows), len(learned)
        training = Training(
            out, plan.name, step_s, *counts, held_out, _ratio(model, store, pose, tested), fates
        )
        told = {name: value for name, value in asdict(training).items() if name not in ("out", "fates")}
        told |= {"epochs": epochs, "seed": seed, "software_version": version("wormtrack")}
        model.facts = model.facts.model_copy(update={"training": told})
        write_model(model, folder / MODEL)
    return training


def _plan(name: str, epochs: int | None) -> Preset:
    if name not in PRESETS:
        raise InputError(f"There is no preset {name!r}. Choose {' or '.join(PRESETS)}.")
    preset = PRESETS[name]
    if epochs is None:
        return preset
    if epochs < 1:
        raise InputError(f"--epochs must be 1 or more, not {epochs}.")
    pose, behaviour = (
        replace(part, epochs=epochs, most_steps=None) for part in (preset.pose, preset.behaviour)
    )
    return replace(preset, pose=pose, behaviour=behaviour)


def _check(time_step_s: float | None, seed: int) -> None:
    if time_step_s is not None and not SHORTEST_STEP_S <= time_step_s <= LONGEST_STEP_S:
        raise InputError(
            f"--time-step must be from {SHORTEST_STEP_S} to {LONGEST_STEP_S} s, not {time_step_s}."
        )
    if not 0 <= seed < 2**63:
        raise InputError(f"--seed must be from 0 to {2**63 - 1}, not {seed}.")


def _usual_step_s(surveys: list[Survey]) -> float:
    """The default, unless a quarter of the recordings are too slow for it."""
    slow_s = float(np.quantile([period_s(survey.time_s) for survey in surveys], 0.75, method="higher"))
    return (
        min(float(f"{slow_s:.3g}"), LONGEST_STEP_S)
        if slow_s > (1 + NEAR) * DEFAULT_STEP_S
        else DEFAULT_STEP_S
    )


def _no_sequence(surveys: list[Survey], step_s: float, fates: Fates) -> InputError:
    for survey in surveys:
        if survey.path not in fates.failed:
            fates.note_no_sequence(survey, step_s)
    return fates.refusal(
        f"No recording gives a sequence of {WINDOW} steps to learn from. Add some, or change --time-step."
    )


def _split(surveys: list[Survey], owners: Rows, seed: int) -> tuple[list[tuple[str, str]], Flags]:
    """The animals to validate on, and which recordings are theirs."""
    animals = animals_of(surveys)
    choices = list(dict.fromkeys(animals[number] for number in np.unique(owners)))
    count = -(-len(choices) // ANIMALS_PER_HELD_OUT) if len(choices) >= FEWEST_ANIMALS_TO_SPLIT else 0
    held_out = {choices[place] for place in np.random.default_rng(seed).permutation(len(choices))[:count]}
    return sorted(held_out), np.array([animal in held_out for animal in animals])


def _parted(windows: Rows, is_held: Flags) -> tuple[Rows, Rows]:
    return windows[~is_held], windows[is_held]


def _ratio(model: Model, store: Store, pose: np.ndarray, windows: Rows) -> float | None:
    if not len(windows):
        return None
    sequences_of = partial(sequences, pose, store.angle_rad, store.steps)
    ours, repeating = stages.masked_errors(model.behaviour, sequences_of, windows).sum(dim=1).tolist()
    return float(ours / repeating) if repeating else None
