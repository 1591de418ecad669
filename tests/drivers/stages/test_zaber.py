"""The zaber driver against the simulated devices, in virtual time and through the maker's library."""

import re
import threading

import pytest

from drivers.errors import InputError, StageBlockedError, StageError
from drivers.geometry import Vector
from drivers.stages.common.origin_note import OriginNote
from drivers.stages.settings import StageSettings
from drivers.stages.zaber.link import LibraryLine, exchange_logged
from drivers.stages.zaber.protocol import Request
from drivers.stages.zaber.stage import ZaberStage
from hardware_sim.controller.zaber_axis import RejectedError
from hardware_sim.controller.zaber_line import SimulatedZaberLine
from hardware_sim.serve import served_on_pty, served_on_socket
from tests.hardware import RANGE, Wired, needs_pty, served
from tracker.steering.stage_path import StagePath

pytestmark = pytest.mark.usefixtures("zaber_library")


def zaber(*faults, **settings):
    return Wired("zaber", *faults, **settings)


def commands(wired):
    return [re.sub(r"^/\d \d \d\d |:..$", "", line) for line in wired.sent.decode().splitlines()]


def refuse(wired, pattern, reason="BADCOMMAND", times=1000):
    """Makes the Y axis reject the commands that match."""
    unit, chances = wired.controller.units[2, 1], iter(range(times, 0, -1))
    obey = unit.obey

    def obey_less(time_s, words):
        if re.fullmatch(pattern, " ".join(words)) and next(chances, 0):
            raise RejectedError(reason)
        return obey(time_s, words)

    unit.obey = obey_less


def near(x_um, y_um):
    return pytest.approx((x_um, y_um), abs=0.21)


def test_connecting_only_asks():
    wired = zaber()
    with wired.stage() as stage:
        assert not stage.has_origin
    assert {command.split()[0] for command in commands(wired)} == {"get", "warnings"}


def test_homing_puts_the_origin_at_the_sensors_for_later_commands():
    wired = zaber()
    wired.homed(here=False).close()
    with wired.stage() as stage:
        assert tuple(stage.move_to(Vector(100, 200))) == near(100, 200)
    assert tuple(wired.true_um()) == near(-24_900, -24_800)


def test_an_origin_set_here_leaves_homed_devices_their_own_coordinates():
    wired = zaber()
    stage = wired.homed(here=False)
    stage.move_to(Vector(3000, 4000))
    stage.home(here=True)
    assert not any(command.startswith("set") for command in commands(wired))
    with wired.stage() as stage:
        stage.move_to(Vector(-1000, 0))
    assert tuple(wired.true_um()) == near(-23_000, -21_000)


def test_an_origin_set_here_gives_a_position_only_to_the_axis_that_lacks_one():
    wired = zaber()
    wired.homed(here=False).close()
    wired.controller.units[2, 1].restart(wired.clock.now())
    with wired.stage() as stage:
        stage.home(here=True)
        with pytest.raises(StageBlockedError, match="its own limits"):
            stage.move_to(Vector(-100, 0))  # X is still known to be at its end


def test_a_device_that_takes_no_position_must_be_homed():
    wired = zaber()
    refuse(wired, "set pos .*")
    with pytest.raises(StageError, match="without --here"):
        wired.homed()


@pytest.mark.parametrize(
    ("pattern", "reason", "times"),
    [
        (r"move abs \d+ .*", "BADDATA", 1),
        ("get (maxspeed|accel)", "BADCOMMAND", 1000),
        ("warnings.*", "BADCOMMAND", 1000),
        ("move .*", "AGAIN", 2),
        ("get pos", "AGAIN", 2),
    ],
)
def test_a_device_that_refuses_what_is_not_essential_still_moves_and_shows_a_restart(pattern, reason, times):
    wired = zaber()
    refuse(wired, pattern, reason, times)
    stage = wired.homed(here=False)
    for um in (100, 300):
        assert tuple(stage.move_to(Vector(um, um))) == near(um, um)
    assert ("move abs 1500" in commands(wired)) == (reason == "BADDATA" or "accel" in pattern)
    wired.controller.units[2, 1].restart(wired.clock.now())
    with pytest.raises(StageError, match="restarted"):
        stage.read_position_um()


def test_no_origin_survives_a_power_cycle_or_a_change_of_coordinates():
    wired = zaber()
    wired.homed().close()
    wired.power_cycle()
    with wired.stage() as stage:
        assert not stage.has_origin
        with pytest.raises(InputError, match="wormtrack home"):
            stage.jog(Vector(10, 0))
    wired.write(b"/home\n")  # by another program
    with wired.stage() as stage:
        assert not stage.has_origin


