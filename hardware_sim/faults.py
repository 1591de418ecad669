"""Named faults, and when they strike."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from drivers.clock import Clock
from drivers.errors import InputError


class FaultKind(StrEnum):
    CABLE_PULLED = "cable-pulled"
    GARBLED_REPLIES = "garbled-replies"
    SPLIT_REPLIES = "split-replies"
    LATE_REPLIES = "late-replies"
    MISSING_REPLIES = "missing-replies"
    CONTROLLER_REBOOT = "controller-reboot"
    STALL = "stall"
    LIMIT_SWITCH = "limit-switch"
    CAMERA_UNPLUGGED = "camera-unplugged"
    CAMERA_FROZEN = "camera-frozen"
    INCOMPLETE_FRAMES = "incomplete-frames"
    SKIPPED_FRAMES = "skipped-frames"
    FRAME_ID_WRAP = "frame-id-wrap"
    CAMERA_TURNED = "camera-turned"
    ZOOM_CHANGED = "zoom-changed"
    WORM_MOVED = "worm-moved"
    SLOW_DISK = "slow-disk"
    FULL_DISK = "full-disk"
    CTRL_C = "ctrl-c"
    PROGRAM_ERROR = "program-error"
    PROCESS_KILLED = "process-killed"
    CLOCK_JUMP = "clock-jump"


STAGE_FAULTS = (
    FaultKind.CABLE_PULLED,
    FaultKind.GARBLED_REPLIES,
    FaultKind.SPLIT_REPLIES,
    FaultKind.LATE_REPLIES,
    FaultKind.MISSING_REPLIES,
    FaultKind.CONTROLLER_REBOOT,
    FaultKind.STALL,
    FaultKind.LIMIT_SWITCH,
)


@dataclass(frozen=True)
class Fault:
    kind: FaultKind
    start_s: float = 5.0
    duration_s: float = 3.0

    @classmethod
    def parse(cls, text: str) -> Fault:
        """Read NAME, NAME@START or NAME@START+DURATION, with times in seconds."""
        name, _, timing = text.strip().partition("@")
        try:
            kind = FaultKind(name.strip().lower().replace("_", "-"))
        except ValueError:
            raise InputError(f"There is no fault {name!r}. Choose from: {', '.join(FaultKind)}.") from None
        try:
            times_s = [float(part) for part in timing.split("+", 1)] if timing else []
        except ValueError:
            times_s = [math.nan]
        if not all(time_s >= 0 for time_s in times_s) or math.inf in times_s[:1]:
            raise InputError(f"Cannot read the times in {text!r}. Write them in seconds, as in {kind}@10+3.")
        return cls(kind, *times_s)


class Faults:
    """The faults of one run. Their times count from when this is made."""

    def __init__(self, clock: Clock, faults: Iterable[Fault] = ()) -> None:
        self._clock = clock
        self._spans_s: dict[FaultKind, list[tuple[float, float]]] = {}
        for fault in faults:
            start_s = clock.now() + fault.start_s
            self._spans_s.setdefault(fault.kind, []).append((start_s, start_s + fault.duration_s))

    def active(self, kind: FaultKind, time_s: float | None = None) -> bool:
        """Whether such a fault is under way at a time on the clock, by default now."""
        if kind not in self._spans_s:  # asked for every byte and frame
            return False
        at_s = self._clock.now() if time_s is None else time_s
        return any(start_s <= at_s < end_s for start_s, end_s in self._spans_s[kind])

    def struck(self, kind: FaultKind, time_s: float | None = None) -> int:
        """How many such faults have begun, for those that happen once or never end."""
        if kind not in self._spans_s:
            return 0
        at_s = self._clock.now() if time_s is None else time_s
        return sum(start_s <= at_s for start_s, _ in self._spans_s[kind])

    def starts_s(self, kind: FaultKind) -> list[float]:
        """When such faults begin, on the clock."""
        return sorted(start_s for start_s, _ in self._spans_s.get(kind, ()))
