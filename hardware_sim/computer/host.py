"""Faults of the computer itself."""

import os
import signal
import time

from hardware_sim.faults import FaultKind, Faults

CLOCK_JUMP_S = -3600
KILLED_STATUS = 137

_system_time = time.time


class Host:
    """These act on the whole process, as the real ones do."""

    def __init__(self, faults: Faults) -> None:
        self._faults = faults
        self._interrupts = 0
        self._has_jumped = False

    def act(self) -> None:
        if self._faults.struck(FaultKind.PROCESS_KILLED):
            os._exit(KILLED_STATUS)
        if self._faults.struck(FaultKind.PROGRAM_ERROR):
            raise RuntimeError("a simulated error in the capture thread")
        if self._faults.struck(FaultKind.CTRL_C) > self._interrupts:
            self._interrupts += 1
            signal.raise_signal(signal.SIGINT)
        self.set_clock(jumped=self._faults.active(FaultKind.CLOCK_JUMP))

    def set_clock(self, *, jumped: bool) -> None:
        if jumped != self._has_jumped:
            self._has_jumped = jumped
            time.time = (lambda: _system_time() + CLOCK_JUMP_S) if jumped else _system_time