@pytest.mark.parametrize("layout", [{}, {"addresses": (1, 1), "axes": (1, 2)}])
def test_an_origin_set_here_is_void_once_another_account_has_set_one_after_a_power_cycle(layout):
    wired = zaber(**layout)
    wired.homed().move_to(Vector(5000, 0))
    wired.power_cycle()
    ours, wired.note = wired.note, OriginNote()
    wired.homed().close()
    with wired.stage() as theirs:
        assert theirs.has_origin
    wired.note = ours
    with wired.stage() as stage:
        assert not stage.has_origin


def test_firmware_with_no_spare_number_still_keeps_an_origin_set_here():
    wired = zaber()
    obey = wired.controller._obey_as_device
    wired.controller._obey_as_device = lambda *request: None if "vdata" in request[-1] else obey(*request)
    wired.homed().close()
    with wired.stage() as stage:
        assert stage.has_origin


def test_a_restart_hidden_behind_another_warning_is_noticed():
    wired = zaber()
    wired.homed().close()
    wired.controller.units[2, 1].flags |= {"WR", "WL"}
    with wired.stage() as stage:
        assert not stage.has_origin


def test_a_restart_between_two_requests_is_noticed():
    wired = zaber()
    stage = wired.homed()
    wired.power_cycle()
    with pytest.raises(StageError, match="restarted"):
        stage.move_to(Vector(500, 0))
    assert (stage.has_origin, wired.true_um(9)) == (False, Vector())


def test_stopping_a_homing_run_leaves_no_origin():
    wired, cancel = zaber(), threading.Event()
    cancel.set()
    with wired.stage() as stage:
        with pytest.raises(InputError, match="stopped"):
            stage.home(cancel=cancel)
        assert not stage.has_origin
    assert abs(wired.true_um(9)) < 1000


def test_homing_with_no_sensor_fails():
    wired = zaber()
    wired.controller.axes[1].home_switch = None
    with pytest.raises(StageBlockedError, match="limit sensor"):
        wired.homed(here=False)


def test_a_two_axis_controller_is_recognised():
    wired = zaber(addresses=(1, 1), axes=(1, 2))
    wired.settings = StageSettings(driver="sim", baud=115_200)
    wired.homed().move_to(Vector(30, -70))
    assert tuple(wired.true_um()) == near(30, -70)


def test_an_axis_that_is_not_there_is_named():
    wired = zaber()
    wired.settings = StageSettings(driver="sim", axes=(1, 2))
    with pytest.raises(StageError, match=r"BADAXIS.*addresses and axes"):
        wired.stage().open()


def test_the_devices_own_limit_stops_both_axes_and_keeps_the_origin():
    wired = zaber()
    stage = wired.homed(here=False)
    with pytest.raises(StageBlockedError, match="beyond its own limits") as blocked:
        stage.move_to(Vector(5000, -10))
    assert blocked.value.directions == Vector(0, -1)
    assert stage.has_origin
    assert wired.true_um(9).x < -24_900
    stage.move_to(Vector(20, 20))
    assert "move abs 100 40960 41" in commands(wired)  # still at the rig's pace


@pytest.mark.parametrize(("fault", "cause"), [("stall", "stalled"), ("limit-switch", "limit sensor")])
def test_lost_steps_cost_the_origin_until_it_is_set_again(fault, cause):
    wired = zaber(f"{fault}@0+5")
    for unit in wired.controller.units.values():
        unit.has_encoder = True
    stage = wired.homed()
    with pytest.raises(StageBlockedError, match=cause):
        stage.move_to(Vector(4000, 0))
    with wired.stage() as later:
        assert not later.has_origin
        wired.clock.sleep(5)
        later.home(here=True)
        assert tuple(later.move_to(Vector(400, 0))) == near(400, 0)


@pytest.mark.parametrize(("old", "new"), [(b"125500", b"325500"), (b"IDLE WH", b"IDLE FH")])
def test_one_wrong_character_is_not_believed(old, new):
    wired = zaber()
    stage = wired.homed()
    stage.move_to(Vector(100, 0))
    told = []
    stage.on_position = lambda time_s, position_um: told.append(position_um)
    wired.spoil_once(old, new)
    assert tuple(stage.read_position_um()) == near(100, 0)
    assert all(tuple(position_um) == near(100, 0) for position_um in told if position_um)
    assert stage.has_origin


