"""A simulated controller on a pty or a loopback socket, for any program that can open a serial port."""

import os
import select
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from drivers.clock import SystemClock, Worker
from drivers.errors import InputError
from hardware_sim.controller import Controller
from hardware_sim.faults import FaultKind

IDLE_S = 0.05


@contextmanager
def served_on_socket(controller: Controller, port: int = 0) -> Iterator[str]:
    """Yields the pyserial URL. Like a real port, it serves one program at a time."""
    try:
        server = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(f"Cannot listen on port {port} ({error.strerror}). Choose another.") from error

    def serve(stop: threading.Event) -> None:
        while not stop.is_set():
            if select.select([server], [], [], IDLE_S)[0]:
                with server.accept()[0] as client, suppress(ConnectionError):
                    client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    _relay(controller, client.fileno(), client.recv, client.sendall, stop)

    with server, _running(serve):
        yield f"socket://127.0.0.1:{server.getsockname()[1]}"


@contextmanager
def served_on_pty(controller: Controller) -> Iterator[str]:
    """Yields the device's name."""
    if not hasattr(os, "openpty"):
        raise InputError("This system has no ptys. Serve on a socket instead.")
    import tty

    ours, theirs = os.openpty()
    try:
        tty.setraw(theirs)
        os.set_blocking(ours, False)  # a client that never reads must not hold the controller up
        with _running(partial(_relay, controller, ours, partial(os.read, ours), partial(os.write, ours))):
            yield os.ttyname(theirs)
    finally:
        os.close(ours)
        os.close(theirs)


@contextmanager
def _running(serve: Callable[[threading.Event], None]) -> Iterator[None]:
    stop = threading.Event()
    worker = Worker(SystemClock(), "simulated controller", partial(serve, stop))
    try:
        yield
    finally:
        stop.set()
        worker.join()


def _relay(
    controller: Controller,
    descriptor: int,
    receive: Callable[[int], bytes],
    send: Callable[[bytes], object],
    stop: threading.Event,
) -> None:
    clock = SystemClock()
    controller.connect(clock.now())
    while not stop.is_set():
        data, next_s = controller.read(clock.now())
        if data and not controller.faults.active(FaultKind.CABLE_PULLED):
            with suppress(BlockingIOError):
                send(data)
        if select.select([descriptor], [], [], min(max(next_s - clock.now(), 0), IDLE_S))[0]:
            if not (data := receive(4096)):
                return
            if not controller.faults.active(FaultKind.CABLE_PULLED):
                controller.write(clock.now(), data)
