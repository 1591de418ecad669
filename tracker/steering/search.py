"""Where to look for a lost worm."""

import cmath
import math
from collections.abc import Iterator

from drivers.geometry import Rectangle, Vector

TEST_STEP = 0.2  # of the spacing


def search_stops(
    centre_um: Vector, radius_um: float, spacing_um: float, within_um: Rectangle
) -> Iterator[Vector]:
    """Spiral outward, then back in, and so on, since a crawling worm can slip between two turns.

    Two short steps come first. Their frames overlap, which shows whether the calibration still holds.
    """
    centre_um = within_um.nearest(centre_um)
    furthest_um = max(abs(Vector(x, y) - centre_um) for x in within_um.x for y in within_um.y)
    if (radius_um := min(radius_um, furthest_um)) < spacing_um:
        return
    yield from (centre_um, centre_um + Vector(TEST_STEP * spacing_um, 0), centre_um)
    last_angle = math.tau * radius_um / spacing_um
    angle, direction, side = 0.0, 1, 1
    while True:
        angle += direction * min(math.tau / (angle + math.pi / 2), math.pi / 2)  # about one spacing further
        if not 0 < angle < last_angle:
            angle, direction, side = min(max(angle, 0), last_angle), -direction, side if angle > 0 else -side
        offset_um = side * cmath.rect(spacing_um * angle / math.tau, angle)
        yield centre_um + Vector(offset_um.real, offset_um.imag)
