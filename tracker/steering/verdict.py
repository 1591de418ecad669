"""What the camera can tell about a stage or calibration that has gone wrong.

An open-loop stepper reports the steps that it was sent, whatever really happened. So moves are judged
by their gain: the picture's shift over the expected one, as a complex number that should be 1.
"""

from enum import Enum


class Verdict(Enum):
    STALLED = (
        "stall",
        "The picture stays still when the stage is told to move, so steering has stopped, and the worm's "
        "place on the plate is left empty. Free the stage, then run `wormtrack home`.",
    )
    SLIPPED = (
        "stall",
        "The stage has lost steps, or the plate has shifted. The worm's place on the plate is left empty. "
        "Check that the stage runs freely, then run `wormtrack home`.",
    )
    PUSHED_AWAY = (
        "wrong calibration",
        "Moves push the worm away from the middle, so steering has stopped. "
        "Was the camera turned, or the zoom changed? Run `wormtrack calibrate`.",
    )
    SCALE_IS_OFF = (
        "wrong calibration",
        "The picture does not move as the calibration says. The worm's place on the plate is left empty. "
        "Was the zoom changed? Run `wormtrack calibrate`.",
    )


def steers_badly(gain: complex) -> bool:
    return abs(gain - 1) > 0.7
