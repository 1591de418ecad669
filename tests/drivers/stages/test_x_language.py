"""The example reports are those of Parker's OEM Series Software Reference Guide, not of hardware."""

from decimal import Decimal
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from drivers.stages.common.line_reader import LONGEST_LINE, Lines
from drivers.stages.common.ramp import Ramp
from drivers.stages.smc1n import protocol as x

QUERIES = [x.POSITION, x.STEPS_INTO_MOVE, x.IS_BUSY, x.LIMITS, x.TROUBLE, x.ACCELERATION, x.SPEED]
steps = st.integers(-(2**31), 2**31 - 1)


def test_commands_are_addressed_and_end_in_a_return():
    assert x.command(1, "D-2500") == b"1D-2500\r"


@pytest.mark.parametrize(
    ("query", "line", "value"),
    [
        (x.POSITION, b"*+0000002000", 2000),
        (x.STEPS_INTO_MOVE, b"*000433AE", 275374),
        (x.STEPS_INTO_MOVE, b"*FFFF9E58", -25000),
        (x.IS_BUSY, b"*S", False),
        (x.IS_BUSY, b"*C", True),
        (x.LIMITS, b"*E", x.Limits.HIT_POSITIVE | x.Limits.ON_POSITIVE),
        (x.TROUBLE, b"*B", x.Trouble.HOMING_FAILED),
        (x.ACCELERATION, b"*A009.90", Decimal("9.9")),
        (x.SPEED, b"*V.5", Decimal("0.5")),
        (x.POSITION, b"1PR", None),
        (x.POSITION, b"*+000002000", None),
        (x.POSITION, b"*000433AE", None),
    ],
)
def test_reports(query, line, value):
    assert query.parse(line) == value


@given(steps)
def test_positions_round_trip(count):
    assert x.POSITION.parse(b"*%+011d" % count) == count
    assert x.STEPS_INTO_MOVE.parse(b"*%08X" % (count % 2**32)) == count


@given(st.binary(max_size=20).filter(lambda line: not line.startswith(b"*")), st.sampled_from(QUERIES))
def test_noise_is_never_a_report(line, query):
    assert query.parse(line) is None


@given(st.lists(st.integers(0, 24), max_size=6))
def test_lines_do_not_depend_on_how_bytes_are_split(cuts):
    data, lines = b"1PR\r*+00000\x0002000\r\n*R\r2P", Lines()
    edges = [0, *sorted(cuts), len(data)]
    pieces = [data[start:end] for start, end in pairwise(edges)]
    assert [line for piece in pieces for line in lines.feed(piece)] == [b"1PR", b"*+0000002000", b"*R"]


def test_a_line_that_never_ends_takes_bounded_memory():
    lines = Lines()
    for _ in range(100):
        lines.feed(b"?" * 1000)
    assert len(lines.feed(b"\r")[0]) == LONGEST_LINE


@given(st.floats(-1e5, 1e5), st.floats(10, 1e5), st.floats(100, 1e6))
def test_a_ramp_covers_its_distance_without_exceeding_its_speed(distance, speed, acceleration):
    ramp = Ramp(distance, speed, acceleration)
    places = [abs(ramp.travelled(ramp.end_s * index / 50)) for index in range(51)]
    assert places[-1] == pytest.approx(abs(distance), abs=1e-6)
    for before, after in pairwise(places):
        assert -1e-6 <= after - before <= speed * ramp.end_s / 50 + 1e-6
