"""The simulated Zaber devices against requests that zaber-motion 10.3.0 sent, and replies that it took."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardware_sim.controller.zaber import checksum
from tests.hardware import Wired

BYTE_S = 10 / 115_200
EXCHANGES = [
    ("/0 0 00:00", "@01 0 00 OK IDLE -- 0\r\n@02 0 00 OK IDLE -- 0"),
    ("/1 0 14 get deviceid:3D", "@01 0 14 OK IDLE -- 50081"),
    ("/1 0 16 get version:72", "@01 0 16 OK IDLE -- 7.30"),
    ("/1 1 02 home:33", "@01 1 02 OK BUSY -- 0"),
    ("/1 1 03:FB", "@01 1 03 OK IDLE -- 0"),
    ("/1 1 04 move abs 10000:BC", "@01 1 04 OK BUSY -- 0"),
    ("/1 1 06 get pos:26", "@01 1 06 OK IDLE -- 10000"),
    ("/1 1 07 move rel -200:DE", "@01 1 07 OK BUSY -- 0"),
    ("/1 1 08 move vel -1638:99", "@01 1 08 OK BUSY -- 0"),
    ("/1 1 10 stop:17", "@01 1 10 OK BUSY -- 0"),
    ("/1 1 12 move abs 9000000:55", "@01 1 12 RJ IDLE -- BADDATA"),
]


def homed(**settings):
    controller = Wired("zaber", **settings).controller
    for unit in controller.units.values():
        unit.take_as_homed(125_000)
    return controller


def test_the_recorded_exchanges():
    controller = homed()
    for index, (request, reply) in enumerate(EXCHANGES):
        assert checksum(request[1:-3]) == request[-2:]
        controller.write(3 * index, f"{request}\n".encode())
        assert controller.read(3 * index + 1)[0].decode() == f"{reply}\r\n"


def test_bytes_take_line_time():
    controller = homed()
    controller.write(0, b"/1 1 get pos\n")
    assert controller.read(0.001 + 37.9 * BYTE_S)[0] == b""
    assert controller.read(0.001 + 38.1 * BYTE_S)[0] == b"@01 1 OK IDLE -- 125000\r\n"


@pytest.mark.parametrize("request_", [b"/3 1 get pos\n", b"/1 1 06 get pos:27\n", b"1 1 get pos\n"])
def test_a_wrong_address_or_checksum_gets_no_reply(request_):
    controller = homed()
    controller.write(0, request_)
    assert controller.read(1)[0] == b""


def test_the_whole_device_answers_for_each_axis():
    controller = homed(addresses=(1, 1), axes=(1, 2))
    controller.write(0, b"/1 2 move rel 7\n")
    controller.read(1)
    controller.write(1, b"/get pos\r")
    assert controller.read(2)[0] == b"@01 0 OK IDLE -- 125000 125007\r\n"


def test_a_velocity_move_runs_to_the_end_of_travel():
    controller = homed()
    controller.write(0, b"/1 move vel 16384\n")
    assert controller.table_um_at(1).x == pytest.approx(2000, rel=0.01)
    assert controller.table_um_at(99).x == pytest.approx(25_000)


@given(st.lists(st.tuples(st.integers(120_000, 130_000), st.integers(1000, 40_960)), min_size=1, max_size=6))
def test_replaced_moves_never_jump_and_end_at_the_last_target(moves):
    controller = homed()
    for index, (target, speed) in enumerate(moves):
        controller.write(0.03 * index, f"/1 1 move abs {target} {speed} 41\n".encode())
    places_um = [controller.table_um_at(ms / 1000).x for ms in range(200)]
    speeds = [1000 * (later - earlier) for earlier, later in pairwise(places_um)]
    assert max(abs(later - earlier) for earlier, later in pairwise(speeds)) < 51
    assert controller.table_um_at(99).x == pytest.approx(
        (moves[-1][0] - 125_000) * 0.2, abs=0.1 * len(moves) + 0.01
    )


WORDS = st.sampled_from(
    [*b"/ /1 1 0 -5 99999999999 move abs rel vel home stop get set pos accel limit.max : \xff".split(), b"\n"]
)


@given(st.lists(WORDS, max_size=40).map(b" ".join))
def test_no_input_takes_the_table_past_its_sensors_or_silences_the_devices(data):
    controller = homed()
    controller.write(0, data)
    controller.write(100, b"\n/2 1 77\n")
    assert b"@02 1 77 OK" in controller.read(101)[0]
    assert max(map(abs, controller.table_um_at(999))) <= 25_001
