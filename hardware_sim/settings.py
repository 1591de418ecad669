"""What can be set about the simulated world: the [simulator] table of a rig file."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from drivers.errors import InputError
from drivers.settings import Settings
from hardware_sim.faults import Fault


def _read_fault(fault: object) -> object:
    try:
        return Fault.parse(fault) if isinstance(fault, str) else fault
    except InputError as error:
        raise ValueError(str(error)) from None


class WormTraits(Settings):
    """A wild-type young adult. Each animal differs from these means, by its seed."""

    length_um: float = Field(default=1150, ge=100, le=3000)
    width_um: float = Field(default=70, ge=5, le=300)
    speed_um_per_s: float = Field(default=170, ge=0, le=2000)
    bend_rad: float = Field(default=0.8, ge=0, le=1.5)  # the body's largest angle to its direction
    reversals_per_min: float = Field(default=3, ge=0, le=60)
    pauses_per_min: float = Field(default=2, ge=0, le=60)
    coils_per_min: float = Field(default=0.3, ge=0, le=60)
    escapes_per_min: float = Field(default=0.5, ge=0, le=60)
    escape_speed_um_per_s: float = Field(default=600, ge=0, le=2000)


class SimSettings(Settings):
    seed: int = Field(default=0, ge=0, lt=2**63)
    width_px: int = Field(default=640, ge=64, le=8192)
    height_px: int = Field(default=480, ge=64, le=8192)
    px_per_mm: float = Field(default=312.5, ge=10, le=1500)
    rotation_deg: float = Field(default=4, ge=-360, le=360)
    mirrored: bool = True
    delay_ms: float = Field(default=30, ge=0, le=250)
    noise: float = Field(default=0.012, ge=0, le=0.5)  # share of full scale
    vignette: float = Field(default=0.15, ge=0, le=0.9)  # share of the light lost in the corners
    texture: float = Field(default=1, ge=0, le=5)  # how much grain, dust and eggs the agar has
    backlash_um: float = Field(default=5, ge=0, le=500)
    controller: Literal["smc1n", "zaber", "grbl"] = "smc1n"
    echo: bool = True  # smc1n
    restarts_on_connecting: bool = False  # grbl
    worm: WormTraits = WormTraits()
    faults: tuple[Annotated[Fault, BeforeValidator(_read_fault)], ...] = ()
