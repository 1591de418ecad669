"""The simulated board against exchanges with the real GRBL 1.1h firmware."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.hardware import Wired

BANNER = b"\r\nGrbl 1.1h ['$' for help]\r\n"
JOG = b"$J=G91 G21 X1 Y-0.5 F300\n"


def answers(*requests, board=None):
    """To each request, sent a tenth of a second after the one before; a number is a pause."""
    controller = Wired("grbl").controller
    controller.state = "Idle"
    controller.settings.update({22: 0} | (board or {}))
    time_s, replies = 0, []
    for request in requests:
        if isinstance(request, bytes):
            controller.write(time_s, request)
            replies.append(controller.read(time_s + 0.1)[0])
        time_s += 0.1 if isinstance(request, bytes) else request
    return replies


@pytest.mark.parametrize(
    ("requests", "reply"),
    [
        ([b"$I\n"], b"[VER:1.1h.20190830:]\r\n[OPT:V,15,128]\r\nok\r\n"),
        ([JOG], b"ok\r\n"),
        ([b"?", b"?", JOG, 2, b"?"], b"<Idle|MPos:1.000,-0.500,0.000|FS:0,0>\r\n"),
        ([b"?", b"?", b"$J=G53 G21 X2 Y2 F300\n", 2, b"?"], b"<Idle|MPos:2.000,2.000,0.000|FS:0,0>\r\n"),
        ([b"\x85"], b""),
        ([b"\x18"], BANNER),
        ([JOG, b"\x18"], b"ALARM:3\r\n" + BANNER + b"[MSG:'$H'|'$X' to unlock]\r\n"),
        ([JOG, b"\x18", b"$X\n"], b"[MSG:Caution: Unlocked]\r\nok\r\n"),
        ([b"FOO\n"], b"error:2\r\n"),
        ([b"$H\n"], b"error:5\r\n"),
        ([JOG, b"\x18", JOG], b"error:8\r\n"),
        ([JOG, b"G21\n"], b"error:9\r\n"),
        ([b"$J=G1 X1 F300\n"], b"error:16\r\n"),
        ([b"$J=G91 X1e-3 F300\n"], b"error:20\r\n"),
        ([b"$J=G91 X1\n"], b"error:22\r\n"),
        ([b"G21\r\n"], b"ok\r\nok\r\n"),
    ],
)
def test_the_recorded_exchanges(requests, reply):
    assert answers(*requests)[-1] == reply


@pytest.mark.parametrize(
    ("requests", "start"),
    [
        ([JOG, b"?"], b"<Jog|"),
        ([JOG, JOG, 3, b"?"], b"<Idle|MPos:2.000,-1.000,"),  # jogs queue
        ([JOG, JOG, b"\x85", 3, b"?"], b"<Idle|MPos:0.3"),
        ([JOG + b"\x85", 3, b"?"], b"<Idle|MPos:1.000"),  # the cancel overtakes it
        ([JOG, 3, b"\x18", b"?"], b"<Idle|MPos:1.000"),
        ([b"!", b"?"], b"<Hold:0|"),
        ([b"!", b"~", b"?"], b"<Idle|"),
        ([*[b"$J=G91 X0.001 F300\n"] * 10, b"?"], b"<Idle|MPos:0.008"),
    ],
)
def test_the_recorded_states(requests, start):
    assert answers(*requests)[-1].startswith(start)


def test_settings_are_listed_and_a_soft_limit_refuses_a_jog_whole():
    listing, refusal, status = answers(b"$$\n", JOG, b"?", board={20: 1, 22: 1})
    assert b"\r\n$100=250.000\r\n" in listing
    assert refusal == b"error:15\r\n"
    assert status.startswith(b"<Idle|MPos:0.000,0.000")


WORDS = st.sampled_from(
    [*b"$J= $H $X $$ G91 G53 G92 X Y F T - . 0 7 999999 ? ! ~ \x85 \x18 \xff $J=G91X9F99".split(), b"\n"]
)


@given(st.lists(WORDS, max_size=40).map(b"".join))
def test_no_input_outlasts_a_reset(data):
    assert answers(data, 100, b"\x18", b"?", board={22: 1})[-1].startswith((b"<Idle", b"<Alarm"))
