"""What can be set about the simulated world: the [simulator] table of a rig file."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from drivers.errors import InputError
from drivers.settings import Settings
from hardware_sim.animal.strains import STRAINS, Factors, of_age, of_animal, strain_named
from hardware_sim.faults import Fault

OLDEST_DAYS = 60


def _read_fault(fault: object) -> object:
    try:
        return Fault.parse(fault) if isinstance(fault, str) else fault
    except InputError as error:
        raise ValueError(str(error)) from None


def _listed(faults: object) -> object:
    return [faults] if isinstance(faults, str) else faults


def _read_strain(name: object) -> str:
    if strain := strain_named(str(name)):
        return strain
    raise ValueError(f"the simulator knows {', '.join(STRAINS)}")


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
    nose_swing: float = Field(default=1, ge=0, le=3)

    def scaled(self, factors: Factors) -> WormTraits:
        """A slow worm also pauses more, and escapes less quickly."""
        return self.model_copy(
            update={
                "length_um": self.length_um * factors.length,
                "width_um": self.width_um * factors.width,
                "speed_um_per_s": self.speed_um_per_s * factors.speed,
                "bend_rad": min(self.bend_rad * factors.bend, 1.5),
                "reversals_per_min": self.reversals_per_min * factors.reversals,
                "pauses_per_min": self.pauses_per_min / factors.speed**0.5,
                "escape_speed_um_per_s": self.escape_speed_um_per_s * min(factors.speed, 1),
                "nose_swing": self.nose_swing * factors.nose_swing,
            }
        )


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
    strain: Annotated[str, BeforeValidator(_read_strain)] | None = None
    age_days: float = Field(default=1, ge=0, le=OLDEST_DAYS)  # of adulthood
    replay: Path | None = None  # postures to go through, in place of the worm's own behaviour
    replay_rate_hz: float = Field(default=30, ge=0.1, le=1000)
    faults: Annotated[
        tuple[Annotated[Fault, BeforeValidator(_read_fault)], ...], BeforeValidator(_listed)
    ] = ()

    def animal(self) -> WormTraits:
        """The traits of this seed's animal, at its age."""
        genes = of_animal(self.strain, self.seed) if self.strain else Factors()
        return self.worm.scaled(genes.times(of_age(self.age_days)))
