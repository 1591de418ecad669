import socket

import pytest

from drivers.errors import StageError
from drivers.stages.common.port import SerialPort
from hardware_sim.serve import served_on_pty, served_on_socket
from tests.hardware import needs_pty, served


def test_a_missing_port_is_named():
    with pytest.raises(StageError, match="Cannot open the stage's port no-such-port"):
        SerialPort("no-such-port", 9600).open()


@needs_pty
def test_a_second_program_cannot_take_the_port():
    with served("smc1n", served_on_pty) as (_, settings):
        first = SerialPort(settings.port, 9600)
        first.open()
        with pytest.raises(StageError, match="no other program"):
            SerialPort(settings.port, 9600).open()
        first.close()


@pytest.mark.parametrize(("dtr", "level"), [(None, True), (True, True), (False, False)])
def test_rts_is_at_the_level_of_dtr(dtr, level):
    port = SerialPort("loop://", 9600, steady_dtr=dtr)
    port.open()
    assert (port._serial.dsr, port._serial.cts) == (level, level)  # which the loop wires them to
    port.close()


def test_requests_on_a_socket_are_not_held_back():
    with served("smc1n", served_on_socket) as (_, settings):
        port = SerialPort(settings.port, 9600)
        port.open()
        is_immediate = port._serial._socket.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
        port.close()
    assert is_immediate
