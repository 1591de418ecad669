import threading
from unittest.mock import patch

import pytest

from drivers.clock import SystemClock, VirtualClock, Worker


def test_threads_take_turns_in_the_order_of_their_wake_times():
    clock, woken = VirtualClock(), []

    def tick(name, period_s):
        for _ in range(3):
            clock.sleep(period_s)
            woken.append((clock.now(), name))

    workers = [
        Worker(clock, "slow", lambda: tick("slow", 500)),
        Worker(clock, "quick", lambda: tick("quick", 300)),
    ]
    for worker in workers:
        worker.join()
    assert woken == [
        (300, "quick"),
        (500, "slow"),
        (600, "quick"),
        (900, "quick"),
        (1000, "slow"),
        (1500, "slow"),
    ]


def test_an_event_wakes_its_waiter_at_once():
    clock, event = VirtualClock(), threading.Event()
    worker = Worker(clock, "setter", lambda: (clock.sleep(7), event.set(), clock.sleep(50)))
    assert not clock.wait(event, 2)
    assert clock.wait(event, 100)
    assert clock.now() == 7
    worker.join()


@pytest.mark.parametrize("clock", [SystemClock(), VirtualClock()])
def test_a_failure_reaches_whoever_joins(clock):
    with pytest.raises(ZeroDivisionError):
        Worker(clock, "doomed", lambda: 1 / 0).join()


def test_windows_is_asked_to_time_waits_to_a_millisecond():
    with patch("sys.platform", "win32"), patch("ctypes.windll", create=True) as libraries:
        SystemClock()
    libraries.winmm.timeBeginPeriod.assert_called_once_with(1)


@pytest.mark.parametrize(
    ("platform", "name"), [("linux", "CLOCK_BOOTTIME"), ("darwin", "CLOCK_MONOTONIC_RAW")]
)
def test_time_goes_on_while_the_computer_sleeps(platform, name):
    with patch("sys.platform", platform), patch("drivers.clock.time") as time:
        time.clock_gettime = {getattr(time, name): 3600.5}.get
        assert SystemClock().now() == 3600.5
