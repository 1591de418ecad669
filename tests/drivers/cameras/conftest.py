import pytest

from drivers.cameras.gentl import GentlDevice


@pytest.fixture(autouse=True)
def one_emulated_camera(monkeypatch):
    monkeypatch.setenv("PYLON_CAMEMU", "1")


@pytest.fixture(autouse=True)
def few_gentl_buffers(monkeypatch):
    """The simulated producer spends 7 ms on each."""
    start = GentlDevice.start
    monkeypatch.setattr(GentlDevice, "start", lambda device, buffer_count: start(device, 4))
