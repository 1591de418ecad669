"""The cable between a driver and a simulated controller in the same process."""

from drivers.clock import Clock
from drivers.errors import StageError
from hardware_sim.controller.base import Controller
from hardware_sim.faults import FaultKind


class SimulatedPort:
    def __init__(self, controller: Controller, clock: Clock) -> None:
        self._controller = controller
        self._clock = clock

    def open(self) -> None:
        self._check_cable()
        self._controller.connect(self._clock.now())

    def write(self, data: bytes) -> None:
        self._check_cable()
        self._controller.write(self._clock.now(), data)

    def read(self, timeout_s: float) -> bytes:
        deadline_s = self._clock.now() + timeout_s
        while True:
            self._check_cable()
            data, next_s = self._controller.read(self._clock.now())
            if data or self._clock.now() >= deadline_s:
                return data
            self._clock.sleep_until(min(next_s, deadline_s))

    def close(self) -> None:
        """There is nothing to release."""

    def _check_cable(self) -> None:
        if self._controller.faults.active(FaultKind.CABLE_PULLED):
            raise StageError("The simulated stage's cable is pulled. Check the cable.")
