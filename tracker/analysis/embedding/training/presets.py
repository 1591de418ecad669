"""The sizes of the networks, and how they are trained."""

from dataclasses import dataclass
from typing import Literal

from tracker.analysis.embedding.networks.facts import Shape


@dataclass(frozen=True)
class Schedule:
    epochs: int
    batch: int
    learning_rate: float
    weight_decay: float = 0.01
    warm_up_steps: int = 0
    most_steps: int | None = None  # unless the user gives the epochs


@dataclass(frozen=True)
class Preset:
    name: str
    shape: Shape
    most_steps_read: int  # time steps, drawn from all the recordings
    objective: Literal["published", "brief"]
    pose: Schedule
    behaviour: Schedule


PAPER = Preset(
    "paper",
    Shape(height_px=128, width_px=128, channels=64, head_sizes=(256, 128), blocks=1, heads=2, dropout=0.1),
    most_steps_read=1_000_000,
    objective="published",
    pose=Schedule(epochs=80, batch=512, learning_rate=1e-3),
    behaviour=Schedule(epochs=250, batch=64, learning_rate=5e-4, warm_up_steps=100),
)
SMALL = Preset(
    "small",
    Shape(height_px=64, width_px=32, channels=16, head_sizes=(), blocks=2, heads=8, dropout=0),
    most_steps_read=60_000,
    objective="brief",
    pose=Schedule(
        epochs=80, batch=128, learning_rate=8e-3, weight_decay=0.15, warm_up_steps=30, most_steps=2200
    ),
    behaviour=Schedule(
        epochs=12, batch=64, learning_rate=3e-3, weight_decay=0.3, warm_up_steps=100, most_steps=5000
    ),
)
PRESETS = {preset.name: preset for preset in (SMALL, PAPER)}
