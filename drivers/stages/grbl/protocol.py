"""GRBL 1.1's messages as bytes and values. Does no I/O."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from drivers.geometry import Vector

ASK_STATUS = b"?"
CANCEL_JOG = b"\x85"
RESET = b"\x18"

NUMBER = rb"-?\d{1,6}\.\d{3,4}"
PLACE = rb"(%b),(%b)(?:,%b)*" % (NUMBER, NUMBER, NUMBER)
STATUS = re.compile(
    rb"<(Idle|Run|Hold|Jog|Alarm|Door|Check|Home|Sleep)(?::\d)?\|([MW])Pos:%b(?:\|[^<>]*)?>" % PLACE
)


class Status(NamedTuple):
    state: str
    position: Vector  # in the unit of reports
    is_work_position: bool  # rather than the machine's


class Machine(NamedTuple):
    """What `$$` says about X and Y."""

    report_unit_um: float
    um_per_step: Vector
    speed_um_per_s: float  # that both axes can reach
    acceleration_um_per_s2: Vector
    travel_um: Vector
    holds_motors: bool  # at rest


def parse_status(line: bytes) -> Status | None:
    match = STATUS.fullmatch(line)
    return match and Status(match[1].decode(), Vector(float(match[3]), float(match[4])), match[2] == b"W")


def is_banner(line: bytes) -> bool:
    return line.startswith(b"Grbl")


def parse_code(kind: bytes, line: bytes) -> int | None:
    """The number in a line such as error:15 or ALARM:1."""
    match = re.fullmatch(kind + rb":(\d{1,3})", line)
    return int(match[1]) if match else None


def parse_alarm(line: bytes) -> int | None:
    """The message that follows a limit's alarm stands in for it, in case that was lost."""
    return 1 if line == b"[MSG:Reset to continue]" else parse_code(b"ALARM", line)


def parse_machine(lines: Iterable[bytes]) -> Machine | None:
    matches = (re.fullmatch(rb"\$(\d{1,3})=(\d{1,9}\.?\d*)", line) for line in lines)
    values = {int(match[1]): float(match[2]) for match in matches if match}
    if not all(values.get(key) for key in (100, 101, 110, 111, 120, 121)) or 13 not in values:
        return None
    return Machine(
        25_400 if values[13] else 1000,
        Vector(1000 / values[100], 1000 / values[101]),
        min(values[110], values[111]) * 1000 / 60,
        Vector(values[120], values[121]) * 1000,
        Vector(values.get(130, 0), values.get(131, 0)) * 1000,
        values.get(1, 255) == 255,
    )


def parse_work_offset(modes: Iterable[bytes], parameters: Iterable[bytes]) -> tuple[int, Vector] | None:
    """The tool number from `$G`, and from `$#` the work offset that is in force, in the unit of reports."""
    chosen = re.search(rb"\[GC:.* (G5[4-9]) .* T(\d{1,9})[ \]]", b"\n".join(modes))
    matches = (re.fullmatch(rb"\[(G\d\d):%b\]" % PLACE, line) for line in parameters)
    offsets = {match[1]: Vector(float(match[2]), float(match[3])) for match in matches if match}
    if not chosen or not {chosen[1], b"G92"} <= offsets.keys():
        return None
    return int(chosen[2]), offsets[chosen[1]] + offsets[b"G92"]


def jog(step_um: Vector, speed_um_per_s: float) -> str:
    """By a distance, so that a restart cannot lengthen it. GRBL cannot read exponents."""
    return f"$J=G91 G21 X{step_um.x / 1000:.5f} Y{step_um.y / 1000:.5f} F{speed_um_per_s * 60 / 1000:.3f}"
