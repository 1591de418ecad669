"""One axis of a Zaber device: obeys ASCII commands, where a new move takes over from a running one."""

import math
import re

from drivers.stages.zaber.protocol import ACCELERATION_UNIT, SPEED_UNIT
from hardware_sim.controller.axis import Axis

FLAGS = ("FS", "WL", "WR", "WH", "NI")  # the most serious first
NOTICED_LAG_STEPS = 64


class RejectedError(Exception):
    """Holds the reason that the reply gives."""


class ZaberAxis:
    def __init__(self, axis: Axis) -> None:
        self.axis = axis
        low, high = axis.limit_switches
        axis.home_switch = low
        self.settings = {"maxspeed": 153_600, "accel": 205, "limit.min": 0, "limit.max": round(high - low)}
        self.has_encoder = False
        self.takes_move_options = True
        self.restart(-math.inf)

    def restart(self, time_s: float) -> None:
        self.axis.brake(time_s, math.inf)
        self.flags = {"WR"}
        self.is_busy = False
        self._is_homed = self._is_homing = False
        self._position = 0.0  # at the start of the present move
        self._acceleration = math.inf
        self._after_braking: tuple[float, float] | None = None  # target and speed

    def take_as_homed(self, position: float) -> None:
        self._position, self._is_homed = position, True
        self.flags -= {"WR", "WH"}

    @property
    def warnings(self) -> list[str]:
        return [flag for flag in FLAGS if flag in self.flags]

    @property
    def next_event_s(self) -> float:
        return self.axis.move.end_s if self.is_busy else math.inf

    def obey(self, time_s: float, words: list[str]) -> str:
        """Returns the reply's data."""
        match words:
            case []:
                pass
            case ["get", name]:
                return str(self._get(time_s, name))
            case ["set", name, value]:
                self._set(name, _number(value))
            case ["warnings", *rest] if rest in ([], ["clear"]):
                listed = " ".join([f"{len(self.flags):02d}", *self.warnings])
                self.flags -= {"FS", "WL"} if rest else set()
                return listed
            case ["home"]:
                self._home(time_s)
            case ["stop"]:
                self._after_braking, self._is_homing = None, False
                self.axis.brake(time_s, self._acceleration)
            case ["move", "abs" | "rel" | "vel" as kind, value, *options]:
                self._move(time_s, kind, _number(value), [_number(option) for option in options])
            case _:
                raise RejectedError("BADCOMMAND")
        return "0"

    def finish_move(self) -> None:
        move = self.axis.move
        self._position, self.is_busy = round(self._position_at(move.end_s)), False
        after_braking, self._after_braking = self._after_braking, None
        if move.stalled and self.has_encoder:
            self.flags.add("FS")
        elif move.meets_switch:
            self.flags.add("WL")
        elif after_braking:
            self._head_for(move.end_s, *after_braking)
        elif self._is_homing:
            self.take_as_homed(0)
        self._is_homing &= self.is_busy

    def _get(self, time_s: float, name: str) -> int:
        live = {"pos": round(self._position_at(time_s)), "limit.home.triggered": int(self._is_homed)}
        if (value := (self.settings | live).get(name)) is None:
            raise RejectedError("BADCOMMAND")
        return value

    def _set(self, name: str, value: int) -> None:
        if name == "pos":
            if self.is_busy:
                raise RejectedError("STATUSBUSY")
            self._position = value
            self.flags = self.flags - {"WR"} | (set() if self._is_homed else {"WH"})
        elif name not in self.settings:
            raise RejectedError("BADCOMMAND")
        elif value <= 0 and not name.startswith("limit."):
            raise RejectedError("BADDATA")
        else:
            self.settings[name] = value

    def _home(self, time_s: float) -> None:
        switch = self.axis.limit_switches[0] - 1 if self.axis.home_switch is None else self.axis.home_switch
        target = self._position_at(time_s) + switch - self.axis.screw_at(time_s)
        self._acceleration = self.settings["accel"] * ACCELERATION_UNIT
        self._is_homing = True
        self._head_for(time_s, target, self.settings["maxspeed"] * SPEED_UNIT)

    def _move(self, time_s: float, kind: str, value: int, options: list[int]) -> None:
        if len(options) > 2 * self.takes_move_options or min(options, default=1) <= 0:
            raise RejectedError("BADDATA")
        speed, acceleration = options + [self.settings["maxspeed"], self.settings["accel"]][len(options) :]
        low, high, position = (
            self.settings["limit.min"],
            self.settings["limit.max"],
            self._position_at(time_s),
        )
        target = value + (position if kind == "rel" else 0)
        if kind == "vel":
            target, speed = (high if value > 0 else low if value else position), abs(value) or speed
        elif "WR" in self.flags or not low <= target <= high:
            raise RejectedError("BADDATA")
        self.flags = self.flags | {"NI"} if self.is_busy else self.flags - {"NI"}
        self._acceleration, self._is_homing = acceleration * ACCELERATION_UNIT, False
        self._head_for(time_s, target, speed * SPEED_UNIT)

    def _head_for(self, time_s: float, target: float, speed: float) -> None:
        move, position = self.axis.move, self._position_at(time_s)
        present_speed = move.speed_at(time_s) if self.is_busy else 0
        steps = target - position
        if present_speed > 0 and steps * move.direction < present_speed**2 / self._acceleration / 2:
            self.axis.brake(time_s, self._acceleration)
            self._after_braking = target, speed
            return
        self._position, self.is_busy, self._after_braking = position, True, None
        self.axis.start(time_s, steps, speed, self._acceleration, present_speed)
        if self.axis.move.stalled and self.has_encoder:
            self.axis.stop_after(NOTICED_LAG_STEPS)

    def _position_at(self, time_s: float) -> float:
        return self._position + (self.axis.move.steps_at(time_s) if self.is_busy else 0)


def _number(text: str) -> int:
    if not re.fullmatch(r"[+-]?\d{1,10}", text):
        raise RejectedError("BADDATA")
    return int(text)