def test_a_turn_of_the_knob_is_an_unknown_stretch():
    wired, told = zaber(), []
    stage = wired.homed()
    stage.on_position = lambda time_s, position_um: told.append(position_um)
    wired.write(b"/2 1 move rel 5000\n")
    assert tuple(stage.read_position_um()) == near(0, 1000)
    assert set(told[:-1]) == {None}


def test_a_glide_takes_its_time_and_a_new_one_replaces_it():
    wired = zaber()
    stage = wired.homed()
    stage.glide_to(Vector(100, -50), 1)
    assert tuple(wired.true_um(0.5)) == pytest.approx((50, -25), abs=1)
    wired.clock.sleep(0.5)
    stage.read_position_um()
    stage.glide_to(Vector(0, -25), 0.1)
    assert stage.is_gliding
    assert tuple(wired.true_um(60)) == near(0, -25)  # with nobody to stop it
    with pytest.raises(InputError, match="outside the rig's range"):
        stage.glide_to(Vector(9001, 0), 1)


def test_halting_ends_a_glide():
    wired = zaber()
    stage = wired.homed()
    stage.glide_to(Vector(1000, 0), 10)
    stage.halt()
    assert not stage.is_gliding
    assert wired.true_um(60).x < 5


def test_old_firmware_gets_plain_moves():
    wired = zaber()
    wired.controller.version = "6.32"
    stage = wired.homed()
    stage.move_to(Vector(20, 0))
    assert not stage.can_glide
    assert "move abs 125100" in commands(wired)
    with pytest.raises(InputError, match="cannot replace"):
        stage.glide_to(Vector(), 1)


def test_told_positions_follow_the_table_through_a_fast_move():
    wired, path = zaber(), StagePath((0, 0))
    stage = wired.homed()
    stage.on_position, start_s = path.add, wired.clock.now()
    stage.move_to(Vector(900, -1200))
    times_s = [start_s + ms / 1000 for ms in range(1, round(1000 * (path.known_until_s - start_s)))]
    assert max(abs(path.at(s).table_um - wired.controller.table_um_at(s)) for s in times_s) < 2


@pytest.mark.parametrize("serve", [pytest.param(served_on_pty, marks=needs_pty), served_on_socket])
def test_the_stand_in_line_matches_the_makers_library(serve, tmp_path):
    requests = [Request(1, 0, "get version"), Request(2, 1, "move abs 5"), Request(1, 1, "warnings")]
    with served("zaber", serve) as (_, settings), exchange_logged(tmp_path / "log"):
        line = LibraryLine(settings)
        line.open()
        replies = [line.ask([request]) for request in requests]
        line.close()
    wired = zaber()
    stand_in = SimulatedZaberLine(wired, wired.settings, wired.clock)
    assert replies == [stand_in.ask([request]) for request in requests]
    assert re.findall("TX Line: (.*)", (tmp_path / "log").read_text()) == wired.sent.decode().splitlines()


def test_the_library_frames_a_move_with_a_speed_as_the_driver_does(tmp_path):
    from zaber_motion.ascii import Connection

    wired = zaber()
    wired.homed().move_to(Vector())
    with served("zaber", served_on_socket) as (peer, settings), exchange_logged(tmp_path / "log"):
        peer.controller.sends_checksums = True
        peer.controller.units[1, 1].take_as_homed(0)
        with Connection.open_tcp("127.0.0.1", int(settings.port.rpartition(":")[2])) as connection:
            connection.default_request_timeout = 10_000
            axis = connection.get_device(1).get_axis(1)
            axis.move_absolute(125_000, wait_until_idle=False, velocity=40_960, acceleration=41)
    assert commands(wired)[0] in (tmp_path / "log").read_text()
    assert commands(wired)[0] == "move abs 125000 40960 41"


def test_the_library_reports_silence_and_a_lost_port():
    with served("zaber", served_on_socket, "missing-replies@0+999", reply_timeout_s=0.05) as (
        wired,
        settings,
    ):
        stage = ZaberStage(settings, wired.clock, LibraryLine(settings), OriginNote())
        with pytest.raises(StageError, match="no readable answer"):
            stage.open()
    with served("zaber", served_on_socket) as (wired, settings):
        stage = ZaberStage(settings, wired.clock, LibraryLine(settings), OriginNote())
        stage.open()
    with pytest.raises(StageError, match="cable"):
        stage.read_position_um()
    with pytest.raises(StageError, match="Cannot open"):
        stage.open()


def test_other_urls_are_refused():
    with pytest.raises(InputError, match="socket://HOST:PORT"):
        LibraryLine(StageSettings(driver="zaber", port="loop://", um_per_step=1, **RANGE))
