"""What to record, and the details of the experiment."""

import re
import secrets
from datetime import datetime
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from drivers.settings import Settings

DEFAULT_RATE_HZ = 2
DEFAULT_DURATION_S = 300

Label = Annotated[str, Field(max_length=200)]


def new_worm_id() -> str:
    """Sorts by time, and differs even between two rigs that start in the same second."""
    return f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"


class Experiment(Settings):
    """An animal is its strain and worm id."""

    strain: Label = ""
    worm_id: Label = Field(default_factory=new_worm_id)
    age: Label = ""
    food: Label = ""
    ventral_side: Annotated[
        Literal["clockwise", "anticlockwise", "unknown"], BeforeValidator(lambda side: str(side).lower())
    ] = "unknown"
    operator: Label = ""
    notes: str = Field(default="", max_length=10_000)

    def file_name(self) -> str:
        """Safe on every system whatever was typed, and unique."""
        unique = "" if "worm_id" not in self.model_fields_set else new_worm_id()
        words = (
            re.sub(r"[^\w-]+", "-", text)[:24].strip("-") for text in (self.strain, self.worm_id, unique)
        )
        return "_".join(word for word in words if word) + ".h5"


class Plan(Settings):
    rate_hz: float | None = Field(default=DEFAULT_RATE_HZ, ge=0.001, le=5000)  # None: every frame
    duration_s: float | None = Field(default=DEFAULT_DURATION_S, gt=0, le=30 * 86_400)  # None: to the end
    experiment: Experiment = Field(default_factory=Experiment)
