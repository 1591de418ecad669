"""The eight genotypes of Geng et al. 2003, and ageing. The directions are published; the amounts are ours."""

import math
import random
from typing import NamedTuple


class Factors(NamedTuple):
    """On a wild-type young adult."""

    length: float = 1
    width: float = 1
    speed: float = 1
    bend: float = 1
    reversals: float = 1
    nose_swing: float = 1

    def times(self, other: Factors) -> Factors:
        return Factors(*(mine * theirs for mine, theirs in zip(self, other, strict=True)))


STRAINS = {
    "N2": Factors(),
    "goa-1": Factors(0.92, 0.88, 1.6, 1.35, 2.0, 0.6),
    "egl-19": Factors(1.12, 1.0, 0.5, 0.7, 0.6),
    "nic-1": Factors(0.72, 1.15, 0.2, 0.9, 0.5),
    "unc-29": Factors(0.97, 1.0, 0.45, 1.2, 0.8),
    "unc-38": Factors(0.95, 1.0, 0.5, 1.2, 0.9),
    "unc-2": Factors(1.03, 0.92, 0.3, 1.25, 0.4),
    "unc-36": Factors(1.02, 0.88, 0.25, 1.25, 0.4, 0.7),
}
# Log-normal. With what any worm draws from its seed, animals differ by 6% in length and 50% in speed.
SPREAD = Factors(length=0.045, width=0.05, speed=0.43, bend=0.07, reversals=0.3, nose_swing=0.2)


def strain_named(name: str) -> str | None:
    """The genotype that a name such as 'UNC-2(mu74)' stands for."""
    gene = name.partition("(")[0].strip().lower()
    return next((strain for strain in STRAINS if strain.lower() == gene), None)


def of_animal(strain: str, seed: int) -> Factors:
    draw = random.Random(f"{strain} {seed}")
    return STRAINS[strain].times(Factors(*(draw.lognormvariate(0, spread) for spread in SPREAD)))


def of_age(days: float) -> Factors:
    """An adult grows for its first days, and in its second week slows and stiffens. Day 1 changes nothing."""
    grown = 1 - math.exp(-(days - 1) / 3)
    vigour = 1 / (1 + (max(days - 1, 0) / 9) ** 3)
    return Factors(
        length=1 + 0.15 * grown,
        width=1 + 0.3 * grown,
        speed=vigour,
        bend=0.5 + 0.5 * vigour,
        reversals=0.3 + 0.7 * vigour,
        nose_swing=0.4 + 0.6 * vigour,
    )
