"""An XY stage on two chained Zaber devices, or on one with two axes. It has not met a physical one."""

import math
import re
import secrets
import threading
from collections.abc import Iterable

from drivers.clock import Clock
from drivers.errors import InputError, StageBlockedError, StageError
from drivers.geometry import Vector
from drivers.stages.common.origin_note import Origin, OriginNote
from drivers.stages.common.polled import PolledStage, Report
from drivers.stages.common.port import BITS_PER_BYTE
from drivers.stages.settings import StageSettings
from drivers.stages.zaber.protocol import ACCELERATION_UNIT, SPEED_UNIT, Reply, Request, ZaberLine

MOVE_OPTIONS_SINCE = (7, 25)  # the firmware that takes a speed with each move
QUESTION_BYTES, MOVE_BYTES = 19, 36
MOST_RESENDS = 3
MARK = "user.vdata.3"  # a spare number that newer firmware keeps until it is switched off
# Besides every fault (F...), each of these means that steps may have been lost.
LOST_STEPS = {"WL": "hit a limit sensor", "FE": "hit a limit sensor", "FS": "stalled"}


class ZaberStage(PolledStage):
    """Changes no setting that the devices would keep."""

    poll_s = 0.002

    def __init__(self, settings: StageSettings, clock: Clock, line: ZaberLine, note: OriginNote) -> None:
        super().__init__(settings, clock)
        self.tolerance_um = 2 * settings.um_per_step
        self._line = line
        self._note = note
        self._places = list(zip(settings.addresses, settings.axes, strict=True))
        self._byte_s = BITS_PER_BYTE / settings.baud
        self._sends_pace = False
        self._own_pace = settings.speed_um_per_s, settings.acceleration_um_per_s2  # unless the devices say

    def forget_origin(self) -> None:
        self.has_origin = False
        self._note.write(None)

    def move_timing_s(self, distance_um: float) -> tuple[float, float]:
        sending_s = MOVE_BYTES * self._byte_s
        return sending_s, 2 * sending_s + self._duration_s(distance_um)

    def _glide_to(self, target_um: Vector, duration_s: float) -> None:
        goal_um = target_um + self._origin_um
        start_um = self._prepare_move(goal_um)
        moves = self._moves(goal_um, [abs(um) / duration_s for um in goal_um - start_um])
        sent_s = self._clock.now() + 2 * MOVE_BYTES * self._byte_s
        replies = self._send(moves + self._requests("get pos"))  # all in one round trip
        self._check_move(start_um, goal_um, replies[:2])
        # A question may have overtaken its move, and found the axis still at rest.
        self._take_in(self._read_report(sent_s, replies[2:])._replace(is_moving=True))

    def _connect(self) -> None:
        self._line.open()
        if not {"addresses", "axes"} & self._settings.model_fields_set:
            self._places = [(1, 1), (1, 1)]
            has_two_axes = self._number(self._get("system.axiscount", of_device=True)[0]) > 1
            self._places[1] = (1, 2) if has_two_axes else (2, 1)
        self._order("get pos")  # names an axis that is not there
        versions = [re.findall(r"\d+", version) for version in self._get("version", of_device=True)]
        self.can_glide = all(tuple(map(int, version)) >= MOVE_OPTIONS_SINCE for version in versions)
        speed, acceleration = self._lowest("maxspeed"), self._lowest("accel")
        if speed and acceleration:
            step_um = self._settings.um_per_step
            self._own_pace = speed * SPEED_UNIT * step_um, acceleration * ACCELERATION_UNIT * step_um
        else:
            self.can_glide = False
        self._choose_pace(sends_pace=self.can_glide)

    def _lowest(self, setting: str) -> float | None:
        """None if a device does not have that setting. A value of 0 sets no limit."""
        replies = self._ask_twice(f"get {setting}")
        if any(reply.verdict != "OK" for reply in replies):
            return None
        return min(self._number(reply.data) or math.inf for reply in replies)

    def _choose_pace(self, *, sends_pace: bool) -> None:
        self._sends_pace = sends_pace
        speed, acceleration = self._own_pace
        if sends_pace:
            speed = min(speed, self._settings.speed_um_per_s)
            acceleration = min(acceleration, self._settings.acceleration_um_per_s2)
        self._speed_um_per_s, self._acceleration_um_per_s2 = speed, acceleration

    def _disconnect(self) -> None:
        self._line.close()

    def _find_origin(self, position_um: Vector) -> Vector | None:
        origin, warnings = self._note.read(), self._warnings()
        if origin is None or "WR" in warnings or _trouble(warnings):
            return None
        return origin.place_um if origin.controller == self._description() else None

    def _set_origin(self, here: bool, cancel: threading.Event) -> Vector:
        self._ask("warnings clear")  # a refusal matters only if a warning then remains
        if not here:
            self._seek_switches(lambda: self._order("home"), cancel)
        elif "WR" in self._warnings():
            self._give_positions()
        if "WR" in (warnings := self._warnings()) or _trouble(warnings):
            raise StageBlockedError(
                f"{self._settings.name} {_trouble(warnings) or 'did not reach its home sensors'}. Clear its "
                "way and check its power, then run `wormtrack home` again."
            )
        origin_um = Vector(*self._get_numbers("pos")) * self._settings.um_per_step
        self._note.write(Origin(place_um=origin_um, controller=self._description()))
        return origin_um

    def _give_positions(self) -> None:
        """An axis moves only once it has a position. Mid-travel leaves it free to go either way.

        One that has a position keeps it, since its own limits depend on that.
        """
        ends = zip(self._get_numbers("limit.min"), self._get_numbers("limit.max"), strict=True)
        requests = self._requests(*(f"set pos {(low + high) // 2}" for low, high in ends))
        states = zip(requests, self._ask_twice("warnings"), strict=True)
        for reply in self._send([request for request, state in states if "WR" in _flags(state)]):
            if reply.verdict != "OK":
                raise StageError(
                    f"{self._settings.name} has not been homed since it was switched on, and takes no other "
                    f"position ({reply.data}). Run `wormtrack home` once without --here."
                )
        # Mid-travel is another place after each power cycle, so no earlier note may fit, whoever keeps it.
        self._ask(f"set {MARK} {10**8 + secrets.randbelow(10**8)}", of_device=True)

    def _description(self) -> str:
        homed = [reply.data for reply in self._ask_twice("get limit.home.triggered")]
        if "0" in homed:
            homed += [reply.data for reply in self._ask_twice(f"get {MARK}", of_device=True)]
        return describe_devices(self._get("deviceid", of_device=True), homed, self._settings.um_per_step)

    def _report(self) -> Report:
        return self._read_report(self._clock.now(), self._ask("get pos"))

    def _read_report(self, asked_s: float, replies: list[Reply]) -> Report:
        gap_s = QUESTION_BYTES * self._byte_s
        time_s = asked_s + gap_s
        self._check_flags(replies)
        x_um, y_um = (self._number(reply.data) * self._settings.um_per_step for reply in replies)
        if replies[1].status != "IDLE" and (last := self._last) and time_s > last.time_s:
            y_um -= (y_um - last.position_um.y) * gap_s / (time_s + gap_s - last.time_s)  # Y was asked later
        return Report(time_s, Vector(x_um, y_um), any(reply.status != "IDLE" for reply in replies))

    def _start_move(self, start_um: Vector, goal_um: Vector) -> None:
        self._check_move(start_um, goal_um, self._send(self._moves(goal_um, [self._speed_um_per_s] * 2)))

    def _moves(self, goal_um: Vector, speeds_um_per_s: list[float]) -> list[Request]:
        """Always to a position: `move vel` would run on if this process died."""
        step_um, commands = self._settings.um_per_step, []
        acceleration = self._acceleration_um_per_s2 / step_um / ACCELERATION_UNIT
        for um, speed_um_per_s in zip(goal_um, speeds_um_per_s, strict=True):
            speed = min(speed_um_per_s, self._speed_um_per_s) / step_um / SPEED_UNIT
            # A speed near nothing would leave the last microstep unfinished for seconds.
            options = f" {max(round(speed), 50)} {max(round(acceleration), 1)}" if self._sends_pace else ""
            commands.append(f"move abs {round(um / step_um)}{options}")
        return self._requests(*commands)

    def _check_move(self, start_um: Vector, goal_um: Vector, replies: list[Reply]) -> None:
        self._check_flags(replies)
        if self._sends_pace and any(reply.verdict == "RJ" for reply in replies):
            replies = self._retry_plainly(goal_um, replies)
        if refusals := {reply.data for reply in replies if reply.verdict == "RJ"}:
            self.halt()
            if "WR" in self._warnings():
                raise InputError("A Zaber stage cannot move before it has an origin. Run `wormtrack home`.")
            if refusals != {"BADDATA"}:
                raise self._refusal("move", refusals)
            ways_um = zip(goal_um - start_um, replies, strict=True)
            raise StageBlockedError(
                f"{self._settings.name} refused to go to {self._shown(goal_um)}, beyond its own limits. "
                "Narrow the range in the rig file.",
                Vector(*(((um > 0) - (um < 0)) * (reply.verdict == "RJ") for um, reply in ways_um)),
            )

    def _retry_plainly(self, goal_um: Vector, replies: list[Reply]) -> list[Reply]:
        """A refusal does not say whether it is of the target or of the pace."""
        moves = self._requests(*(f"move abs {round(um / self._settings.um_per_step)}" for um in goal_um))
        retried = [
            self._send([move])[0] if reply.verdict == "RJ" else reply
            for move, reply in zip(moves, replies, strict=True)
        ]
        if any(first.verdict != second.verdict for first, second in zip(replies, retried, strict=True)):
            self._choose_pace(sends_pace=False)
        return retried

    def _halt(self) -> None:
        self._ask("stop")

    def _check_flags(self, replies: list[Reply]) -> None:
        """A reply shows only the most serious flag, which may hide another or be noise."""
        if not self.has_origin or not any(r.flag.startswith(("F", "W")) and r.flag != "WH" for r in replies):
            return
        warnings = self._warnings()
        if trouble := _trouble(warnings):
            where = f" near {self._shown(self._last.position_um)}" if self._last else ""
            self.has_origin = False
            self.halt()
            self.forget_origin()
            raise StageBlockedError(
                f"{self._settings.name} {trouble}{where}. Clear its way, then run `wormtrack home`."
            )
        if "WR" in warnings:
            raise self._restarted()

    def _explain_shortfall(self, position_um: Vector, goal_um: Vector) -> StageError:
        if trouble := _trouble(self._warnings()):
            return StageBlockedError(
                f"{self._settings.name} {trouble}. Clear its way, then run `wormtrack home`."
            )
        return super()._explain_shortfall(position_um, goal_um)

    def _warnings(self) -> set[str]:
        return {flag for reply in self._ask_twice("warnings") for flag in _flags(reply)}

    def _get_numbers(self, setting: str) -> list[int]:
        return [self._number(data) for data in self._get(setting)]

    def _get(self, setting: str, *, of_device: bool = False) -> list[str]:
        replies = self._ask_twice(f"get {setting}", of_device=of_device)
        return [reply.data for reply in self._accepted(f"get {setting}", replies)]

    def _order(self, *commands: str) -> None:
        self._accepted(commands[0], self._ask(*commands))

    def _ask_twice(self, command: str, *, of_device: bool = False) -> list[Reply]:
        """Replies carry no checksum unless the owner has turned that on. A value may change once, though."""
        replies = self._ask(command, of_device=of_device)
        for _ in range(2):
            earlier, replies = replies, self._ask(command, of_device=of_device)
            if [reply.data for reply in earlier] == [reply.data for reply in replies]:
                return replies
        raise StageError(f"{self._settings.name} gave different answers to {command}. Check the cable.")

    def _ask(self, *commands: str, of_device: bool = False) -> list[Reply]:
        return self._send(self._requests(*commands, of_device=of_device))

    def _send(self, requests: list[Request]) -> list[Reply]:
        """A device that cannot take a request just now asks for it again."""
        replies = self._line.ask(requests)
        for index, request in list(enumerate(requests)) * MOST_RESENDS:
            if replies[index].data == "AGAIN":
                replies[index] = self._line.ask([request])[0]
        return replies

    def _requests(self, *commands: str, of_device: bool = False) -> list[Request]:
        """One command for both axes, or one for each."""
        pairs = zip(self._places, (commands[0], commands[-1]), strict=True)
        return [Request(device, 0 if of_device else axis, text) for (device, axis), text in pairs]

    def _accepted(self, command: str, replies: list[Reply]) -> list[Reply]:
        if refusals := [reply.data for reply in replies if reply.verdict != "OK"]:
            raise self._refusal(command, refusals)
        return replies

    def _refusal(self, command: str, reasons: Iterable[str]) -> StageError:
        return StageError(
            f"{self._settings.name} refused {command} ({', '.join(sorted(set(reasons)))}). Check addresses "
            "and axes in the rig file, and that it is neither parked nor disabled."
        )

    def _number(self, data: str) -> int:
        if not re.fullmatch(r"-?\d{1,12}", data):
            raise StageError(
                f"{self._settings.name} answered {data!r} in place of a number. Check the cable."
            )
        return int(data)


def describe_devices(ids: list[str], homed: list[str], um_per_step: float) -> str:
    """Changes if they are swapped, or homed by another program after `home --here` gave them a position."""
    return f"devices {' '.join(ids)}, homed {' '.join(homed)}, {um_per_step} um a step"


def _flags(warnings: Reply) -> list[str]:
    """From a reply to `warnings`. Even a refusal shows the most serious one."""
    return warnings.data.split()[1:] if warnings.verdict == "OK" else [warnings.flag]


def _trouble(warnings: set[str]) -> str | None:
    flags = sorted(flag for flag in warnings if flag in LOST_STEPS or flag.startswith("F"))
    return LOST_STEPS.get(flags[0], f"reports fault {flags[0]}") if flags else None
