"""What a model is, besides its weights. Each stores its own, so that a preset can change."""

from typing import Annotated, Any, Literal

from pydantic import Field

from drivers.settings import Settings
from tracker.analysis.embedding.inputs.steps import LONGEST_STEP_S, SHORTEST_STEP_S

POSE_SIZE = 64
BEHAVIOUR_SIZE = 128


class Shape(Settings):
    height_px: int = Field(ge=32, le=128, multiple_of=4)  # of the pose network's input
    width_px: int = Field(ge=16, le=128, multiple_of=4)
    channels: int = Field(ge=1, le=64)  # of ResNet-18's first stage
    head_sizes: tuple[Annotated[int, Field(ge=1, le=1024)], ...] = Field(max_length=4)  # hidden, after it
    blocks: int = Field(ge=1, le=8)  # of the transformer
    heads: Literal[1, 2, 4, 8]
    dropout: float = Field(ge=0, lt=1)

    @property
    def size_px(self) -> tuple[int, int]:
        return self.height_px, self.width_px


class Facts(Settings):
    shape: Shape
    time_step_s: float = Field(ge=SHORTEST_STEP_S, le=LONGEST_STEP_S)
    training: dict[str, Any] = Field(default_factory=dict)  # for people to read; nothing depends on it
