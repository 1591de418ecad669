"""Two chained Zaber devices, or one with two axes, speaking the ASCII protocol."""

import math
import re

from drivers.stages.settings import StageSettings
from hardware_sim.controller.base import Controller
from hardware_sim.controller.zaber_axis import FLAGS, RejectedError, ZaberAxis
from hardware_sim.faults import Faults
from hardware_sim.settings import SimSettings

RESTART_S = 1
TURNAROUND_S = 0.001
LONGEST_PACKET = 80
REQUEST = re.compile(
    r"/(?P<body>(?P<numbers>(?: *\d+\b){0,3})(?P<command>[ -9;-~]*))(?::(?P<sum>\w\w))?", re.ASCII
)


def checksum(body: str) -> str:
    return f"{-sum(body.encode()) % 256:02X}"


class ZaberController(Controller):
    word = re.compile(rb"[^\r\n]*[\r\n]|[^\r\n]+")

    def __init__(self, stage: StageSettings, world: SimSettings, faults: Faults) -> None:
        super().__init__(stage, world, faults, stage.um_per_step)
        self.device_id = "50081"
        self.version = "7.30"
        self.sends_checksums = False  # the harder case for a host
        self.units = {
            place: ZaberAxis(axis)
            for place, axis in zip(zip(stage.addresses, stage.axes, strict=True), self.axes, strict=True)
        }
        self._spare_numbers: dict[int, str] = {}  # by device
        self._awake_s = -math.inf
        self._unfinished = b""

    def _restart(self, time_s: float) -> None:
        self._awake_s = time_s + RESTART_S
        self._spare_numbers.clear()
        for unit in self.units.values():
            unit.restart(time_s)

    def _next_work_s(self) -> float:
        return min(unit.next_event_s for unit in self.units.values())

    def _work(self, time_s: float) -> None:
        min(self.units.values(), key=lambda unit: unit.next_event_s).finish_move()

    def _receive(self, time_s: float, word: bytes) -> None:
        if time_s < self._awake_s:
            return
        self._unfinished = (self._unfinished + word)[-LONGEST_PACKET:]
        if not word.endswith((b"\r", b"\n")):
            return
        request = REQUEST.fullmatch(self._unfinished.decode("latin-1").strip())
        self._unfinished = b""
        if not request or (request["sum"] and request["sum"].upper() != checksum(request["body"])):
            return
        numbers = [int(number) for number in request["numbers"].split()]
        address, axis = [*numbers, 0, 0][:2]
        message_id = f" {numbers[2]:02d}" if len(numbers) == 3 else ""
        for device in dict.fromkeys(device for device, _ in self.units if address in (0, device)):
            body = f"{device:02d} {axis}{message_id} {self._answer(time_s, device, axis, request['command'])}"
            ending = f":{checksum(body)}" if self.sends_checksums else ""
            self._send(time_s + TURNAROUND_S, f"@{body}{ending}\r\n".encode())

    def _answer(self, time_s: float, device: int, axis: int, command: str) -> str:
        units = [
            unit
            for place, unit in self.units.items()
            if place in ((device, axis), (device, axis or place[1]))
        ]
        try:
            if not units:
                raise RejectedError("BADAXIS")
            if (data := self._obey_as_device(device, len(units), command)) and axis:
                raise RejectedError("DEVICEONLY")
            for unit in units:
                unit.takes_move_options = float(self.version) >= 7.25
            if data is None:
                answers = [unit.obey(time_s, command.split()) for unit in units]
                data = " ".join(answers) if command.split()[:1] == ["get"] else max(answers)
            verdict = "OK"
        except RejectedError as reason:
            verdict, data = "RJ", str(reason)
        flag = next((flag for flag in FLAGS if any(flag in unit.flags for unit in units)), "--")
        return f"{verdict} {'BUSY' if any(unit.is_busy for unit in units) else 'IDLE'} {flag} {data}"

    def _obey_as_device(self, device: int, axis_count: int, command: str) -> str | None:
        """None for a command that is for the axes."""
        match command.split():
            case ["set", "user.vdata.3", number]:
                self._spare_numbers[device] = number
                return "0"
            case ["get", name]:
                return {
                    "deviceid": self.device_id,
                    "version": self.version,
                    "system.axiscount": str(axis_count),
                    "comm.packet.size.max": str(LONGEST_PACKET),
                    "user.vdata.3": self._spare_numbers.get(device, "0"),
                }.get(name)
        return None
