"""An XY stage on a board that runs GRBL 1.1. It has not met a physical one.

The origin is a G92 offset, marked with a tool number. The board forgets both at any reset, and the mark
at any G-code from another program, so an origin that is still marked can be trusted. Where a firmware
keeps no such mark, the origin is noted on this computer, and holds while the stage is where it was left.
"""

import math
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from drivers.clock import Clock
from drivers.errors import InputError, StageBlockedError, StageError
from drivers.geometry import Vector
from drivers.stage import NO_ORIGIN
from drivers.stages.common.origin_note import Origin, OriginNote
from drivers.stages.common.polled import LONGEST_HOMING_S, PolledStage, Report
from drivers.stages.common.port import Port, SerialPort
from drivers.stages.common.ramp import Ramp
from drivers.stages.grbl import protocol as grbl
from drivers.stages.grbl.link import BOOT_S, AlarmError, GrblLink, RefusalError, RestartError, SilenceError
from drivers.stages.settings import StageSettings

ORIGIN_MARK = 77
JOG_BYTES = 42
LONGEST_PLANNING_S = 0.007
LONGEST_SILENCE_S = 30  # of a board that has answered before
MOVING = ("Jog", "Run", "Home")
RESTARTS_ON_OPENING = (
    "The board restarted as its port was opened, so the stage has no origin. If `wormtrack home` does not "
    "last until the next command, use the window, `wormtrack record --home-here` or `wormtrack move --by`."
)
RELEASES_MOTORS = (
    "{0.name} turns its motors off at rest, so it may lose steps at every move. Set $1=255 on the board: "
    "close wormtrack, run `python -m serial.tools.miniterm --echo {0.port} {0.baud}`, and enter $1=255."
)


def grbl_port(settings: StageSettings) -> SerialPort:
    """An Arduino restarts when DTR rises. Windows can leave it low; elsewhere it can only be left high."""
    dtr = sys.platform != "win32" if settings.dtr is None else settings.dtr
    return SerialPort(settings.port, settings.baud, steady_dtr=dtr)


