"""Trains a model on recordings, or carries on where an earlier call stopped."""

from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import numpy as np

from drivers.errors import InputError
from tracker.analysis.embedding.inputs.fates import Fates
from tracker.analysis.embedding.inputs.steps import WINDOW
from tracker.analysis.embedding.inputs.survey import Survey
from tracker.analysis.embedding.inputs.workers import Workers
from tracker.analysis.embedding.networks.device import best_device, computing_on
from tracker.analysis.embedding.networks.facts import Facts
from tracker.analysis.embedding.networks.model import Model, as_arrays
from tracker.analysis.embedding.networks.model_file import write_model
from tracker.analysis.embedding.training import selection
from tracker.analysis.embedding.training.options import Options
from tracker.analysis.embedding.training.stages import Stages
from tracker.analysis.embedding.training.store import fill_store, open_store
from tracker.analysis.embedding.training.workshop import INDEX, MODEL, workshop, workshop_of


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


def train(surveys: list[Survey], options: Options, workers: Workers, fates: Fates) -> Training:
    device, plan, seed = best_device(), options.plan(), options.seed
    step_s = options.time_step_s or selection.usual_step_s(surveys)
    chosen = selection.chosen_steps(surveys, step_s, plan.most_steps_read, seed)
    if not any(len(steps.windows(overlap=True)) for steps in chosen):
        raise _no_sequence(surveys, step_s, fates)
    settings = [repr(plan), step_s, seed, [survey.key for survey in surveys]]

    advice = f"--preset small needs least memory; first delete {workshop_of(options.out)}, if any. "
    with computing_on(device, advice), workshop(options.out) as folder:
        model = Model(plan.shape, seed).to(device)
        if not (folder / INDEX).exists():
            fill_store(folder, plan.shape, settings, surveys, chosen, workers)
        store = open_store(folder, plan.shape, settings)
        fates.failed |= {surveys[number].path: reason for number, reason in store.failed.items()}
        windows = store.steps.windows(overlap=True)
        if not len(windows):
            (folder / INDEX).unlink()
            raise _no_sequence(surveys, step_s, fates)
        owners = store.recording[store.steps.position[windows].astype(int)]
        for number in np.setdiff1d(store.recording, owners):
            fates.without_behaviour[surveys[number].path] = surveys[number].why_no_sequence(step_s)
        held_out, is_held = selection.held_out(surveys, np.unique(owners), seed)
        rows, learned = np.flatnonzero(~is_held[store.recording]), windows[~is_held[owners]]

        stages = Stages(model, store, plan, seed, workers.on_progress)
        stages.learn_poses(rows)
        poses = stages.encode()
        stages.learn_behaviour(poses, learned)
        error_ratio = stages.error_ratio(poses, windows[is_held[owners]])

        counts = len(np.unique(store.recording)), len(rows), len(learned)
        training = Training(options.out, plan.name, step_s, *counts, held_out, error_ratio, fates)
        told = {name: value for name, value in vars(training).items() if name not in ("out", "fates")}
        told |= {"epochs": options.epochs, "seed": seed, "software_version": version("wormtrack")}
        facts = Facts(shape=plan.shape, time_step_s=step_s, training=told)
        write_model(folder / MODEL, facts, as_arrays(model.state_dict()))
    return training


def _no_sequence(surveys: list[Survey], step_s: float, fates: Fates) -> InputError:
    for survey in surveys:
        if survey.path not in fates.failed:
            fates.without_behaviour[survey.path] = survey.why_no_sequence(step_s)
    return fates.refusal(
        f"No recording gives a sequence of {WINDOW} steps to learn from. Add some, or change --time-step."
    )
