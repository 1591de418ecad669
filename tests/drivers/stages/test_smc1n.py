"""The smc1n driver against the simulated indexers, byte for byte and with faults."""

import re

import numpy as np
import pytest

from drivers.clock import VirtualClock
from drivers.errors import InputError, StageBlockedError, StageError
from drivers.geometry import Vector
from drivers.stages.settings import StageSettings
from drivers.stages.smc1n.stage import Smc1nStage
from hardware_sim.controller.port import SimulatedPort
from hardware_sim.controller.smc1n import XController
from hardware_sim.faults import Fault, Faults
from hardware_sim.settings import SimSettings
from tracker.steering.stage_path import StagePath


class Bench(SimulatedPort):
    """A port that keeps what was sent, and can tamper with either direction."""

    def __init__(self, *faults, echo=True, backlash_um=0, **settings):
        self.clock = VirtualClock()
        self.settings = StageSettings(driver="sim", **settings)
        world = SimSettings(echo=echo, backlash_um=backlash_um)
        self.controller = XController(self.settings, world, Faults(self.clock, map(Fault.parse, faults)))
        super().__init__(self.controller, self.clock)
        self.sent = b""
        self.outgoing = self.incoming = lambda data: data

    def stage(self):
        return Smc1nStage(self.settings, self.clock, self)

    def homed(self):
        stage = self.stage()
        stage.open()
        stage.home(here=True)
        return stage

    def write(self, data):
        self.sent += data
        super().write(self.outgoing(data))

    def read(self, timeout_s):
        return self.incoming(super().read(timeout_s))

    def true_um(self):
        return pytest.approx(tuple(self.controller.table_um_at(self.clock.now())), abs=0.01)

    def power_cycle(self):
        self.controller.write(self.clock.now(), b"Z\r")
        self.clock.sleep(2)


def once(old, new):
    done = []

    def tamper(data):
        if old in data and not done:
            done.append(True)
            return data.replace(old, new)
        return data

    return tamper


def test_connecting_sends_only_queries_and_settings_that_are_not_stored():
    bench = Bench()
    with bench.stage():
        pass
    names = {re.fullmatch(rb"[12]([A-Z]+)[\d.]*", line)[1] for line in bench.sent.split()}
    assert names == {b"E", b"R", b"A", b"V", b"MN", b"MPI", b"MR", b"D", b"PR"}


def test_the_bytes_of_a_move():
    bench = Bench(addresses=(3, 7))
    stage = bench.homed()
    bench.sent = b""
    stage.move_to(Vector(100, -60))
    assert bench.sent == b"3D500\r7D-300\r3G\r7G\r3PR\r7PR\r"


def test_speed_and_acceleration_follow_the_rig():
    bench = Bench(um_per_step=0.5, steps_per_rev=2000, speed_um_per_s=2500, acceleration_um_per_s2=20_000)
    bench.stage().open()
    assert bench.controller.indexers[2].settings == {"A": 20, "V": 2.5, "MR": 2000}


def test_a_silently_dropped_setting_is_named():
    bench = Bench(speed_um_per_s=200_000)
    bench.outgoing = lambda data: data.replace(b"V40", b"V99")
    with pytest.raises(InputError, match=r"refused 1V40.00 and kept 1.00. Check speed_um_per_s"):
        bench.stage().open()


@pytest.mark.parametrize(
    "settings", [{"speed_um_per_s": 20}, {"um_per_step": 50}, {"speed_um_per_s": 300_000}]
)
def test_a_speed_that_no_indexer_takes_is_refused(settings):
    with pytest.raises(InputError, match="speed_um_per_s must be from"):
        Bench(**settings).stage()


@pytest.mark.parametrize(
    ("layout", "acceleration_um_per_s2"),
    [("A{:.0f}", 50_000), ("A{:.1f}", 5000), ("A={:g}", 50_000), ("A{:07.3f}", 500_500)],
)
def test_the_origin_is_kept_however_the_acceleration_is_reported(layout, acceleration_um_per_s2):
    bench = Bench(acceleration_um_per_s2=acceleration_um_per_s2)
    bench.incoming = lambda data: re.sub(
        rb"(?<=\*)A([\d.]+)", lambda a: layout.format(float(a[1])).encode(), data
    )
    bench.homed().close()
    with bench.stage() as stage:
        assert stage.has_origin
    bench.power_cycle()
    with bench.stage() as stage:
        assert not stage.has_origin


@pytest.mark.parametrize("echo", [True, False])
def test_an_axis_that_never_set_off_is_not_taken_for_homed(echo):
    bench = Bench(echo=echo)
    stage = bench.homed()
    stage.move_to(Vector(700, 700))
    bench.outgoing = once(b"1GH", b"1GX")
    with pytest.raises(StageError):
        stage.home()
    assert not stage.has_origin


@pytest.mark.parametrize("before_um", [0, 5000])
def test_without_echo_a_lost_distance_does_not_run_a_long_move(before_um):
    bench = Bench(echo=False)
    stage = bench.homed()
    stage.move_to(Vector(before_um, 0))
    bench.outgoing = once(b"1D4500\r", b"")
    with pytest.raises(StageError, match="not where it was sent"):
        stage.jog(Vector(900, 0))
    assert bench.true_um() == (before_um, 0)


def test_a_move_that_runs_the_wrong_way_is_stopped():
    bench = Bench(echo=False)
    stage = bench.homed()
    bench.outgoing = once(b"1D-45000", b"1D45000")
    with pytest.raises(StageError, match="not where it was sent"):
        stage.move_to(Vector(-9000, 0))
    assert bench.controller.table_um_at(99).x < 1200


