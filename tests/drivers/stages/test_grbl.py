"""The grbl driver against the simulated board, and its parsers against lines from real firmware."""

import os
import re
import threading
from contextlib import suppress
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from drivers.errors import InputError, StageBlockedError, StageError
from drivers.geometry import Vector
from drivers.stages.grbl import protocol
from drivers.stages.grbl.stage import GrblStage, grbl_port
from hardware_sim.controller.grbl_parser import GrblError
from hardware_sim.serve import served_on_pty
from tests.hardware import Wired, needs_pty, served
from tracker.steering.stage_path import StagePath


def grbl(*faults, board=None, **keys):
    wired = Wired("grbl", *faults, **keys)
    wired.controller.settings.update(board or {})
    return wired


def keeping_no_mark(*faults, says_ok=False, **keys):
    """A firmware that only jogs, homes and lists its settings, and does not lock itself at a restart."""
    wired = grbl(*faults, **keys)
    wired.controller.settings[22] = 0
    obey = wired.controller._obey

    def obey_less(time_s, line):
        if line.startswith(("$$", "$J", "$H", "$X")):
            return obey(time_s, line)
        if says_ok:
            return ["ok"]
        raise GrblError(3)

    wired.controller._obey = obey_less
    return wired


def near(x_um, y_um):
    return pytest.approx((x_um, y_um), abs=4)  # one step


@pytest.mark.parametrize(
    ("line", "status"),
    [
        (b"<Idle|MPos:1.000,-0.500,0.000|FS:0,0|Pn:PXYZRHS>", ("Idle", Vector(1, -0.5), False)),
        (b"<Jog|MPos:-2.996,2.000,0.000|FS:0,0|WCO:0.000,0.000,0.000>", ("Jog", Vector(-2.996, 2), False)),
        (b"<Hold:0|WPos:0.0394,0.0000,0.0000|FS:0,0|Ov:100,100,100>", ("Hold", Vector(0.0394, 0), True)),
        (b"<Idle,MPos:0.000,0.000,0.000,WPos:0.000,0.000,0.000>", None),  # 0.9, which cannot jog
        (b"<Idle|MPos:1.000,-0.5", None),
    ],
)  # fmt: skip
def test_status_reports(line, status):
    assert protocol.parse_status(line) == status


PIECES = [
    *b"< > | , : - . 0 9 1.000 Idle MPos $100= $13= [G92: [GC: G54 T ] error ALARM inf \xff".split(),
    b" ",
]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=14).map(b"".join), max_size=3))
def test_noise_is_never_taken_for_a_listing_or_a_position(lines):
    assert protocol.parse_machine(lines) is None
    assert protocol.parse_work_offset(lines, lines) is None
    assert not any(protocol.parse_status(line + b"x") for line in lines)


@given(st.floats(-2e6, 2e6), st.floats(-2e6, 2e6), st.floats(10, 1e6))
def test_a_jog_has_no_exponent_and_fits_a_line(x_um, y_um, speed_um_per_s):
    line = protocol.jog(Vector(x_um, y_um), speed_um_per_s)
    words = re.fullmatch(r"\$J=G91 G21 X(-?\d+\.\d+) Y(-?\d+\.\d+) F(\d+\.\d+)", line)
    assert len(line) < 80
    assert [1000 * float(mm) for mm in words.groups()] == pytest.approx(
        [x_um, y_um, 60 * speed_um_per_s], abs=0.6
    )


def test_connecting_moves_unlocks_and_stores_nothing():
    wired = grbl()
    with wired.stage() as stage:
        assert not stage.has_origin
    assert re.fullmatch(rb"(\?|\x18|\$[$G#]\n)+", wired.sent)
    assert wired.controller.state == "Alarm"


def test_a_move_is_one_jog_in_millimetres_a_minute():
    wired = grbl()
    wired.homed().move_to(Vector(1000, -500))
    assert wired.sent.rstrip(b"?") == b"$J=G91 G21 X1.00000 Y-0.50000 F300.000\n"


@pytest.mark.parametrize("board", [{}, {13: 1}, {10: 0}, {10: 0, 13: 1}, {22: 0}])
def test_the_origin_lasts_to_the_next_command_whatever_the_reports_say(board):
    wired = grbl(board=board)
    wired.controller.stored_offset_mm = [7, -3]
    stage = wired.homed()
    stage.move_to(Vector(400, 400))
    stage.home(here=True)
    stage.close()
    with wired.stage() as stage:
        assert tuple(stage.move_to(Vector(-1000, 200))) == near(-1000, 200)
    assert tuple(wired.true_um()) == near(-600, 600)


