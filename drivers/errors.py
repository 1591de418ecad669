"""The errors that callers handle differently. Each message gives the fact and the next step."""

from drivers.geometry import Vector


class WormtrackError(Exception):
    """Something went wrong that the user can understand and act on."""


class InputError(WormtrackError):
    """The call, a setting or a file is wrong, and nothing was changed."""


class CameraError(WormtrackError):
    """The camera is missing, busy or has stopped working."""


class StageError(WormtrackError):
    """The stage is missing, busy or has stopped answering."""


class StageBlockedError(StageError):
    """The stage answers, but a limit switch or a stall ended its move."""

    def __init__(self, message: str, directions: Vector | None = None) -> None:
        super().__init__(message)
        self.directions = directions or Vector()  # ±1 on each axis that could not go on, else 0


class DiskError(WormtrackError):
    """The disk is full or has refused a write."""
