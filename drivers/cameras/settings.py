"""The [camera] table of a rig file."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from drivers.settings import Settings


class CameraSettings(Settings):
    driver: Literal["pylon", "gentl", "micromanager", "sim"]
    # Needed only where several cameras are connected. People type it without quotes.
    serial_number: str | None = Field(default=None, coerce_numbers_to_str=True)
    transport: str | None = None  # pylon: look on this transport layer only, such as "BaslerUsb"
    cti: Path | None = None  # gentl: the maker's GenTL producer
    config: Path | None = None  # micromanager: its configuration file
    exposure_ms: float = Field(default=5, gt=0, le=10_000)
    gain: float | None = None
    frame_rate_hz: float = Field(default=30, ge=0.1, le=5000)
    bit_depth: Literal[8, 10, 12, 14, 16] = 8
    binning: int = Field(default=1, ge=1, le=16)
    roi_px: tuple[NonNegativeInt, NonNegativeInt, PositiveInt, PositiveInt] | None = None  # x, y, w, h

    @model_validator(mode="after")
    def _configuration_is_named(self) -> Self:
        if self.driver == "micromanager" and self.config is None:
            raise ValueError("the micromanager driver needs config")
        return self
