"""What every stage offers, and the checks that no driver may skip."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Self

from drivers.errors import InputError
from drivers.geometry import Rectangle, Vector

# With no origin the range protects nothing, so only steps that a person can watch are allowed.
LONGEST_BLIND_JOG_UM = 2000

NO_ORIGIN = (
    "The stage has no origin: it was never set, or the controller has been off since. "
    "Set it with `wormtrack home`."
)

type PositionListener = Callable[[float, Vector | None], None]


class Stage(ABC):
    """An XY stage, used from one thread. It can be opened again after close(), to reconnect.

    `on_position(time_s, position_um)` hears, in time order, every position that the controller's
    reports establish, closely enough to join with straight lines. None marks a stretch that is unknown.
    """

    can_move = True
    can_glide = False  # known once it is open
    has_origin = False
    why_no_origin = NO_ORIGIN
    why_unfit = ""  # to follow a worm, because of a setting of the controller; known once it is open

    def __init__(self, range_um: Rectangle) -> None:
        self.range_um = range_um
        self.on_position: PositionListener = lambda time_s, position_um: None

    @abstractmethod
    def open(self) -> None:
        """Connect. Moves nothing."""

    @abstractmethod
    def close(self) -> None:
        """Stop any move and disconnect. Safe to call twice, and after a fault."""

    @abstractmethod
    def read_position_um(self) -> Vector:
        """Ask the controller where the stage is."""

    @abstractmethod
    def home(self, *, here: bool = False, cancel: threading.Event | None = None) -> None:
        """Set the origin: at the home switches, or where the stage stands."""

    def forget_origin(self) -> None:
        """For when the motors have lost steps, which the controller may not know."""
        self.has_origin = False

    @abstractmethod
    def move_timing_s(self, distance_um: float) -> tuple[float, float]:
        """How long after move_to() is called the stage will start moving, and will be at rest again."""

    @abstractmethod
    def _move_to(self, target_um: Vector, cancel: threading.Event) -> Vector:
        """Make one bounded move, which ends by itself even if this process dies."""

    def move_to(self, target_um: Vector, cancel: threading.Event | None = None) -> Vector:
        """Move, wait until the stage is at rest, and return the position read back.

        Setting `cancel`, from any thread, stops the stage.
        """
        self._check_target(target_um)
        return self._move_to(target_um, cancel or threading.Event())

    def glide_to(self, target_um: Vector, duration_s: float) -> None:
        """Set off so as to arrive in about that time, in place of any running glide. Does not wait.

        It also reads the position back. Until the stage is at rest, go on reading it often.
        """
        if not self.can_glide:
            raise InputError("This stage cannot replace a running move. Use move_to().")
        self._check_target(target_um)
        self._glide_to(target_um, duration_s)

    def _glide_to(self, target_um: Vector, duration_s: float) -> None:
        raise NotImplementedError

    @property
    def is_gliding(self) -> bool:
        """Until a position has been read with the stage at rest."""
        return False

    def halt(self) -> None:  # noqa: B027
        """End any glide, and wait until the stage is at rest."""

    def _check_target(self, target_um: Vector) -> None:
        if not self.has_origin:
            raise InputError(self.why_no_origin)
        if target_um not in self.range_um:
            (left, right), (low, high) = self.range_um.x, self.range_um.y
            raise InputError(
                f"{target_um.x:g}, {target_um.y:g} µm is outside the rig's range (x {left:g} to {right:g}, "
                f"y {low:g} to {high:g}). The stage was not moved."
            )

    def jog(self, step_um: Vector, cancel: threading.Event | None = None) -> Vector:
        """Move by a step. This is the one move allowed without an origin."""
        target_um = self.read_position_um() + step_um
        if self.has_origin:
            return self.move_to(target_um, cancel)
        if not abs(step_um) <= LONGEST_BLIND_JOG_UM:
            raise InputError(
                f"Until the origin is set, a jog may be at most {LONGEST_BLIND_JOG_UM} µm. "
                "Take smaller steps, or run `wormtrack home`."
            )
        return self._move_to(target_um, cancel or threading.Event())

    def __enter__(self) -> Self:
        self.open()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
