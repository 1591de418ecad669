"""A board that runs GRBL 1.1: its serial protocol, jogs, homing and alarms, but no G-code motion."""

import math
import re
from collections import deque

from drivers.stages.settings import StageSettings
from hardware_sim.controller.base import Controller
from hardware_sim.controller.grbl_parser import GrblError, parse_block, parse_jog
from hardware_sim.controller.grbl_planner import Planner
from hardware_sim.faults import Faults
from hardware_sim.settings import SimSettings

BANNER = "\r\nGrbl 1.1h ['$' for help]"
BOOT_S = 1.2
PLANNING_S = 0.001, 0.007  # what its authors give for a jog
LONGEST_LINE = 79
OFFSET_EVERY = 10  # status reports
STOCK_SETTINGS = {
    **{10: 1, 13: 0, 20: 0, 21: 1, 22: 1},  # but with switches
    **{100: 250.0, 101: 250.0, 110: 500.0, 111: 500.0, 120: 10.0, 121: 10.0, 130: 50.0, 131: 50.0},
}


class GrblController(Controller):
    word = re.compile(rb"[^\r\n?!~\x18\x85]*[\r\n?!~\x18\x85]|[^\r\n?!~\x18\x85]+")

    def __init__(self, stage: StageSettings, world: SimSettings, faults: Faults) -> None:
        self.settings: dict[int, float] = dict(STOCK_SETTINGS)
        super().__init__(stage, world, faults, 1000 / self.settings[100])
        self.restarts_on_connecting = world.restarts_on_connecting
        self.stored_offset_mm = [0.0, 0.0]  # G54
        self._planner = Planner(self.axes, self.settings)
        self._boots_s = math.inf
        self._lines: deque[tuple[float, str]] = deque()  # each with the time when it will be obeyed
        self.state = "Alarm"
        self._forget()

    def connect(self, time_s: float) -> None:
        super().connect(time_s)
        if self.restarts_on_connecting:
            self.power_cycle(time_s)

    def _restart(self, time_s: float) -> None:
        self._planner.halt(time_s)
        self._planner.set_position([0, 0])
        self._forget()
        self._boots_s = time_s + BOOT_S
        self.state = "Alarm" if self.settings[22] else "Idle"

    def _forget(self) -> None:
        """All that any reset clears."""
        self.tool = 0
        self._offset_mm = [0.0, 0.0]  # G92
        self._reports = 0
        self._is_locked_up = False
        self._unfinished = b""
        self._lines.clear()

    def _next_work_s(self) -> float:
        is_reading = self._lines and self.state not in ("Home", "Hold:0") and not self._is_locked_up
        return min(self._boots_s, self._planner.end_s, self._lines[0][0] if is_reading else math.inf)

    def _work(self, time_s: float) -> None:
        if time_s == self._boots_s:
            self._boots_s = math.inf
            self._greet(time_s)
        elif time_s == self._planner.end_s:
            self._finish_move(time_s)
        else:
            try:
                self._say(time_s, *self._obey(time_s, self._lines.popleft()[1]))
            except GrblError as error:
                self._say(time_s, f"error:{error}")

    def _receive(self, time_s: float, word: bytes) -> None:
        if self._boots_s < math.inf:
            return
        text, last = word[:-1], word[-1:]
        self._unfinished = (self._unfinished + text)[-2 * LONGEST_LINE :]
        if last == b"\x18":
            self._reset(time_s)
        elif last in b"\r\n":
            line = re.sub(r"[\x00- ]", "", self._unfinished.decode("latin-1")).upper()
            self._unfinished = b""
            delay_s = self._random.uniform(*PLANNING_S) if line.startswith("$J") else 0
            self._lines.append((max(time_s, self._lines[-1][0] if self._lines else time_s) + delay_s, line))
        elif last in b"?!~\x85":
            self._obey_at_once(time_s, last)
        else:
            self._unfinished += last

    def _obey_at_once(self, time_s: float, byte: bytes) -> None:
        if self._is_locked_up or self.state == "Home":
            return
        if byte == b"?":
            self._say(time_s, self._status(time_s))
        elif byte in b"!\x85" and self.state == "Jog":
            self._planner.cancel(time_s)  # misses a jog that is still being planned
        elif byte == b"!" and self.state == "Idle":
            self.state = "Hold:0"
        elif byte == b"~" and self.state == "Hold:0":
            self._resume(time_s)

    def _obey(self, time_s: float, line: str) -> list[str]:
        if len(line) > LONGEST_LINE:
            raise GrblError(11)
        if line.startswith("$J="):
            self._jog(time_s, line[3:])
        elif line == "$H":
            self._home(time_s)
            return []
        elif line == "$X" and self.state == "Alarm":
            self.state = "Idle"
            return ["[MSG:Caution: Unlocked]", "ok"]
        elif line.startswith("$"):
            return [*self._listing(line), "ok"]
        elif line:
            self._run_block(time_s, line)
        return ["ok"]

    def _listing(self, line: str) -> list[str]:
        if line in ("$I", "$#") and self.state == "Jog":
            raise GrblError(8)
        listings = {
            "$X": [],
            "$I": ["[VER:1.1h.20190830:]", "[OPT:V,15,128]"],
            "$G": [f"[GC:G0 G54 G17 G21 G90 G94 M5 M9 T{self.tool} F0 S0]"],
            "$#": [f"[G54:{self._shown(self.stored_offset_mm)}]", f"[G92:{self._shown(self._offset_mm)}]"],
            "$$": [f"${key}={value:.{3 if key >= 100 else 0}f}" for key, value in self.settings.items()],
        }
        if line not in listings:
            raise GrblError(3)
        return listings[line]

    def _jog(self, time_s: float, text: str) -> None:
        if self.state not in ("Idle", "Jog"):
            raise GrblError(8)
        jog = parse_jog(text)
        planned_mm = self._planner.planned_mm
        bases_mm = {91: planned_mm, 53: [0.0, 0.0], 90: self._work_offset_mm()}[jog.frame]
        target_mm = [
            planned if word is None else base + word
            for planned, base, word in zip(planned_mm, bases_mm, jog.words_mm, strict=True)
        ]
        if self.settings[20] and not all(
            -self.settings[130 + i] <= mm <= 0 for i, mm in enumerate(target_mm)
        ):
            raise GrblError(15)
        self.state = "Jog"
        self._planner.add(time_s, target_mm, jog.mm_per_min)

    def _run_block(self, time_s: float, line: str) -> None:
        if self.state in ("Alarm", "Jog"):
            raise GrblError(9)
        self.tool, work_mm = parse_block(line)
        for index, mm in enumerate(self._planner.position_mm(time_s)):
            if (wanted_mm := work_mm[index]) is not None:
                self._offset_mm[index], self._reports = mm - self.stored_offset_mm[index] - wanted_mm, 0

    def _home(self, time_s: float) -> None:
        if not self.settings[22]:
            raise GrblError(5)
        if self.state == "Jog":
            raise GrblError(8)
        self.state = "Home"
        self._planner.seek_switches(time_s)

    def _finish_move(self, time_s: float) -> None:
        met_switch = self._planner.finish_move()
        if met_switch and (self.state == "Home" or self.settings[21]):
            self._planner.halt(time_s)
            self._is_locked_up = self.state != "Home"
            self._say(
                time_s, *(["ALARM:1", "[MSG:Reset to continue]"] if self._is_locked_up else ["ALARM:9"])
            )
            self.state = "Alarm"
            if not self._is_locked_up:
                self._reset(time_s)
        elif self.state == "Home":
            self._planner.set_position([0, 0])
            self._say(time_s, "ok")
            self._resume(time_s)
        elif self._planner.end_s == math.inf:
            self.state = "Idle"

    def _resume(self, time_s: float) -> None:
        self.state = "Idle"
        self._lines = deque((max(due_s, time_s), line) for due_s, line in self._lines)

    def _reset(self, time_s: float) -> None:
        if self.state in ("Jog", "Home"):
            self._say(time_s, "ALARM:3" if self.state == "Jog" else "ALARM:6")
        self.state = "Idle" if self.state in ("Idle", "Hold:0") else "Alarm"
        self._planner.halt(time_s)
        self._forget()
        self._greet(time_s)

    def _greet(self, time_s: float) -> None:
        self._say(time_s, BANNER, *(["[MSG:'$H'|'$X' to unlock]"] if self.state == "Alarm" else []))

    def _status(self, time_s: float) -> str:
        position_mm, offset_mm = self._planner.position_mm(time_s), self._work_offset_mm()
        work_mm = [mm - offset for mm, offset in zip(position_mm, offset_mm, strict=True)]
        place = (
            f"MPos:{self._shown(position_mm)}"
            if int(self.settings[10]) & 1
            else f"WPos:{self._shown(work_mm)}"
        )
        extra = {0: f"|WCO:{self._shown(offset_mm)}", 1: "|Ov:100,100,100"}.get(
            self._reports % OFFSET_EVERY, ""
        )
        self._reports += 1
        return f"<{self.state}|{place}|FS:0,0{extra}>"

    def _work_offset_mm(self) -> list[float]:
        return [sum(parts) for parts in zip(self.stored_offset_mm, self._offset_mm, strict=True)]

    def _shown(self, place_mm: list[float]) -> str:
        return ",".join(f"{mm / 25.4:.4f}" if self.settings[13] else f"{mm:.3f}" for mm in (*place_mm, 0))

    def _say(self, time_s: float, *lines: str) -> None:
        for line in lines:
            self._send(time_s, f"{line}\r\n".encode())
