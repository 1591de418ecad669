"""What a user asks of a training, checked."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from drivers.errors import InputError
from tracker.analysis.embedding.inputs.steps import LONGEST_STEP_S, SHORTEST_STEP_S
from tracker.analysis.embedding.training.presets import PRESETS, SMALL, Preset
from tracker.recording.files import check_folder


@dataclass(frozen=True)
class Options:
    out: Path
    preset: str | None
    epochs: int | None
    time_step_s: float | None
    seed: int

    def __post_init__(self) -> None:
        if self.preset and self.preset not in PRESETS:
            raise InputError(f"There is no preset {self.preset!r}. Choose {' or '.join(PRESETS)}.")
        if self.epochs is not None and self.epochs < 1:
            raise InputError(f"--epochs must be 1 or more, not {self.epochs}.")
        if self.time_step_s is not None and not SHORTEST_STEP_S <= self.time_step_s <= LONGEST_STEP_S:
            raise InputError(
                f"--time-step must be from {SHORTEST_STEP_S} to {LONGEST_STEP_S} s, not {self.time_step_s}."
            )
        if not 0 <= self.seed < 2**63:
            raise InputError(f"--seed must be from 0 to {2**63 - 1}, not {self.seed}.")
        if os.path.lexists(self.out):
            raise InputError(f"{self.out} already exists, and is never overwritten. Choose another --out.")
        check_folder(self.out)

    def plan(self) -> Preset:
        preset = PRESETS[self.preset] if self.preset else SMALL
        if self.epochs is None:
            return preset
        pose, behaviour = (
            replace(part, epochs=self.epochs, most_steps=None) for part in (preset.pose, preset.behaviour)
        )
        return replace(preset, pose=pose, behaviour=behaviour)
