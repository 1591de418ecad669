"""How much a body looks like a worm, and like the worm seen before. Every score runs from 0 to 1."""

from tracker.finding.body import Body, Guess


def ramp(value: float, none: float, full: float) -> float:
    return min(max((value - none) / (full - none), 0.0), 1.0)


def slenderness(length_px: float, width_px: float) -> float:
    ratio = length_px / width_px
    return ramp(ratio, 3, 8) * ramp(ratio, 60, 30) * ramp(length_px, 15, 25)


def evidence(body: Body) -> dict[str, float]:
    return {
        "slender": slenderness(body.length_px, body.width_px),
        "stands out": ramp(body.contrast / max(body.clutter, 1), 1, 2.5),
        "strong": ramp(body.contrast, 10, 60),
        "ends in view": ramp(body.cut_px / body.width_px, 5, 0),
    }


def wormlikeness(body: Body) -> float:
    import math

    return math.prod(evidence(body).values())


def likeness(body: Body, known: Guess) -> float:
    if body.bright != known.bright:
        return 0.0

    def alike(a: float, b: float, none: float, full: float) -> float:
        return ramp(min(a / b, b / a), none, full)

    return (
        alike(body.width_px, known.width_px, 0.4, 0.7)
        * alike(body.contrast, known.contrast, 0.5, 0.8)
        * (
            ramp(body.area_px / known.area_px, 0.1, 0.25)
            if body.cut_px
            else ramp(body.area_px / known.area_px, 0.3, 0.6)
        )
    )
