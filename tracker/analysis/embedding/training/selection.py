"""Chooses the time step, the frames to learn from, and the animals to validate on."""

import numpy as np

from tracker.analysis.embedding.inputs.steps import LONGEST_STEP_S, NEAR, WINDOW, Rows, Steps, period_s
from tracker.analysis.embedding.inputs.survey import Survey, animals_of
from tracker.analysis.track import Flags

DEFAULT_STEP_S = 0.5  # of the default recording rate
STRETCH = 5 * WINDOW  # steps that are taken or left together, where there are too many
ANIMALS_PER_HELD_OUT = 10
FEWEST_ANIMALS_TO_SPLIT = 5


def usual_step_s(surveys: list[Survey]) -> float:
    """The default, unless a quarter of the recordings are too slow for it."""
    slow_s = float(np.quantile([period_s(survey.time_s) for survey in surveys], 0.75, method="higher"))
    if slow_s <= (1 + NEAR) * DEFAULT_STEP_S:
        return DEFAULT_STEP_S
    return min(float(f"{slow_s:.3g}"), LONGEST_STEP_S)


def chosen_steps(surveys: list[Survey], step_s: float, most: int, seed: int) -> list[Steps]:
    """All of them or, past the limit, stretches drawn from all the recordings alike."""
    every = [survey.steps(step_s) for survey in surveys]
    if sum(len(steps.run) for steps in every) <= most:
        return every
    counts = [-(-len(steps.run) // STRETCH) for steps in every]
    is_kept = np.random.default_rng(seed).permutation(sum(counts)) < most // STRETCH
    parts = zip(every, np.split(is_kept, np.cumsum(counts)[:-1]), strict=True)
    return [steps.only(kept.repeat(STRETCH)[: len(steps.run)]) for steps, kept in parts]


def held_out(surveys: list[Survey], usable: Rows, seed: int) -> tuple[list[tuple[str, str]], Flags]:
    """Some of the animals in the usable recordings, and which of all the recordings are theirs."""
    animals = animals_of(surveys)
    choices = list(dict.fromkeys(animals[number] for number in usable))
    count = -(-len(choices) // ANIMALS_PER_HELD_OUT) if len(choices) >= FEWEST_ANIMALS_TO_SPLIT else 0
    chosen = {choices[place] for place in np.random.default_rng(seed).permutation(len(choices))[:count]}
    return sorted(chosen), np.array([animal in chosen for animal in animals])