class GrblStage(PolledStage):
    """Only ever one jog at a time, since a second would queue behind it."""

    poll_s = 0.2
    _machine: grbl.Machine  # set by open()

    def __init__(
        self, settings: StageSettings, clock: Clock, port: Port | None = None, note: OriginNote | None = None
    ) -> None:
        super().__init__(settings, clock)
        self._note = note or OriginNote.of(settings)
        self._link = GrblLink(port or grbl_port(settings), settings, clock, lambda: self._note.write(None))
        self._is_marked = False
        self._silent_since_s = math.inf
        self._was_connected = self._is_locked = False
        self._work_offset_um = Vector()

    def forget_origin(self) -> None:
        self.has_origin = False
        self._note.write(None)
        if not self._is_locked:  # an alarm has cleared the mark already
            with suppress(RefusalError):  # by a firmware that keeps none
                self._command("T0")

    def move_timing_s(self, distance_um: float) -> tuple[float, float]:
        sending_s = JOG_BYTES * self._link.byte_s
        return sending_s, sending_s + LONGEST_PLANNING_S + self._duration_s(distance_um)

    def _connect(self) -> None:
        self._link.open()
        self.why_no_origin = NO_ORIGIN
        status = self._first_status()
        self._silent_since_s = math.inf
        if status is None or status.state not in ("Idle", *MOVING):
            self._link.reset()  # in a hold or after a limit it reads no commands; resuming could move it
        if not (machine := grbl.parse_machine(self._link.command_twice("$$"))):
            raise StageError(f"{self._settings.name} lists no usable settings. Check that it runs GRBL 1.1.")
        self._machine, self._was_connected = machine, True
        self.why_unfit = "" if machine.holds_motors else RELEASES_MOTORS.format(self._settings)
        # Reports are rounded, and the board carries fractions of a step over from earlier jogs.
        self.tolerance_um = 1.5 * abs(machine.um_per_step) + machine.report_unit_um / 5000 + 1
        self._speed_um_per_s = min(self._settings.speed_um_per_s, machine.speed_um_per_s)
        self._acceleration_um_per_s2 = min(machine.acceleration_um_per_s2)

    def _first_status(self) -> grbl.Status | None:
        """Waits out a restart. None calls for a reset, which costs the origin.

        A board that has answered before is given longer, but it may be deaf after an alarm that was missed.
        """
        deadline_s = self._clock.now() + BOOT_S
        while True:
            try:
                return self._link.status()
            except AlarmError:
                return None
            except RestartError:
                self.why_no_origin = NO_ORIGIN if self._was_connected else RESTARTS_ON_OPENING
                if self._clock.now() > deadline_s + BOOT_S:
                    raise
            except SilenceError:
                if self._was_connected:
                    self._silent_since_s = min(self._silent_since_s, self._clock.now())
                    if self._clock.now() < self._silent_since_s + LONGEST_SILENCE_S:
                        raise
                    return None
                if self._clock.now() > deadline_s:
                    return None

    def _disconnect(self) -> None:
        self._link.close()
        if self._last:
            self._note_place(self._last.position_um)

    def _find_origin(self, position_um: Vector) -> Vector | None:
        if origin_um := self._marked_origin():
            return origin_um
        if noted := self._note.read():
            position_um = self._report().position_um  # the work offset was not known before
            if noted.was_left_at(position_um, self.tolerance_um):
                return noted.place_um
            self._note.write(None)
        return None

    def _marked_origin(self) -> Vector | None:
        """Also reads the work offset. If there is none to read, work positions serve as they come."""
        found = None
        with suppress(RefusalError), self._watching():
            found = grbl.parse_work_offset(self._link.command_twice("$G"), self._link.command_twice("$#"))
        tool, offset = found or (None, Vector())
        self._work_offset_um = offset * self._machine.report_unit_um
        self._is_marked = tool == ORIGIN_MARK and not self._is_locked
        return self._work_offset_um if self._is_marked else None

    def _note_place(self, position_um: Vector) -> None:
        if self.has_origin and not self._is_marked:
            self._note.write(Origin(place_um=self._origin_um, left_at_um=position_um))

    def _check_for_restart(self, position_um: Vector) -> None:
        if self._is_marked:
            holds = self._marked_origin() == self._origin_um
        else:  # only a jog that was cancelled, and hardly at exactly zero, can explain where it is
            assert self._last
            has_jumped = not abs(position_um) and abs(self._last.position_um) > self.tolerance_um
            holds = self._goal_um is not None and not has_jumped
        if not holds:
            self._note.write(None)
            raise self._restarted()

    def _set_origin(self, here: bool, cancel: threading.Event) -> Vector:
        if here:
            self._unlock()
        else:
            self._home(cancel)
        self._is_locked = False
        self._await_rest(self._report, 0)  # homing ends by running the owner's start-up lines
        with suppress(RefusalError):
            self._command(f"G92 X0 Y0 T{ORIGIN_MARK}")
        if (origin_um := self._marked_origin()) is None:
            origin_um = self._report().position_um
            self._note.write(Origin(place_um=origin_um, left_at_um=origin_um))
        return origin_um

    def _home(self, cancel: threading.Event) -> None:
        try:
            with self._watching():
                is_homed = self._link.home(LONGEST_HOMING_S, cancel)
        except RefusalError as error:
            raise InputError(
                f"{self._settings.name} cannot home (error:{error.code}). Turn homing on with $22=1 or, "
                "if it has no switches, jog to a mark and run `wormtrack home --here`."
            ) from error
        if not is_homed:
            self._is_locked = True
            raise InputError("Homing was stopped, so the stage has no origin.")

    def _report(self) -> Report:
        with self._watching():
            status = self._link.status()
        if status.state not in ("Idle", "Alarm", *MOVING):
            self.has_origin = False
            raise StageError(
                f"{self._settings.name} is in its {status.state} state. Check its buttons and door."
            )
        self._is_locked = status.state == "Alarm"
        if self._is_locked and self.has_origin:
            raise self._restarted()
        position_um = status.position * self._machine.report_unit_um
        if status.is_work_position:
            position_um += self._work_offset_um
        return Report(self._link.asked_s + self._link.byte_s, position_um, status.state in MOVING)

    def _start_move(self, start_um: Vector, goal_um: Vector) -> tuple[Ramp, Ramp] | None:
        steps = zip(goal_um - start_um, self._machine.um_per_step, strict=True)
        way_um = Vector(*(round(um / step_um) * step_um for um, step_um in steps))
        if not abs(way_um):
            return None
        self._unlock()
        self._note_place(start_um + way_um)  # where it will end if this process is killed
        try:
            self._command(grbl.jog(way_um, self._speed_um_per_s))
        except RefusalError as error:
            self._goal_um = None
            raise self._beyond_soft_limits(goal_um, way_um) if error.code == 15 else error from None
        # The ok marks the start, but a USB adapter may hold it back for 16 ms, as FTDI's do by default.
        ok_s = self._clock.now() - len("ok\r\n") * self._link.byte_s
        start_s = min(ok_s, self._link.sent_s + LONGEST_PLANNING_S)
        # Both axes keep to one straight line, at the pace of the one that is nearest its limit.
        shares = [abs(um) / abs(way_um) or 1 for um in way_um]
        limits = zip(way_um, shares, self._machine.acceleration_um_per_s2, strict=True)
        acceleration = min(limit / share for um, share, limit in limits if um)
        x_ramp, y_ramp = (
            Ramp(um, self._speed_um_per_s * share, acceleration * share, start_s)
            for um, share in zip(way_um, shares, strict=True)
        )
        return x_ramp, y_ramp

    def _beyond_soft_limits(self, goal_um: Vector, way_um: Vector) -> StageBlockedError:
        ends = zip(goal_um, self._machine.travel_um, strict=True)
        outside = Vector(*((um > 0) - (um < -travel_um) for um, travel_um in ends))
        return StageBlockedError(
            f"{self._settings.name} refused to go to {self._shown(goal_um)}, beyond its soft limits. "
            "Narrow the range in the rig file.",
            outside if abs(outside) else self._directions(way_um),
        )

    def _halt(self) -> None:
        with self._watching():
            self._link.cancel_jog()

    def _unlock(self) -> None:
        """Only for what the user asked for by hand: with an origin, the board is never locked."""
        if self._is_locked:
            self._command("$X")
            self._is_locked = False

    def _command(self, text: str) -> None:
        with self._watching():
            self._link.command(text)

    @contextmanager
    def _watching(self) -> Iterator[None]:
        """A banner or an alarm may come in place of any reply."""
        try:
            yield
        except RestartError:
            self._goal_um = None
            raise self._restarted() from None
        except AlarmError as alarm:
            self.has_origin, self._is_locked = False, True
            self._last = self._goal_um = self._trace = None
            self.on_position(self._clock.now(), None)
            with suppress(SilenceError):
                self._link.reset()  # until then it answers nothing
            self._marked_origin()  # the reset has changed the work offset
            cause = (
                "hit a limit switch" if alarm.code == 1 else "failed to home" if alarm.code > 5 else "stopped"
            )
            raise StageBlockedError(
                f"{self._settings.name} {cause} (ALARM:{alarm.code}) and may have lost steps. "
                "Check its switches and the rig's range, then run `wormtrack home`."
            ) from None
