"""What every stage must do, checked against where its simulated table really is."""

import threading
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import product

import pytest

from drivers.clock import SystemClock, VirtualClock
from drivers.errors import InputError
from drivers.geometry import Vector
from drivers.stages.fixed import FixedStage
from drivers.stages.settings import StageSettings
from hardware_sim.serve import served_on_pty, served_on_socket
from tests.hardware import RANGE, Wired, demo_config, needs_pty, served
from tracker.devices import rig_stage
from tracker.settings.rig import Rig

pytestmark = pytest.mark.usefixtures("zaber_library")
TWO_AXES = {"addresses": (1, 1), "axes": (1, 2)}


@dataclass
class Bench:
    stage: object
    clock: object
    true_um: object


@contextmanager
def in_virtual_time(kind, folder, **keys):
    wired = Wired(kind, **keys)
    yield Bench(wired.stage(), wired.clock, wired.true_um)


@contextmanager
def on_a_port(kind, serve, folder):
    with served(kind, serve, origin_file=folder / "origin") as (wired, settings):
        yield Bench(rig_stage(Rig(stage=settings), wired.clock), wired.clock, wired.true_um)


@contextmanager
def micromanager(folder):
    """The demo stage has no table but its own report."""
    config, clock = demo_config(folder, "Property,XY,Velocity,3"), SystemClock()
    settings = StageSettings(driver="micromanager", config=config, origin_file=folder / "origin", **RANGE)
    stage = rig_stage(Rig(stage=settings), clock)
    with stage._configuration.loaded(InputError) as core:
        yield Bench(stage, clock, lambda: Vector(*core.getXYPosition()))


@contextmanager
def fixed(folder):
    clock = VirtualClock()
    yield Bench(FixedStage(clock), clock, Vector)


MOVING = [
    pytest.param(partial(in_virtual_time, "smc1n", baud=9600), id="smc1n"),
    pytest.param(partial(in_virtual_time, "smc1n", baud=9600, world={"echo": False}), id="smc1n-no-echo"),
    pytest.param(partial(on_a_port, "smc1n", served_on_pty), id="smc1n-pty", marks=needs_pty),
    pytest.param(partial(on_a_port, "smc1n", served_on_socket), id="smc1n-socket"),
    pytest.param(partial(in_virtual_time, "zaber"), id="zaber"),
    pytest.param(partial(in_virtual_time, "zaber", **TWO_AXES), id="zaber-two-axes"),
    pytest.param(partial(on_a_port, "zaber", served_on_socket), id="zaber-library"),
    pytest.param(partial(in_virtual_time, "grbl"), id="grbl"),
    pytest.param(micromanager, id="micromanager"),
]


@pytest.fixture(params=[*MOVING, pytest.param(fixed, id="none")])
def bench(request, tmp_path):
    with request.param(tmp_path) as bench, bench.stage:
        yield bench


@pytest.fixture(params=MOVING)
def moving(request, tmp_path):
    with request.param(tmp_path) as bench, bench.stage:
        bench.stage.home(here=True)
        yield bench


def test_connecting_and_setting_the_origin_here_move_nothing(bench):
    bench.stage.home(here=True)
    assert bench.stage.has_origin
    assert bench.stage.read_position_um() == Vector()
    assert bench.true_um() == Vector()


def test_a_move_outside_the_range_is_refused(bench):
    bench.stage.home(here=True)
    targets_um = Vector(9001, 0), Vector(0, -3001), Vector(float("nan"), 0)
    for move, target_um in product((bench.stage.move_to, bench.stage.jog), targets_um):
        with pytest.raises(InputError, match="outside the rig's range"):
            move(target_um)
    assert bench.true_um() == Vector()


def test_it_can_be_closed_twice_and_opened_again(bench):
    bench.stage.home(here=True)
    bench.stage.close()
    bench.stage.close()
    bench.stage.open()
    assert bench.stage.has_origin
    assert bench.stage.move_to(Vector()) == Vector()


def test_moves_end_at_their_target_and_read_it_back(moving):
    assert tuple(moving.stage.move_to(Vector(120, -80))) == pytest.approx((120, -80), abs=0.5)
    assert tuple(moving.stage.jog(Vector(-160, 0))) == pytest.approx((-40, -80), abs=0.5)
    assert tuple(moving.true_um()) == pytest.approx((-40, -80), abs=0.5)


def test_positions_are_told_in_order_from_start_to_target(moving):
    told = []
    moving.stage.on_position = lambda time_s, position_um: told.append((time_s, position_um))
    moving.stage.move_to(Vector(200, 0))
    times_s, positions_um = zip(*told, strict=True)
    assert list(times_s) == sorted(times_s)
    assert (positions_um[0].x, positions_um[-1].x) == pytest.approx((0, 200), abs=0.5)


def test_cancelling_stops_a_move_short(moving):
    cancel = threading.Event()
    moving.stage.on_position = lambda time_s, position_um: (
        position_um and position_um.x > 100 and cancel.set()
    )
    position_um = moving.stage.move_to(Vector(9000, 0), cancel)
    assert 100 < position_um.x < 8000
    assert moving.true_um().x == pytest.approx(position_um.x, abs=2)


def test_an_exception_during_a_move_stops_it_on_closing(moving):
    def interrupt(time_s, position_um):
        if position_um and position_um.x > 100:
            moving.stage.on_position = lambda *report: None
            raise KeyboardInterrupt

    moving.stage.on_position = interrupt
    with pytest.raises(KeyboardInterrupt):
        moving.stage.move_to(Vector(9000, 0))
    moving.stage.close()
    stopped_um = moving.true_um()
    moving.clock.sleep(0.05)
    assert moving.true_um() == stopped_um
    assert stopped_um.x < 8000


def test_with_no_origin_only_short_jogs_are_allowed(moving):
    moving.stage.forget_origin()
    with pytest.raises(InputError, match="wormtrack home"):
        moving.stage.move_to(Vector(10, 0))
    with pytest.raises(InputError, match="at most 2000"):
        moving.stage.jog(Vector(2500, 0))
    moving.stage.jog(Vector(0, 60))
    assert tuple(moving.true_um()) == pytest.approx((0, 60), abs=0.5)