def test_a_unit_that_does_not_report_its_resolution_still_connects():
    bench = Bench()
    bench.incoming = lambda data: b"" if data.startswith(b"*MR") else data
    assert bench.homed().move_to(Vector(50, 0)) == Vector(50, 0)


@pytest.mark.parametrize("acceleration_um_per_s2", [1000, 50_000, 50_500, 500_000, 500_500])
def test_the_origin_outlives_the_program_but_not_the_power(acceleration_um_per_s2):
    bench = Bench(acceleration_um_per_s2=acceleration_um_per_s2)
    for _ in range(2):
        with bench.stage() as stage:
            assert not stage.has_origin
    bench.homed().close()
    with bench.stage() as stage:
        assert stage.has_origin
    bench.power_cycle()
    for _ in range(2):
        with bench.stage() as stage:
            assert not stage.has_origin


@pytest.mark.parametrize("echo", [True, False])
@pytest.mark.parametrize("place_um", [Vector(), Vector(500, 0)])
def test_a_restart_between_moves_is_noticed_before_moving(echo, place_um):
    bench = Bench(echo=echo)
    stage = bench.homed()
    stage.move_to(place_um)
    bench.power_cycle()
    with pytest.raises(StageError, match="restarted"):
        stage.move_to(Vector(1000, 1000))
    assert tuple(place_um) == bench.true_um()
    assert not stage.has_origin


def test_homing_goes_to_the_switches():
    bench = Bench()
    bench.controller.indexers[1].axis.home_switch = -5000
    bench.controller.indexers[2].axis.home_switch = 2500
    with bench.stage() as stage:
        stage.home()
        assert stage.move_to(Vector(100, 0)) == Vector(100, 0)
    assert bench.true_um() == (-900, 500)


def test_failed_homing_leaves_no_origin():
    bench = Bench()
    bench.controller.indexers[2].axis.home_switch = None
    with pytest.raises(StageBlockedError, match="Y home switch"):
        bench.homed().home()
    with bench.stage() as stage:
        assert not stage.has_origin


@pytest.mark.parametrize("target_um", [Vector(50, 150), Vector(50, 10_000)])
def test_a_limit_switch_is_reported_with_its_direction(target_um):
    bench = Bench()
    bench.controller.indexers[2].axis.limit_switches = (-500, 500)
    stage = bench.homed()
    with pytest.raises(StageBlockedError, match="limit switch at Y = 100") as blocked:
        stage.move_to(target_um)
    assert blocked.value.directions == Vector(0, 1)
    assert stage.move_to(Vector()) == Vector()


def test_moves_left_queued_by_another_program_are_waited_for():
    bench = Bench()
    bench.controller.write(0, b"1D5000\r1G\r1G\r")
    with bench.stage() as stage:
        assert stage.read_position_um() == Vector(2000, 0)


def test_a_lost_report_is_asked_for_again():
    bench = Bench()
    stage = bench.homed()
    bench.outgoing = once(b"1PR\r", b"")
    assert stage.move_to(Vector(70, 0)) == Vector(70, 0)


def test_a_wrong_digit_in_a_report_is_not_believed():
    bench = Bench()
    stage = bench.homed()
    bench.incoming = once(b"*+0000000350", b"*+0000700350")
    assert stage.move_to(Vector(70, 0)) == Vector(70, 0)


def test_a_distance_garbled_on_its_way_is_never_started():
    bench = Bench()
    stage = bench.homed()
    bench.outgoing = once(b"1D-350", b"1D9350")
    with pytest.raises(StageError, match="no readable answer to 1D-350"):
        stage.move_to(Vector(-70, 0))
    bench.clock.sleep(1)
    assert bench.true_um() == (0, 0)


@pytest.mark.parametrize("incoming", [lambda data: b"", lambda data: b"\xff?\r"], ids=["silence", "noise"])
def test_every_wait_has_a_deadline(incoming):
    bench = Bench()
    bench.incoming = lambda data: bench.clock.sleep(0.001) or incoming(data)
    with pytest.raises(StageError, match=r"no readable answer to 1R within 0.5 s"):
        bench.stage().open()
    assert bench.clock.now() < 2


@pytest.mark.parametrize("fault", ["garbled-replies", "late-replies", "missing-replies", "split-replies"])
@pytest.mark.parametrize("echo", [True, False])
def test_a_bad_line_never_yields_a_wrong_position(fault, echo):
    bench = Bench(*(f"{fault}@{2 + 3.1 * index}+{0.27 * index}" for index in range(8)), echo=echo)
    stage, rng, checked = bench.homed(), np.random.default_rng(0), 0
    while bench.clock.now() < 27:
        try:
            assert tuple(stage.move_to(Vector(*rng.uniform(-300, 300, 2).tolist()))) == bench.true_um()
            checked += 1
        except StageError:
            while True:
                stage.close()
                try:
                    stage.open()
                    break
                except StageError:
                    pass
    assert checked > 40


@pytest.mark.parametrize("echo", [True, False])
def test_positions_during_moves_match_the_table(echo):
    bench, path = Bench(echo=echo, backlash_um=8), StagePath((8, 8))
    stage = bench.homed()
    stage.on_position = path.add
    stage.read_position_um()
    start_s = bench.clock.now()
    for target_um in (Vector(40, 30), Vector(-3000, 700), Vector(-3000, 690), Vector(2, 2000)):
        stage.move_to(target_um)
    times_s = np.arange(start_s, path.known_until_s, 0.003).tolist()
    errors_um = [abs(path.at(time_s).table_um - bench.controller.table_um_at(time_s)) for time_s in times_s]
    assert len(errors_um) > 500
    assert max(errors_um) < 1.5
