"""Requests and replies of Zaber's ASCII protocol, whatever carries them."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from drivers.errors import StageError
from drivers.stages.settings import StageSettings

# One unit of the protocol's speeds and accelerations, in microsteps and seconds.
SPEED_UNIT = 1 / 1.6384
ACCELERATION_UNIT = 10_000 / 1.6384


class Request(NamedTuple):
    device: int
    axis: int  # 0 is the whole device
    command: str


class Reply(NamedTuple):
    verdict: str  # OK or RJ
    status: str  # IDLE or BUSY
    flag: str  # the most serious warning, or --
    data: str


class ZaberLine(Protocol):
    def open(self) -> None: ...

    def ask(self, requests: Sequence[Request]) -> list[Reply]:
        """Sends them all before waiting for the first reply."""

    def close(self) -> None: ...


def no_reply(settings: StageSettings, request: Request) -> StageError:
    return StageError(
        f"{settings.name} gave no readable answer to /{request.device} {request.axis} {request.command} "
        f"within {settings.reply_timeout_s:g} s. Check its power and cable, baud and addresses in the "
        "rig file, and that it is set to the ASCII protocol."
    )
