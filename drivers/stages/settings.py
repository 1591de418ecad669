"""The [stage] table of a rig file."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from drivers.geometry import Rectangle
from drivers.settings import Settings

Address = Annotated[int, Field(ge=1, le=255)]
AxisNumber = Annotated[int, Field(ge=1, le=9)]
RangeEnd = Annotated[float, Field(ge=-1e6, le=1e6)]

NEEDED_KEYS = {
    "smc1n": ("port", "um_per_step", "x_range_um", "y_range_um"),
    "zaber": ("port", "um_per_step", "x_range_um", "y_range_um"),
    "grbl": ("port", "x_range_um", "y_range_um"),
    "micromanager": ("config", "x_range_um", "y_range_um"),
}
USUAL_BAUD = {"zaber": 115_200, "grbl": 115_200}


class StageSettings(Settings):
    driver: Literal["smc1n", "zaber", "grbl", "micromanager", "sim", "none"]
    port: str = ""
    # The defaults of these three describe the simulator's stage. A real one must state its own.
    um_per_step: float = Field(default=0.2, ge=0.001, le=1000)
    x_range_um: tuple[RangeEnd, RangeEnd] = (-20_000, 20_000)
    y_range_um: tuple[RangeEnd, RangeEnd] = (-20_000, 20_000)
    baud: int = Field(
        default_factory=lambda keys: USUAL_BAUD.get(keys.get("driver", ""), 9600), ge=300, le=1_000_000
    )
    addresses: tuple[Address, Address] = (1, 2)
    axes: tuple[AxisNumber, AxisNumber] = (1, 1)  # zaber: which axis of each address
    steps_per_rev: int = Field(default=25_000, ge=200, le=100_000)
    speed_um_per_s: float = Field(default=5000, ge=10, le=1e6)
    acceleration_um_per_s2: float = Field(default=50_000, ge=100, le=1e8)
    home_direction: Literal["-", "+"] = "-"
    travel_um: float = Field(default=100_000, ge=100, le=1e6)  # smc1n: from one limit switch to the other
    reply_timeout_s: float = Field(default=0.5, ge=0.05, le=10)
    dtr: bool | None = None  # grbl: the level of the port's DTR line
    config: Path | None = None  # micromanager: its configuration file
    keeps_position: bool = False  # micromanager: the controller's coordinates outlast a power cut
    origin_file: Path | None = None  # zaber, grbl and micromanager

    @property
    def name(self) -> str:
        """For the start of a message."""
        return f"The stage on {self.port}" if self.port else "The stage"

    @property
    def range_um(self) -> Rectangle:
        return Rectangle(self.x_range_um, self.y_range_um)

    @field_validator("port")
    @classmethod
    def _tidy_port(cls, port: str) -> str:
        com_port = re.fullmatch(r"com\s*(\d+):?", port.strip(), re.IGNORECASE)
        return f"COM{com_port[1]}" if com_port else port.strip()

    @field_validator("x_range_um", "y_range_um")
    @classmethod
    def _lowest_first(cls, ends: tuple[float, float]) -> tuple[float, float]:
        if ends[0] >= ends[1]:
            raise ValueError("give the lower end first, then a higher one")
        return ends

    @model_validator(mode="after")
    def _real_stage_is_described(self) -> Self:
        if missing := [key for key in NEEDED_KEYS.get(self.driver, ()) if key not in self.model_fields_set]:
            raise ValueError(f"the {self.driver} driver needs {', '.join(missing)}")
        has_two_axes = self.axes[0] != self.axes[1] and self.driver in ("zaber", "sim")
        if self.addresses[0] == self.addresses[1] and not has_two_axes:
            raise ValueError("X and Y need different addresses or, on a two-axis Zaber, axes = [1, 2]")
        return self
