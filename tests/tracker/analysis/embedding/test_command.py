import subprocess
import sys

import pytest

from tests.commands import PIPES, wormtrack
from tests.tracker.analysis.embedding.drawing import write_recording

WITHOUT_TORCH = "import sys; sys.modules['torch'] = None; from tracker.cli.main import main; main()"


def test_a_wrong_call_needs_no_torch_and_a_sound_one_says_how_to_get_it(tmp_path):
    def refusal(*arguments):
        done = subprocess.run(
            [sys.executable, "-c", WITHOUT_TORCH, "embed", *arguments], cwd=tmp_path, **PIPES
        )
        assert done.returncode == 2
        return done.stderr

    write_recording(tmp_path / "a.h5", 1)
    assert "no file or folder b.h5" in refusal("train", "b.h5", "--out", "model")
    assert 'pip install ".[embed]"' in refusal("train", "a.h5", "--out", "model")


def test_train_then_apply(tmp_path):
    pytest.importorskip("torch")
    write_recording(tmp_path / "a.h5")
    said = wormtrack("embed", "train", ".", "--out", "model", "--epochs", 1, cwd=tmp_path)
    assert all(words in said for words in ("Preset      small", "Frames      16"))
    (tmp_path / "junk.h5").write_text("junk")
    said = wormtrack("embed", "apply", "model", ".", "--out", "out", status=2, cwd=tmp_path)
    assert all(words in said for words in ("Poses       16", "Reading frames: 16 of 16", "Error: junk.h5"))
    assert {path.name for path in (tmp_path / "out").iterdir()} == {
        "embeddings.h5",
        "embeddings.csv",
        "report.html",
    }