def test_a_board_that_restarts_on_opening_has_no_origin_and_says_what_to_do():
    wired = grbl(world={"restarts_on_connecting": True})
    stage = wired.homed()
    assert tuple(stage.move_to(Vector(100, 0))) == near(100, 0)
    with wired.stage() as stage, pytest.raises(InputError, match="--home-here"):
        stage.move_to(Vector())


@pytest.mark.parametrize("intrusion", [b"\x18", b"G92 X5\n", b"!"])
def test_a_reset_a_hold_or_another_programs_gcode_voids_the_origin(intrusion):
    wired = grbl()
    wired.homed().close()
    wired.write(intrusion)
    wired.clock.sleep(1)
    with wired.stage() as stage:
        assert not stage.has_origin
        assert tuple(stage.jog(Vector(40, 0))) == near(40, 0)
    assert b"~" not in wired.sent


@pytest.mark.parametrize("board", [{}, {22: 0}])
@pytest.mark.parametrize("banner", [b"Grbl", b"Gsbl"])
def test_a_restart_is_noticed_even_if_its_banner_is_garbled(board, banner):
    wired = grbl(board=board)
    stage = wired.homed()
    stage.move_to(Vector(200, 0))
    wired.spoil_once(b"Grbl", banner)
    wired.power_cycle()
    with pytest.raises(StageError, match="restarted"):
        stage.read_position_um()
    assert not stage.has_origin


@pytest.mark.parametrize("says_ok", [False, True])
@pytest.mark.parametrize("board", [{}, {10: 0, 13: 1}])
def test_with_no_mark_the_origin_lasts_while_the_stage_is_where_it_was_left(says_ok, board):
    wired = keeping_no_mark(says_ok=says_ok, board=board)
    wired.controller.stored_offset_mm = [7, -3]
    with wired.stage() as stage:
        stage.jog(Vector(400, 400))
        stage.home(here=True)
    for x_um in (-1000, 200):
        with wired.stage() as stage:
            assert tuple(stage.move_to(Vector(x_um, 200))) == near(x_um, 200)
    assert tuple(wired.true_um()) == near(600, 600)
    wired.write(b"$J=G91 X1 F300\n")  # by another program
    wired.clock.sleep(1)
    with wired.stage() as stage:
        assert not stage.has_origin


def test_with_no_mark_a_restart_at_zero_voids_the_origin():
    wired = keeping_no_mark(world={"restarts_on_connecting": True})
    wired.homed().close()
    with wired.stage() as stage:
        assert not stage.has_origin


def test_with_no_mark_a_cancelled_jog_keeps_the_origin_and_an_unannounced_restart_does_not():
    wired, cancel = keeping_no_mark(), threading.Event()
    stage = wired.homed()
    stage.on_position = lambda time_s, position_um: position_um and position_um.x > 100 and cancel.set()
    stopped_um = stage.move_to(Vector(9000, 0), cancel)
    assert 100 < stopped_um.x < 8000
    stage.close()
    stage.open()
    assert (stage.has_origin, stage.read_position_um()) == (True, stopped_um)
    wired.spoil_once(b"Grbl", b"Gsbl")
    wired.power_cycle()
    with pytest.raises(StageError, match="restarted"):
        stage.read_position_um()


def test_homing_finds_the_switches():
    wired = grbl()
    wired.controller.axes[0].home_switch, wired.controller.axes[1].home_switch = 500, 250
    wired.homed(here=False).move_to(Vector(-100, -100))
    assert tuple(wired.true_um()) == near(1900, 900)


def test_homing_that_is_off_fails_or_is_stopped_leaves_no_origin():
    with pytest.raises(InputError, match=r"error:5.*--here"):
        grbl(board={22: 0}).homed(here=False)
    wired, cancel = grbl(), threading.Event()
    wired.controller.axes[0].home_switch = None
    with wired.stage() as stage:
        cancel.set()
        with pytest.raises(InputError, match="stopped"):
            stage.home(cancel=cancel)
        assert abs(wired.true_um(60)) < 100
        with pytest.raises(StageBlockedError, match=r"failed to home \(ALARM:9\)"):
            stage.home()
        assert not stage.has_origin


def test_a_soft_limit_refuses_the_jog_and_keeps_the_origin():
    wired = grbl(board={20: 1})
    stage = wired.homed()
    with pytest.raises(StageBlockedError, match="soft limits") as blocked:
        stage.move_to(Vector(-100, 100))
    assert (blocked.value.directions, wired.true_um()) == (Vector(0, 1), Vector())
    assert tuple(stage.move_to(Vector(-100, 0))) == near(-100, 0)


