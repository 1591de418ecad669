"""Parker Compumotor's X language as bytes and values. Does no I/O."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from enum import Flag


def command(address: int, text: str) -> bytes:
    """Always addressed: every unit on the chain obeys a bare command, and one may drive the focus."""
    return f"{address}{text}\r".encode("ascii")


@dataclass(frozen=True)
class Query[T]:
    text: str
    pattern: re.Pattern[bytes]
    convert: Callable[[str], T]

    def parse(self, line: bytes) -> T | None:
        """The value reported, or None if the line is an echo, another report or noise."""
        match = self.pattern.fullmatch(line)
        return self.convert(match[1].decode("ascii")) if match else None


class Limits(Flag):
    HIT_POSITIVE = 1
    HIT_NEGATIVE = 2
    ON_POSITIVE = 4
    ON_NEGATIVE = 8


class Trouble(Flag):
    STALLED = 1
    HOMING_FAILED = 2


def _twos_complement(digits: str) -> int:
    return int.from_bytes(bytes.fromhex(digits), signed=True)


def _setting(name: str) -> Query[Decimal]:
    # A Decimal keeps the number of digits, which the manual leaves open.
    return Query(name, re.compile(rb"\*%b[ =:]*\+?(\d+\.?\d*|\.\d+)" % name.encode()), Decimal)


POSITION = Query("PR", re.compile(rb"\*([+-]\d{10})"), int)  # held back until a move ends
STEPS_INTO_MOVE = Query("W3", re.compile(rb"\*([0-9A-Fa-f]{8})"), _twos_complement)
IS_BUSY = Query("R", re.compile(rb"\*([RBSC])"), lambda letter: letter in "BC")
LIMITS = Query("RA", re.compile(rb"\*([@-O])"), lambda letter: Limits(ord(letter) - 0x40))
TROUBLE = Query("RC", re.compile(rb"\*([@-C])"), lambda letter: Trouble(ord(letter) - 0x40))
ACCELERATION = _setting("A")
SPEED = _setting("V")
STEPS_PER_REV = _setting("MR")


def shows(report: Decimal, value: Decimal) -> bool:
    """Whether a report is this value, rounded or cut to the report's number of digits."""
    return abs(report - value) < _last_digit(report) or abs(report - value) <= value / 500


def is_exactly(report: Decimal, value: Decimal) -> bool:
    """To the value's own digits. A unit that keeps numbers in binary may be off in those beyond."""
    return abs(report - value) <= min(_last_digit(value) / 5, Decimal("0.02"))


def _last_digit(number: Decimal) -> Decimal:
    return Decimal(1).scaleb(int(number.as_tuple().exponent))
