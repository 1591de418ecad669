"""One line of the doctor's report."""

from enum import StrEnum
from typing import NamedTuple


class Outcome(StrEnum):
    OK = "ok"
    NOTE = "note"  # recording may work, but read this
    FAILED = "FAILED"


class Result(NamedTuple):
    subject: str
    text: str
    outcome: Outcome = Outcome.OK
    advice: tuple[str, ...] = ()

    def __str__(self) -> str:
        lines = [f"{self.outcome:<7}{self.subject:<13}{self.text}"]
        return "\n".join(lines + [f"{'':<20}- {advice}" for advice in self.advice])
