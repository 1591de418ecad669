import pytest

from tests.tracker.recording import crashes, samples


@pytest.fixture
def finished(tmp_path):
    return samples.record(tmp_path / "finished.h5")


@pytest.fixture
def unfinished(tmp_path):
    """Six frames, and a crash just before closing."""
    steps = crashes.trace(tmp_path / "traced.h5", frames=6)
    count = [step.promise.saved for step in steps].index(6)
    path = tmp_path / "unfinished.h5"
    path.write_bytes(crashes.after_crash(steps, count))
    return path


@pytest.fixture(params=["finished", "unfinished"])
def either(request):
    return request.getfixturevalue(request.param)
