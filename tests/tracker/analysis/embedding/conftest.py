import pytest

from tests.tracker.analysis.embedding.drawing import write_recording


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    """Barely trained."""
    from tracker.analysis.embedding.api import train_embedding

    folder = tmp_path_factory.mktemp("model")
    return train_embedding(write_recording(folder / "a.h5"), folder / "model", "small", epochs=4).out
