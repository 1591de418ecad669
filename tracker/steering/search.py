"""Where to look for a lost worm."""

import cmath
import math
from collections.abc import Iterator

from drivers.geometry import Rectangle, Vector


def search_stops(
    centre_um: Vector, radius_um: float, spacing_um: float, within_um: Rectangle
) -> Iterator[Vector]:
    """Spiral outward, then back in, and so on: a crawling worm can slip between two turns."""
    centre_um = within_um.nearest(centre_um)
    furthest_um = max(abs(Vector(x, y) - centre_um) for x in within_um.x for y in within_um.y)
    radius_um = min(radius_um, furthest_um)
    if radius_um < spacing_um:
        return
    last_angle = math.tau * radius_um / spacing_um
    angle, direction, turned = 0.0, 1, 1
    while True:
        distance_um = spacing_um * angle / math.tau
        offset_um = cmath.rect(distance_um, angle) * turned
        yield within_um.nearest(centre_um + Vector(offset_um.real, offset_um.imag))
        angle += direction * min(spacing_um / max(distance_um + spacing_um / 4, spacing_um / 2), math.pi / 2)
        if not 0 < angle < last_angle:
            angle, direction, turned = (
                min(max(angle, 0), last_angle),
                -direction,
                turned if angle > 0 else -turned,
            )