@pytest.mark.parametrize("alarm", [b"ALARM", b"ALAXM"])
def test_a_limit_switch_costs_the_origin_and_can_be_jogged_off(alarm):
    wired = grbl("limit-switch@0+99")
    stage = wired.homed()
    wired.spoil_once(b"ALARM", alarm)
    with pytest.raises(StageBlockedError, match=r"limit switch \(ALARM:1\)"):
        stage.move_to(Vector(1000, 0))
    assert not stage.has_origin
    stage.jog(Vector(-60, 0))
    assert tuple(wired.true_um()) == near(40, 0)


def test_a_board_left_deaf_by_a_limit_is_woken():
    wired = grbl("limit-switch@0+99")
    wired.write(b"$X\n$J=G91 X1 F300\n")
    wired.clock.sleep(5)
    with wired.stage() as stage:
        assert tuple(stage.read_position_um()) == near(100, 0)


@pytest.mark.parametrize(("faults", "keeps_origin"), [([], True), (["limit-switch@0+99"], False)])
def test_reconnecting_resets_only_a_board_that_stays_silent(faults, keeps_origin):
    wired = grbl("missing-replies@5+10", *faults)
    stage = wired.homed()
    wired.clock.sleep_until(4.95)
    with pytest.raises(StageError, match="no readable answer"):
        stage.move_to(Vector(1000, 0))
    stage.close()
    while wired.clock.now() < 40:
        with suppress(StageError):
            stage.open()
            break
    assert tuple(stage.read_position_um()) == pytest.approx(tuple(wired.true_um()), abs=4)
    assert (stage.has_origin, b"\x18" in wired.sent) == (keeps_origin, not keeps_origin)


def test_a_jog_interrupted_before_its_ok_is_still_cancelled():
    def interrupt(timeout_s):
        raise KeyboardInterrupt

    wired = grbl()
    stage = wired.homed()
    wired.read, read = interrupt, wired.read
    with pytest.raises(KeyboardInterrupt):
        stage.move_to(Vector(9000, 0))
    wired.read = read
    stage.close()
    assert wired.true_um(60).x < 20


def test_it_asks_at_most_ten_times_a_second_and_jogs_only_when_idle():
    wired, asked_s = grbl(), []
    stage, write = wired.homed(), wired.write

    def watched(data):
        asked_s.extend([wired.clock.now()] if data == b"?" else [])
        assert not data.startswith(b"$J") or wired.controller.state == "Idle"
        write(data)

    wired.write = watched
    for x_um in (8, 16, 3000, 0):
        stage.move_to(Vector(x_um, 0))
    assert min(later - earlier for earlier, later in pairwise(asked_s)) > 0.0999


def test_an_adapter_that_holds_replies_back_does_not_shift_the_positions_of_a_move():
    wired, path = grbl(board={120: 200, 121: 200}), StagePath((0, 0))
    stage = wired.homed()
    wired.incoming = lambda data: wired.clock.sleep(0.016) or data
    stage.on_position, start_s = path.add, wired.clock.now()
    stage.move_to(Vector(600, 0))
    times_s = [start_s + ms / 1000 for ms in range(1, int(1000 * (path.known_until_s - start_s)))]
    worst_um = max(abs(path.at(s).table_um - wired.controller.table_um_at(s)) for s in times_s)
    assert worst_um <= 5000 * 0.006  # the board's planning time is still unknown


def test_a_wrong_digit_is_not_believed():
    wired = grbl()
    stage = wired.homed()
    wired.spoil_once(b"MPos:0.000", b"MPos:8.000")
    assert stage.read_position_um() == Vector()


def test_a_silent_board_is_reported():
    with pytest.raises(StageError, match=r"no readable answer.*GRBL 1\.1"):
        grbl("missing-replies@0+99").stage().open()


@needs_pty
def test_through_pyserial_the_port_is_left_so_that_opening_it_again_restarts_nothing():
    import termios

    with served("grbl", served_on_pty) as (wired, settings):
        terminal = os.open(settings.port, os.O_RDWR | os.O_NOCTTY)
        modes = termios.tcgetattr(terminal)
        modes[2] |= termios.HUPCL
        termios.tcsetattr(terminal, termios.TCSANOW, modes)
        with GrblStage(settings, wired.clock, grbl_port(settings)) as stage:
            stage.home(here=True)
            assert tuple(stage.move_to(Vector(40, -20))) == near(40, -20)
        hangs_up = termios.tcgetattr(terminal)[2] & termios.HUPCL
        os.close(terminal)
    assert not hangs_up
