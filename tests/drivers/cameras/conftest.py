import pytest


@pytest.fixture(autouse=True)
def one_emulated_camera(monkeypatch):
    monkeypatch.setenv("PYLON_CAMEMU", "1")
