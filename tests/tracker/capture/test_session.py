"""Orders to an open microscope."""

import subprocess
import sys
from unittest.mock import Mock, call

import pytest

from drivers.errors import InputError, StageError
from drivers.geometry import Vector
from tests.simulation import simulated_rig
from tracker.capture.computer import WAKERS, kept_awake, quick_thread_switches
from tracker.capture.session import Session
from tracker.capture.status import State
from tracker.devices import rig_devices
from tracker.finding.finder import WormFinder
from tracker.settings.calibration import Calibration
from tracker.settings.plan import Plan

STILL = {"speed_um_per_s": 0, "escapes_per_min": 0}


def session_on(rig, follow=False):
    return Session(rig_devices(rig, fast=True), WormFinder(), follow=follow)


def status_after(session, seconds):
    session.devices.clock.sleep(seconds)
    return session.status()


def test_the_stage_holds_until_told_to_follow_and_again_after_a_jog():
    with session_on(simulated_rig(10)) as session:
        status = status_after(session, 1)
        assert (status.state, status.stage_um) == (State.HOLDING, Vector())
        session.follow()
        status = status_after(session, 2)
        assert status.state is State.FOLLOWING
        assert abs(status.worm_um - status.stage_um) < 150 < abs(status.stage_um)
        session.jog(Vector(100, 0))
        held_um = status_after(session, 1).stage_um
        assert (status_after(session, 1).stage_um, session.status().state) == (held_um, State.HOLDING)


def test_stop_cuts_a_move_short_and_drops_those_waiting():
    with session_on(simulated_rig(10)) as session:
        session.move_to(Vector(15_000, 0))
        status_after(session, 0.5)
        waiting = session.jog(Vector(0, 500))
        session.stop_stage()
        stage_um = status_after(session, 5).stage_um
        assert waiting.cancelled()
        assert (stage_um.x, stage_um.y) == (pytest.approx(2400, abs=300), 0)


def test_a_point_can_be_brought_to_the_middle():
    with session_on(simulated_rig(10, worm=STILL)) as session:
        session.jog(Vector(200, -100))
        session.centre_on(status_after(session, 1).shot.found.centroid_px)
        assert status_after(session, 1).shot.found.centroid_px == pytest.approx((319.5, 239.5), abs=2.5)


def test_a_refused_order_reaches_whoever_gave_it():
    with session_on(simulated_rig(10, faults=["cable-pulled@2+9"])) as session:
        too_far = session.move_to(Vector(1e5, 0))
        assert status_after(session, 3).state is State.STAGE_LOST
        unheard = session.jog(Vector(10, 0))
        status_after(session, 1)
    assert isinstance(too_far.exception(), InputError)
    assert isinstance(unheard.exception(), StageError)


def test_homing_after_a_reboot_lets_work_go_on(tmp_path):
    with session_on(simulated_rig(10, worm=STILL, faults=["controller-reboot@1"])) as session:
        assert status_after(session, 4).state is State.NO_ORIGIN
        with pytest.raises(InputError, match="wormtrack home"):
            session.start_recording(tmp_path / "a.h5", Plan())
        session.home(here=True)
        status_after(session, 1)
        session.follow()
        assert status_after(session, 1).state is State.FOLLOWING


@pytest.mark.parametrize(
    ("calibration", "message"),
    [
        (None, "not calibrated"),
        (Calibration(um_per_px=3.2), "not calibrated"),
        (Calibration(um_per_px=3.2, rotation_deg=4, mirrored=True, binning=2), "binning 2"),
    ],
)
def test_a_stage_is_never_steered_uncalibrated(calibration, message):
    rig = simulated_rig().model_copy(update={"calibration": calibration})
    with pytest.raises(InputError, match=message), session_on(rig, follow=True):
        pass


def test_threads_switch_quickly_for_as_long_as_any_session_is_open():
    usual_s, first, second = sys.getswitchinterval(), quick_thread_switches(), session_on(simulated_rig(10))
    first.__enter__()
    with second:
        first.__exit__(None, None, None)
        assert sys.getswitchinterval() < 1e-4
    assert sys.getswitchinterval() == usual_s


def test_windows_stays_awake_for_as_long_as_a_session_is_open(monkeypatch):
    monkeypatch.setattr("tracker.capture.computer.sys", Mock(wraps=sys, platform="win32"))
    monkeypatch.setattr("ctypes.windll", windows := Mock(), raising=False)
    keep, session = call.kernel32.SetThreadExecutionState, session_on(simulated_rig(10))
    monkeypatch.setattr("tracker.settings.rig.Rig.has_hardware", True)
    with session:
        status_after(session, 0.1)
        assert windows.mock_calls == [keep(0x80000001)]
    assert windows.mock_calls[1:] == [keep(0x80000000)]


@pytest.mark.skipif(sys.platform not in WAKERS, reason="this system is kept awake by a call")
def test_the_program_that_keeps_a_computer_awake_ends_with_the_session_and_may_be_missing(monkeypatch):
    started, start = [], subprocess.Popen
    monkeypatch.setattr("subprocess.Popen", lambda *a, **k: started.append(start(*a, **k)) or started[0])
    for command in ("cat", "no-such-program"):
        monkeypatch.setitem(WAKERS, sys.platform, [command])
        with kept_awake():
            assert (started[0].poll() is None) == (command == "cat")


def test_a_board_that_releases_its_motors_can_be_jogged_but_follows_no_worm(tmp_path):
    def session(follow):
        session = session_on(simulated_rig(10, controller="grbl"), follow)
        session.devices.camera._stage_um_at.__self__.settings[1] = 25
        return session

    with pytest.raises(InputError, match=r"Set \$1=255"), session(follow=True):
        pass
    with session(follow=False) as by_hand:
        by_hand.jog(Vector(100, 0))
        assert status_after(by_hand, 1).stage_um == Vector(100, 0)
        with pytest.raises(InputError, match=r"Set \$1=255"):
            by_hand.start_recording(tmp_path / "a.h5", Plan())
