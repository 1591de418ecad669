"""Where to look for a lost worm."""

import cmath
import itertools
import math
from collections.abc import Iterator

from drivers.geometry import Rectangle, Vector

# As shares of the field of view's shorter side.
TEST_STEP = 0.18
STEP = 0.9
PITCH = 1.15  # a worm is long enough to show across the gap, and speed matters while it crawls away
FIRST_REACH = 6

GROWTH = 1.6  # of the reach, from one round to the next


def search_stops(
    centre_um: Vector, radius_um: float, field_um: float, within_um: Rectangle
) -> Iterator[Vector]:
    """Spiral outward, then back in between those turns, then further, since a worm can slip through.

    Two short steps come first. Their frames overlap, which shows whether the calibration still holds.
    """
    centre_um = within_um.nearest(centre_um)
    furthest_um = max(abs(Vector(x, y) - centre_um) for x in within_um.x for y in within_um.y)
    if (radius_um := min(radius_um, furthest_um)) < field_um:
        return
    yield from (centre_um, centre_um + Vector(TEST_STEP * field_um, 0), centre_um)
    reach_um = min(FIRST_REACH * field_um, radius_um)
    for side in itertools.cycle((1, 1j)):
        outward, back = _spiral(reach_um, field_um), _spiral(reach_um - PITCH * field_um / 2, field_um)
        for offset_um in itertools.chain(outward, (-offset_um for offset_um in reversed(back))):
            yield centre_um + Vector((side * offset_um).real, (side * offset_um).imag)
        reach_um = min(GROWTH * reach_um, radius_um)


def _spiral(reach_um: float, field_um: float) -> list[complex]:
    pitch_um, distance_um, offsets_um = PITCH * field_um, 0.0, list[complex]()
    while distance_um <= reach_um:
        offsets_um.append(cmath.rect(distance_um, math.tau * distance_um / pitch_um))
        turn_rad = min(STEP * field_um / (distance_um + pitch_um / 4), math.pi / 2)
        distance_um += pitch_um * turn_rad / math.tau
    return offsets_um
