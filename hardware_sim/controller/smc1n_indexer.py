"""One Parker Compumotor indexer: obeys X-language commands and drives one axis."""

import math
from collections import deque
from collections.abc import Callable

from hardware_sim.controller.axis import Axis

BUFFER_BYTES = 512
RESTART_S = 1
FIXED_REPORTS = {"RV": "92-016678-01E", "CR": ""}
IMMEDIATE = {"E", "F", "S", "K", "Z", "R", "RA", "W3", "BS"}
ENDLESS_STEPS = 2**31
RANGES = {"A": (0.01, 999), "V": (0.01, 50), "MR": (200, 50_800)}


class Indexer:
    def __init__(self, axis: Axis, report: Callable[[float, str], None]) -> None:
        self.axis = axis
        self._report = report
        self._buffer: deque[tuple[str, str]] = deque()
        self.restart(-math.inf)

    def restart(self, time_s: float) -> None:
        self.axis.brake(time_s, math.inf)
        self._buffer.clear()
        self.awake_s = time_s + RESTART_S
        self.settings: dict[str, float] = {"A": 100, "V": 1, "MR": 25_000}
        self._distance = 25_000
        self._absolute = self._continuous = self._homing = self._homing_failed = False
        self._listening = True
        self._position = 0  # at the start of the present move
        self._moving = False
        self._limit_hit = 0  # the direction in which the last move met a switch

    @property
    def next_event_s(self) -> float:
        return self.axis.move.end_s if self._moving else math.inf

    def receive(self, time_s: float, name: str, value: str) -> None:
        if name == "E":
            self._listening = True
        elif not self._listening:
            return
        elif name in IMMEDIATE:
            self._obey_at_once(time_s, name)
        elif len(name + value) + 2 <= self._free_bytes():
            self._buffer.append((name, value))
        self._run_buffer(time_s)

    def finish_move(self) -> None:
        move = self.axis.move
        self._moving = False
        self._position = 0 if self._homing else self._position + round(move.steps_at(move.end_s))
        self._homing = False
        if self._limit_hit:
            self._buffer.clear()
        self._run_buffer(move.end_s)

    def _run_buffer(self, time_s: float) -> None:
        while self._buffer and not self._moving:
            self._obey(time_s, *self._buffer.popleft())

    def _obey_at_once(self, time_s: float, name: str) -> None:
        match name:
            case "F":
                self._listening = False
            case "S" | "K":
                self._buffer.clear()
                end_s = self.axis.move.end_s
                self.axis.brake(time_s, self._in_steps("A") if name == "S" else math.inf)
                if self.axis.move.end_s < end_s:
                    self._limit_hit, self._homing_failed, self._homing = 0, self._homing, False
            case "Z":
                self.restart(time_s)
            case "R":
                has_problem = not self._moving and (self._limit_hit or self._homing_failed)
                self._report(time_s, "B" if self._moving else "S" if has_problem else "R")
            case "RA":
                self._report(time_s, chr(0x40 + self._limit_bits(time_s)))
            case "W3":
                self._report(time_s, f"{round(self.axis.move.steps_at(time_s)) % 2**32:08X}")
            case "BS":
                self._report(time_s, str(self._free_bytes()))

    def _obey(self, time_s: float, name: str, value: str) -> None:
        if name == "PR":
            self._report(time_s, f"{self._position:+011d}")
        elif name == "RC":
            self._report(time_s, "@B"[self._homing_failed])
        elif name in FIXED_REPORTS:
            self._report(time_s, FIXED_REPORTS[name])
        elif name in RANGES and not value:
            self._report(time_s, f"{name}{self.settings[name]:.{0 if name == 'MR' else 2}f}")
        elif name == "G":
            self._go(time_s)
        elif name == "GH" and value:
            self._go_home(time_s, float(value))
        else:
            self._set(name, value)

    def _set(self, name: str, value: str) -> None:
        if name in RANGES and RANGES[name][0] <= float(value) <= RANGES[name][1]:
            self.settings[name] = float(value)
        elif name == "D" and value.lstrip("+-").isdigit():
            self._distance = int(value)
        elif name in ("MPA", "MPI"):
            self._absolute = name == "MPA"
        elif name in ("MC", "MN"):
            self._continuous = name == "MC"
        elif name == "PZ":
            self._position = 0
            self._homing_failed = False

    def _go(self, time_s: float) -> None:
        steps = self._distance - (self._position if self._absolute else 0)
        self._start(
            time_s,
            math.copysign(ENDLESS_STEPS, self._distance) if self._continuous else steps,
            self._in_steps("V"),
        )

    def _go_home(self, time_s: float, rev_per_s: float) -> None:
        """Goes straight to the switch, leaving out the detour when it sets off the wrong way."""
        speed = max(abs(rev_per_s), 0.01) * self.settings["MR"]
        if self.axis.home_switch is None:
            self._start(time_s, math.copysign(ENDLESS_STEPS, rev_per_s), speed)
        else:
            self._start(time_s, self.axis.home_switch - self.axis.screw_at(time_s), speed)
        self._homing_failed = bool(self._limit_hit)
        self._homing = not self._homing_failed

    def _start(self, time_s: float, steps: float, speed: float) -> None:
        self.axis.start(time_s, steps, speed, self._in_steps("A"))
        self._limit_hit = self.axis.move.direction if self.axis.move.meets_switch else 0
        self._moving = True

    def _limit_bits(self, time_s: float) -> int:
        low, high = self.axis.switches(time_s)
        screw, hit = self.axis.screw_at(time_s), 0 if self._moving else self._limit_hit
        return (hit > 0) + 2 * (hit < 0) + 4 * (screw >= high - 0.5) + 8 * (screw <= low + 0.5)

    def _in_steps(self, setting: str) -> float:
        return self.settings[setting] * self.settings["MR"]

    def _free_bytes(self) -> int:
        return BUFFER_BYTES - sum(len(name + value) + 2 for name, value in self._buffer)
