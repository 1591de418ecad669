"""The simulated indexers against the behaviour in Parker's manual."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from drivers.clock import VirtualClock
from drivers.stages.settings import StageSettings
from hardware_sim.controller.smc1n import XController
from hardware_sim.faults import Faults
from hardware_sim.settings import SimSettings

BYTE_S = 10 / 9600


def controller_after(data, **world):
    controller = XController(StageSettings(driver="sim"), SimSettings(**world), Faults(VirtualClock()))
    controller.write(0, data)
    return controller


def test_the_echo_comes_first_and_bytes_take_line_time():
    controller = controller_after(b"1PR\r")
    assert controller.read(17.9 * BYTE_S)[0] == b"1PR\r"
    assert controller.read(18.1 * BYTE_S)[0] == b"*+0000000000\r"


def test_a_bare_go_turns_every_unit_one_revolution():
    assert controller_after(b"G\r1PR 2PR ", echo=False).read(5)[0] == b"*+0000025000\r" * 2


def test_position_is_held_back_during_a_move_and_the_offset_is_not():
    controller = controller_after(b"1D-25000\r1G\r1PR\r", echo=False)
    controller.write(0.5, b"1W3\r1R\r")
    offset, status = controller.read(0.9)[0].split()
    assert int(offset[1:], 16) - 2**32 == pytest.approx(-25_000 * (0.5 - 8 * BYTE_S - 0.005), abs=1)
    assert status == b"*B"
    assert controller.read(2)[0] == b"*-0000025000\r"


def test_moves_queue_and_absolute_mode_takes_targets():
    controller = controller_after(b"1D100\r1G\r1G\r1PR\r1MPA\r1D-50\r1G\r1PR\r", echo=False)
    assert controller.read(5)[0] == b"*+0000000200\r*-0000000050\r"


def test_a_setting_out_of_range_is_dropped_silently():
    assert controller_after(b"1V2\r1V51\r1V\r", echo=False).read(1)[0] == b"*V2.00\r"


def test_a_limit_ends_the_move_and_loses_the_queued_report():
    controller = controller_after(b"1V50\r1D200000\r1G\r1PR\r", echo=False)
    controller.write(5, b"1R\r1RA\r1PR\r")
    assert controller.read(6)[0] == b"*S\r*E\r*+0000125000\r"


def test_stop_ramps_down_and_empties_the_buffer():
    controller = controller_after(b"1A10\r1G\r1G\r1PR\r", echo=False, backlash_um=0)
    controller.write(0.5, b"1S\r")
    assert controller.read(9)[0] == b""
    assert controller.table_um_at(9).x == pytest.approx(5000 * (0.5 - 5 * BYTE_S), abs=0.5)


def test_a_restart_is_deaf_for_a_second_and_forgets_everything():
    controller = controller_after(b"1A5\r1D100\r1G\r", echo=False)
    for time_s, data in ((1, b"Z\r"), (1.9, b"1R\r"), (2.1, b"1PR\r1A\r")):
        controller.write(time_s, data)
    assert controller.read(3)[0] == b"*+0000000000\r*A100.00\r"


def test_the_table_lags_by_the_backlash_on_turning_round():
    controller = controller_after(b"1D500\r1G\r1D-100\r1G\r", backlash_um=6)
    assert controller.table_um_at(5).x == pytest.approx(80 + 3)


WORDS = st.sampled_from(
    [*b"1 2 G GH D A V MR S K PR W3 RA PZ MPA MC - + . 0 7 99999999999".split(), b"\r", b" ", b"\xff"]
)


@given(st.lists(WORDS, max_size=40).map(b"".join))
def test_no_input_takes_the_table_past_its_switches_or_silences_the_controller(data):
    controller = controller_after(data)
    controller.write(100, b"\rK\rZ\r")
    controller.write(102, b"1R\r")
    assert controller.read(103)[0].endswith(b"*R\r")
    assert max(map(abs, controller.table_um_at(103))) <= 25_001
