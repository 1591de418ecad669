"""The stage of a rig that has none."""

import threading

from drivers.clock import Clock
from drivers.errors import InputError
from drivers.geometry import Rectangle, Vector
from drivers.stage import Stage


class FixedStage(Stage):
    can_move = False
    has_origin = True

    def __init__(self, clock: Clock) -> None:
        super().__init__(Rectangle((0, 0), (0, 0)))
        self._clock = clock

    def open(self) -> None:
        """There is nothing to connect to."""

    def close(self) -> None:
        """There is nothing to release."""

    def read_position_um(self) -> Vector:
        self.on_position(self._clock.now(), Vector())
        return Vector()

    def home(self, *, here: bool = False, cancel: threading.Event | None = None) -> None:
        if not here:
            raise InputError('This rig has no stage to home: its [stage] driver is "none".')

    def move_timing_s(self, distance_um: float) -> tuple[float, float]:
        return 0, 0

    def _move_to(self, target_um: Vector, cancel: threading.Event) -> Vector:
        return self.read_position_um()
