"""Stages on simulated controllers, and Micro-Manager's demo devices, for the tests that share them."""

import os
from contextlib import contextmanager
from unittest.mock import patch

import pytest

from drivers.clock import SystemClock, VirtualClock
from drivers.stages.common.origin_note import OriginNote
from drivers.stages.grbl.stage import GrblStage
from drivers.stages.settings import StageSettings
from drivers.stages.smc1n.stage import Smc1nStage
from drivers.stages.zaber.stage import ZaberStage
from hardware_sim.controller.makes import switched_on
from hardware_sim.controller.port import SimulatedPort
from hardware_sim.controller.zaber_line import SimulatedZaberLine
from hardware_sim.faults import Fault, Faults
from hardware_sim.settings import SimSettings

RANGE = {"x_range_um": (-9000, 9000), "y_range_um": (-3000, 8000)}
needs_pty = pytest.mark.skipif(not hasattr(os, "openpty"), reason="this system has no ptys")

DEMO_DEVICES = """
Device,Hub,DemoCamera,DHub
Device,Camera,DemoCamera,DCam
Device,XY,DemoCamera,DXYStage
Device,Z,DemoCamera,DStage
Parent,Camera,Hub
Parent,XY,Hub
Parent,Z,Hub
Property,Core,Initialize,1
Property,Core,Camera,Camera
Property,Core,XYStage,XY
Property,Camera,Mode,Fluorescent Beads
"""


def demo_config(folder, *more_lines):
    path = folder / "demo.cfg"
    path.write_text(DEMO_DEVICES + "\n".join(more_lines) + "\n")
    return path


class Wired(SimulatedPort):
    """A controller just switched on, in virtual time. Keeps what was sent, and can tamper with replies."""

    def __init__(self, kind, *faults, world=None, clock=None, **settings):
        self.kind = kind
        self.clock = clock or VirtualClock()
        self.settings = StageSettings(driver="sim", **{"baud": 115_200} | RANGE | settings)
        world = SimSettings(controller=kind, backlash_um=0, **world or {})
        self.controller = switched_on(self.settings, world, Faults(self.clock, map(Fault.parse, faults)))
        super().__init__(self.controller, self.clock)
        self.note = OriginNote()
        self.sent = b""
        self.incoming = lambda data: data

    def stage(self):
        """As a new process would make it."""
        if self.kind == "zaber":
            line = SimulatedZaberLine(self, self.settings, self.clock)
            return ZaberStage(self.settings, self.clock, line, self.note)
        if self.kind == "grbl":
            return GrblStage(self.settings, self.clock, self, self.note)
        return Smc1nStage(self.settings, self.clock, self)

    def homed(self, here=True):
        stage = self.stage()
        stage.open()
        stage.home(here=here)
        self.sent = b""
        return stage

    def write(self, data):
        self.sent += data
        super().write(data)

    def read(self, timeout_s):
        return self.incoming(super().read(timeout_s))

    def true_um(self, later_s=0):
        return self.controller.table_um_at(self.clock.now() + later_s)

    def power_cycle(self):
        self.controller.power_cycle(self.clock.now())
        self.clock.sleep(2)

    def spoil_once(self, old, new):
        def spoil(data):
            if old in data:
                self.incoming = lambda data: data
            return data.replace(old, new)

        self.incoming = spoil


@contextmanager
def served(kind, serve, *faults, **settings):
    """Yields the controller, in real time, and the settings of a rig that reaches it."""
    wired = Wired(kind, *faults, clock=SystemClock(), **settings)
    # pyserial would sleep for 0.3 s after closing a socket.
    with serve(wired.controller) as port, patch("serial.urlhandler.protocol_socket.time"):
        keys = {"port": port, "um_per_step": 0.2, "baud": 115_200, "reply_timeout_s": 10}
        yield wired, StageSettings(driver=kind, **keys | RANGE | settings)
