"""How times, places, grades and errors are put into words."""

import logging
import re

from drivers.errors import WormtrackError
from drivers.geometry import Vector
from drivers.stages.grbl.stage import RESTARTS_ON_OPENING
from gui.theme import Tone
from tracker.bench.quality import Grade

GRADES = {
    Grade.GOOD: ("Good", "✓", Tone.GOOD),
    Grade.DOUBTFUL: ("Doubtful", "!", Tone.WARNING),
    Grade.POOR: ("Poor", "✗", Tone.BAD),
}

# The engine's messages name commands; here each is a button.
_BUTTONS = {
    "`wormtrack home --here`": "“Set origin here”",
    "`wormtrack home`": "“Set origin”",
    "`wormtrack calibrate`": "“Calibrate”",
    "`wormtrack record`": "wormtrack",
    "`wormtrack move`": "“Go to origin”",
}
_RESTARTED = "The board restarted as its port was opened, so the stage has no origin. Press “Set origin”."


def for_window(message: str) -> str:
    message = message.replace(RESTARTS_ON_OPENING, _RESTARTED)
    for command, button in _BUTTONS.items():
        message = message.replace(command, button)
    return re.sub(r"\b([Rr])un “", lambda run: "Press “" if run[1] == "R" else "press “", message)


def explain(error: BaseException) -> str:
    if isinstance(error, WormtrackError | OSError):
        return for_window(str(error))
    logging.getLogger("wormtrack").error("Unexpected fault", exc_info=error)
    return f"{error!r}. This is a fault in wormtrack: please report it."


def detail_name(key: str) -> str:
    return key.replace("_", " ").capitalize()


def place_text(stage_um: Vector) -> str:
    return f"x {stage_um.x / 1000:z.2f}   y {stage_um.y / 1000:z.2f} mm"


def clock_time(time_s: float) -> str:
    minutes, seconds = divmod(max(round(time_s), 0), 60)
    return f"{minutes}:{seconds:02}" if minutes < 60 else f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"


def rough_time(time_s: float) -> str:
    for unit, unit_s in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if time_s >= 2 * unit_s:
            return f"{time_s // unit_s:,.0f} {unit}"
    return f"{time_s:.0f} seconds"
